"""Two releases never write to one database."""

from contextlib import suppress

import pytest
from pymongo.errors import WriteError

from app.errors import UnavailableError
from app.maintenance import migrate as migration
from app.maintenance.migrate import Format, migrate
from app.maintenance.migrations.fence import allow_format_1_writes
from app.storage.connection import database
from app.storage.format import FORMAT
from jobs.runner import run_until_idle
from tests.support.api import paying


@pytest.fixture
def set_format(database):
    yield lambda version: Format.objects.update(version=version)
    Format.objects.update(version=FORMAT, unset__migrating_from=True)
    allow_format_1_writes()


def test_a_process_that_finds_a_newer_format_stops_writing(api, set_format):
    board = api.board(**paying(100))
    api.score(ann=1)
    board.post("/end")

    set_format(FORMAT + 1)

    refused = api.post("/v1/events", {"events": [{"user": "ann", "metric": "points", "value": 1}]})
    assert (refused.status, "Upgrade Laurel" in refused.text) == (503, True)
    assert api.patch(board.path, {"name": "Other"}).status == api.get("/readyz").status == 503
    with suppress(UnavailableError):
        run_until_idle()
    assert (board.periods(), api.coins("ann")) == ([("all-time", "closing")], [0])


@pytest.mark.parametrize(
    ("collection", "write"),
    [
        ("communities", {"$inc": {"version": 1}, "$currentDate": {"changed_at": True}}),
        ("lanes", [{"$set": {"tick": {"$toLong": "$$NOW"}}}]),
        ("periods", {"$inc": {"turns": 1}}),
        ("periods", {"$set": {"revision": 2, "is_undrawn": True}}),
    ],
)
def test_after_the_upgrade_the_database_refuses_what_format_1_writes(api, set_format, collection, write):
    api.board().finish()
    set_format(1)

    migrate()

    with pytest.raises(WriteError, match="failed validation"):
        database()[collection].update_one({}, write)
    api.score(ann=1)


def test_an_upgrade_that_was_cut_off_is_finished_by_the_next_start(set_format, monkeypatch):
    set_format(1)
    with monkeypatch.context() as patch:
        patch.setitem(migration.MIGRATIONS, 2, [lambda: 1 / 0])
        with pytest.raises(ZeroDivisionError):
            migrate()
    halfway = Format.one()

    migrate()

    assert (halfway.version, halfway.migrating_from, Format.one().migrating_from) == (FORMAT, 1, None)
