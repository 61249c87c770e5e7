"""Laurel with the two bare routes that it is measured against, served as `laurel serve` serves it."""

import random
import sys

from app.cli.processes import serve_http
from app.maintenance.startup import open_database
from app.storage.connection import database

FLOOR_ROWS = 10_000


def with_floors():
    from app.wsgi import app

    rows, written = database()["floor_rows"], database()["floor_writes"]

    @app.get("/floor/read")
    def read():
        return rows.find_one({"_id": random.randrange(FLOOR_ROWS)})

    @app.post("/floor/write")
    def write():
        written.insert_one({"value": 1})
        return {"ok": True}

    return app


def __getattr__(name):
    """Only the web workers ask for `app`."""
    if name == "app":
        return with_floors()
    raise AttributeError(name)


if __name__ == "__main__":
    port, workers = map(int, sys.argv[1:])
    with open_database():
        if not database()["floor_rows"].estimated_document_count():
            database()["floor_rows"].insert_many({"_id": row, "value": row} for row in range(FLOOR_ROWS))
        serve_http("127.0.0.1", port, workers, "tests.bench.floor:app")
