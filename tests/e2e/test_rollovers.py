"""Time passes over a reset, from events through the jobs to wallets."""

import pytest

from tests.support.api import paying, run_jobs
from tests.support.contests import measured


@pytest.mark.parametrize(
    ("frequency", "start", "last_minute"),
    [
        # The clocks in Berlin go back on 25 October, within both periods.
        ("weekly", "2026-10-19", "2026-10-25T22:59:00Z"),
        ("monthly", "2026-10-01", "2026-10-31T22:59:00Z"),
    ],
)
def test_a_rollover_starts_afresh_and_pays_the_period_that_ended_once(
    api, time, frequency, start, last_minute
):
    time.set("2026-10-20T12:00:00Z")
    resets = {"enableLeaderboardReset": True, "leaderboardResetFrequency": frequency}
    board = api.board(**resets, **paying(100, 40), startDate=start, timeZoneName="Europe/Berlin")
    api.score(ann=10, bob=8)
    time.set(last_minute)
    api.score(bob=3)
    run_jobs()
    assert api.coins("ann", "bob") == [0, 0]

    time.advance(minutes=2)
    assert board.table() == []
    api.score(ann=50)
    for _ in range(2):
        time.advance(hours=1)
        run_jobs()

    (ended, first_state), (_, second_state) = board.periods()
    assert (first_state, second_state) == ("archived", "open")
    assert (board.table(ended), board.table()) == ([(1, "bob", 11), (2, "ann", 10)], [(1, "ann", 50)])
    assert (api.coins("ann", "bob"), api.problems()) == ([40, 100], [])


def test_a_daily_cap_lifts_at_the_boards_midnight_and_decides_who_is_paid(api, time):
    board = api.board(**measured(dailyCap=100), **paying(10), timeZoneName="Asia/Tokyo")
    time.set("2026-10-20T14:58:00Z")
    api.score(ann=90, bob=500)
    api.score(ann=90)
    assert sorted(score for *_, score in board.table()) == [100, 100]

    time.advance(minutes=3)
    api.score(ann=30, bob=20)
    api.score("2026-10-20T14:59:59.999Z", bob=500)
    board.finish()

    assert board.table("all-time") == [(1, "ann", 130), (2, "bob", 120)]
    assert (api.coins("ann", "bob"), api.problems()) == ([10, 0], [])
