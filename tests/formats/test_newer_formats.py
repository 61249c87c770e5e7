"""Two releases never write to one database."""

from contextlib import suppress

import pytest

from app.errors import UnavailableError
from app.maintenance.migrate import Format
from app.storage.format import FORMAT
from jobs.runner import run_until_idle
from tests.support.api import paying


@pytest.fixture
def set_format(database):
    yield lambda version: Format.objects.update(version=version)
    Format.objects.update(version=FORMAT)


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
