"""No file costs the jobs or a web worker more than its limits, or is taken up for ever."""

import tracemalloc

import pytest
from pymongo.errors import AutoReconnect

from app.importing import importer, running
from app.importing.running import run_upload
from app.importing.scores.events import EventImporter
from app.importing.stored.records import Import
from app.importing.tables import isolation
from app.importing.tables.isolation import Limits
from app.importing.values.conventions import Conventions
from tests.support.api import run_jobs
from tests.support.imports import long_row, sent, totals

AT = "2026-10-01T09:00:00Z"
TITLES = ["user", "metric", "value", "occurredAt"]
GOOD = f"{','.join(TITLES)}\nann,points,5,{AT}"


def endless_row():
    """Each line is short, and each ends within a cell."""
    return (GOOD + "\n" + '"ab\n",' * 3_000_000).encode()


@pytest.mark.parametrize("make", [long_row, endless_row])
def test_a_file_that_needs_too_much_memory_is_refused_and_costs_the_jobs_none(api, monkeypatch, make):
    monkeypatch.setattr(isolation, "MOST_MEMORY", 96 * 2**20)
    path = f"/v1/imports/{api.post('/v1/imports', make()).data['_id']}"
    tracemalloc.start()
    try:
        run_jobs()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    refused = api.get(path).data
    assert (refused["state"], refused["error"]["code"]) == ("refused", "FILE_TOO_COSTLY")
    assert "more than 96 MiB of memory" in refused["error"]["detail"]
    assert peak < 30 * 2**20


@pytest.mark.parametrize(
    ("limits", "cause"), [(Limits(0, 2**30), "0 seconds"), (Limits(600, 2**20), "1 MiB of disk")]
)
def test_reading_ends_at_its_limits_of_time_and_disk(api, monkeypatch, limits, cause):
    monkeypatch.setattr(running, "UPLOAD_LIMITS", limits)
    wide = ",".join([*TITLES, *map(str, range(1_900))]) + "\nann,1" * 500_000
    assert f"takes more than {cause}" in sent(api, wide)["error"]["detail"]


def test_checking_stops_once_there_are_more_problems_than_anyone_would_read(api, monkeypatch):
    monkeypatch.setattr(importer, "MOST_PROBLEMS", 10)
    refused = sent(api, GOOD + "\n,,x" * 5_000)
    last = api.get(f"/v1/imports/{refused['_id']}/problems?limit=100&page=10").data[-1]
    assert (last["line"], last["detail"]) == (1_001, "From here on, no row has been checked.")


@pytest.mark.parametrize(
    ("stage", "error", "times", "state"),
    [
        ("_check", SystemExit, 2, "refused"),
        ("_check", SystemExit, 1, "imported"),
        ("_check", RecursionError, 2, "refused"),
        ("_check", AutoReconnect, 3, "imported"),
        ("_write", SystemExit, 3, "imported"),
        ("_write", RecursionError, 2, "interrupted"),
    ],
)
def test_a_file_that_fails_twice_is_given_up(api, monkeypatch, stage, error, times, state):
    """SystemExit stands for a kill. An outage is not the file's fault, nor a kill once it has been read."""

    def fail(*_):
        raise error

    api.user("ann")
    identifier = api.post("/v1/imports", GOOD.encode()).data["_id"]
    with monkeypatch.context() as patch:
        patch.setattr(EventImporter, stage, fail)
        for _ in range(times):
            with pytest.raises(error):
                run_upload(Import.one(id=identifier), lambda: False)
    run_jobs()
    ended = api.get(f"/v1/imports/{identifier}").data
    assert (ended["state"], bool(totals(api))) == (state, state == "imported")
    assert state == "imported" or ended["error"]["code"] == "FILE_FAILED"


def test_a_fault_at_the_end_of_a_file_is_not_looked_for_from_every_row(api, monkeypatch):
    searches, search = [], Conventions._shown_mark
    monkeypatch.setattr(Conventions, "_shown_mark", lambda self: searches.append(self) or search(self))
    refused = sent(api, GOOD + f"\nann,points,1.234,{AT}" * 100 + '\n"')
    assert "a quotation mark is out of place" in refused["error"]["detail"]
    assert len(searches) <= 1
