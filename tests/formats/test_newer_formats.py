"""Two releases never write to one database."""

from contextlib import suppress

import pytest

from app.errors import UnavailableError
from app.maintenance.migrate import MIGRATIONS, Format, migrate
from app.storage.format import FORMAT
from jobs.runner import run_until_idle
from tests.support.api import paying


@pytest.fixture
def upgrade(database, monkeypatch):
    """What the next release does as it starts, if it does not see this one."""

    def as_the_next_release():
        with monkeypatch.context() as patch:
            patch.setattr("app.maintenance.migrate.FORMAT", FORMAT + 1)
            patch.setattr("app.maintenance.migrate.signs_of_old_release", list)
            patch.setitem(MIGRATIONS, FORMAT + 1, [])
            migrate()

    yield as_the_next_release
    Format.objects.update(version=FORMAT)


def test_a_process_that_finds_a_newer_format_stops_writing(api, upgrade):
    board = api.board(**paying(100))
    api.score(ann=1)
    board.post("/end")

    upgrade()

    refused = api.post("/v1/events", {"events": [{"user": "ann", "metric": "points", "value": 1}]})
    assert (refused.status, "Upgrade Laurel" in refused.text) == (503, True)
    assert api.patch(board.path, {"name": "Other"}).status == api.get("/readyz").status == 503
    with suppress(UnavailableError):
        run_until_idle()
    assert (board.periods(), api.coins("ann")) == ([("all-time", "closing")], [0])
