"""New time zone rules leave no gap and no overlap between periods."""

from contextlib import contextmanager
from itertools import pairwise

import pytest
import pytz

from app.actions.boards.zones import follow_zone_rules
from app.boards.board import Board
from app.maintenance.migrations.zones import pin_zones
from app.rules import calendar
from tests.support.api import DAILY, paying, run_jobs

# In late 2026, pytz 2025.2 had each of these zones keep the time that the other still does.
FORMERLY_LIKE = {"America/Vancouver": "America/Los_Angeles", "Africa/Casablanca": "Africa/Lagos"}


@contextmanager
def old_rules():
    installed = pytz.timezone
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pytz, "timezone", lambda name: installed(FORMERLY_LIKE.get(name, name)))
        patch.setattr(pytz, "OLSON_VERSION", "2025b")
        forget_resets()
        yield
    forget_resets()


def forget_resets():
    """As a restart does."""
    calendar._instant.cache_clear()
    calendar._cycle.cache_clear()


def close_two_days_under_old_rules(api, time, zone, last_hour, is_format_2):
    """Ann scores in the last hour of the second."""
    time.set("2026-11-10T12:00:00Z")
    with old_rules():
        board = api.board(**DAILY, **paying(100), startDate="2026-11-10", timeZoneName=zone)
        if is_format_2:
            unset = {"zone_release": True, "era.terms.schedule.zone.offsets": True}
            Board.collection().update_many({}, {"$unset": unset})
        time.set(f"{last_hour}:30:00Z")
        api.score(ann=1)
        time.set("2026-11-12T12:00:00Z")
        run_jobs()
        return board, board.get("/periods").data[:0:-1]


@pytest.mark.parametrize("is_format_2", [False, True])
@pytest.mark.parametrize(
    ("zone", "last_hour", "midnights"),
    [
        ("America/Vancouver", "2026-11-12T07", ("08", "07")),
        ("Africa/Casablanca", "2026-11-11T22", ("23", "00")),
    ],
)
def test_each_period_starts_where_the_last_ended_and_one_event_wins_once(
    api, time, zone, last_hour, midnights, is_format_2
):
    board, closed = close_two_days_under_old_rules(api, time, zone, last_hour, is_format_2)

    if is_format_2:
        pin_zones()
    follow_zone_rules()
    api.score(bob=1)
    time.set("2026-11-16T12:00:00Z")
    run_jobs(recount=True)

    periods = board.get("/periods").data[::-1]
    assert board.periods()[:-1] == [(f"2026-11-{day}", "archived") for day in range(10, 16)]
    assert periods[:2] == closed
    assert all(earlier["end"] == later["start"] for earlier, later in pairwise(periods))
    assert (periods[1]["end"][11:13], periods[-1]["end"][11:13]) == midnights
    assert (api.coins("ann", "bob"), api.problems()) == ([100, 100], [])


def test_periods_that_format_2_let_overlap_keep_their_results_and_are_reported(api, time):
    board, _ = close_two_days_under_old_rules(api, time, "America/Vancouver", "2026-11-12T07", True)
    api.score(bob=2)
    time.set("2026-11-13T12:00:00Z")
    run_jobs()

    pin_zones()
    follow_zone_rules()
    time.set("2026-11-15T12:00:00Z")
    run_jobs(recount=True)

    assert board.correct("2026-11-12", disqualify=["ann"]).status == 201
    assert (board.table("2026-11-11"), board.table("2026-11-12")) == ([(1, "ann", 1)], [(1, "bob", 2)])
    assert board.periods()[-2] == ("2026-11-14", "archived")
    (problem,) = api.problems()
    assert "without gap or overlap" in problem


def test_a_node_with_older_rules_leaves_the_newer_ones_alone(api):
    board = api.board(**DAILY, startDate="2026-11-10", timeZoneName="America/Vancouver")

    with old_rules():
        follow_zone_rules()
        board.edit(**paying(100))

        assert board.get("/schedule").data[0]["start"] == "2026-11-10T07:00:00.000Z"
