"""`laurel serve` with its data folder and its temporary files on a disk that fills up."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count

from pymongo import MongoClient
from pymongo.errors import PyMongoError

from app.storage.embedded import EmbeddedServer
from tests.support.api import paying
from tests.support.disk import small_disk
from tests.support.server import LAUREL, Server, wait_until

TRY_AGAIN = {(503, "UNAVAILABLE"), (401, "AUTH_API_KEY_VALIDATION_FAILED")}


def test_a_full_disk_loses_nothing_and_service_resumes_once_there_is_room(tmp_path):
    with small_disk(tmp_path / "disk", megabytes=800) as disk:
        command = (*disk.command, "env", f"TMPDIR={disk.folder}", LAUREL)
        with Server(tmp_path, command=command, data_dir=disk.folder / "data", rate_limit="off") as server:
            api, ids, refusals = server.first_api(), count(1), set()
            api.field("points")
            board = api.board(startDate=str(datetime.now(UTC).date() - timedelta(days=1)), **paying(100))

            def is_served(answer):
                if answer.status >= 300:
                    refusals.add(answer.refusal)
                return answer.status < 300

            def is_stored(id):
                event = {"id": id, "user": "ann", "metric": "points", "value": 1}
                return is_served(api.post("/v1/events", {"events": [event], "createUsers": True}))

            assert is_stored(next(ids))
            with disk.full():
                is_served(board.get("/periods/all-time/standings.csv"))
                for unanswered in ids:
                    disk.top_up()
                    _write_out(disk)
                    if not is_stored(unanswered):
                        break
                    assert unanswered < 200, "The full disk never stopped a write."
                wait_until(lambda: disk.top_up() or "is full" in server.log, "the log to name the cause")

            wait_until(lambda: is_stored(unanswered), "service to resume")
            assert board.post("/end").status == 200
            wait_until(lambda: api.coins("ann") == [100], "the prize")

            assert board.table("all-time") == [(1, "ann", unanswered)]
            assert refusals <= TRY_AGAIN
            assert server.run("verify").returncode == 0


def _write_out(disk):
    """MongoDB would do so within a minute. Until then it writes to a journal whose room it already has."""
    uri = EmbeddedServer(disk.from_outside / "data").uri
    with MongoClient(uri, serverSelectionTimeoutMS=500) as client, suppress(PyMongoError):
        client.admin.command("fsync")
