"""Faults that users report in other leaderboards. Each test stands for a kind."""

from decimal import Decimal
from functools import partial

import pytest
from bson import ObjectId

from app.actions.payouts import payment
from app.actions.periods.close import close_next_period
from app.boards import catalog
from app.results.archive import Revision
from jobs.runner import run_until_idle
from tests.support.api import DAILY, MONTHLY, paying, prize, run_jobs
from tests.support.racing import at_once


def spans(board, query=""):
    return [(period["start"], period["end"]) for period in board.get(f"/schedule?{query}").data]


def test_two_workers_and_a_manual_run_pay_once(api):
    board = api.board(**paying(100))
    api.score(ann=1)
    board.post("/end")
    without_a_lease = partial(close_next_period, ObjectId(api.community), ObjectId(board.id))

    at_once(run_jobs, run_jobs, without_a_lease, without_a_lease)
    run_jobs()

    assert Revision.how_many() == 1
    assert board.states() == {"ann": "paid"}
    assert api.coins("ann") == [100]


def test_a_retry_after_a_crash_does_not_rank_again(api, time, monkeypatch):
    board = api.board(**DAILY, **paying(100, 50))
    api.score(ann=20, bob=10)
    time.set("2026-10-02T00:06:00Z")
    monkeypatch.setattr(payment, "BATCH", 1)
    append, calls = payment.append, []

    def die_on_the_second_credit(turn, entries):
        calls.append(entries)
        if len(calls) == 2:
            raise RuntimeError("The worker died.")
        append(turn, entries)

    monkeypatch.setattr(payment, "append", die_on_the_second_credit)
    assert run_until_idle()
    assert sorted(board.states("2026-10-01").values()) == ["paid", "pending"]

    assert api.score(at="2026-10-01T23:00:00Z", bob=50)["late"]
    time.advance(minutes=1)
    run_jobs()

    assert api.coins("ann", "bob") == [100, 50]


def test_periods_missed_during_downtime_close_in_order(api, time):
    board = api.board(**DAILY, **paying(100))
    api.score(ann=5)
    time.set("2026-10-04T12:00:00Z")

    run_jobs()

    assert board.periods() == [
        ("2026-10-01", "archived"),
        ("2026-10-02", "archived"),
        ("2026-10-03", "archived"),
        ("2026-10-04", "open"),
    ]
    closed = [revision.period for revision in Revision.each("created_at")]
    assert [str(each) for each in closed] == [each["_id"] for each in board.get("/periods").data[:0:-1]]
    assert api.coins("ann") == [100]


def test_fifty_boards_end_in_one_second_while_others_come_and_go(api, time):
    boards = [api.board(endDate="2026-10-01") for _ in range(50)]
    api.score(ann=1)
    time.set("2026-10-02T00:05:01Z")

    def come_and_go():
        for _ in range(10):
            assert api.delete(api.board().path).status == 200

    at_once(run_jobs, run_jobs, come_and_go)

    assert Revision.how_many() == 50
    assert all(board.periods() == [("all-time", "archived")] for board in boards)


def test_suspended_leader_forfeits_to_second_place(api):
    board = api.board(**paying(100, 50))
    api.score(ann=30, bob=20, cy=10)
    api.patch("/v1/users/ann", {"status": "suspended"})

    board.finish()

    assert api.coins("ann", "bob", "cy") == [0, 100, 50]


def test_moderator_keeps_the_rank_and_passes_the_prize_down(api):
    api.post("/v1/roles", {"name": "moderator"})
    api.user("mod", roles=["moderator"])
    board = api.board(**paying(100), excludedFromPrizes={"roles": ["moderator"]})
    api.score(mod=90, ann=80)

    board.finish()

    assert board.table() == [(1, "mod", 90), (2, "ann", 80)]
    assert api.coins("mod", "ann") == [0, 100]


@pytest.mark.parametrize(
    ("policy", "ranks", "coins"),
    [
        ("earliest", [1, 2, 3, 4], [100, 50, 25, 0]),
        ("split", [1, 2, 2, 4], [100, 38, 37, 0]),
        ("duplicate", [1, 2, 2, 4], [100, 50, 50, 0]),
    ],
)
def test_a_tie_across_prizes_follows_the_policy(api, policy, ranks, coins):
    board = api.board(**paying(100, 50, 25), tiePolicy=policy)
    api.score(cy=1)
    api.score(ann=10, bob=8, di=5)
    api.score(cy=7)
    preview = board.get("/prize-preview").data

    board.finish()

    assert board.table() == list(zip(ranks, ["ann", "bob", "cy", "di"], [10, 8, 8, 5], strict=True))
    assert api.coins("ann", "bob", "cy", "di") == coins
    assert [row["prize"]["coins"] for row in preview["winners"]] == coins[:3]
    assert preview["total"] == {"coins": sum(coins), "xp": 0}


def test_midnight_follows_the_clocks_in_new_york(api):
    board = api.board(**DAILY, timeZoneName="America/New_York")

    assert spans(board, "from=2027-03-14&count=1") == [
        ("2027-03-14T05:00:00.000Z", "2027-03-15T04:00:00.000Z")
    ]


@pytest.mark.parametrize(
    ("hours", "day_before", "resets"),
    [
        (1, "2026-10-31", ["2026-10-31T05:30", "2026-11-01T05:30", "2026-11-02T06:30"]),
        (2, "2027-03-13", ["2027-03-13T07:30", "2027-03-14T07:30", "2027-03-15T06:30"]),
    ],
)
def test_a_repeated_or_skipped_time_resets_once(api, hours, day_before, resets):
    start_time = {"hours": hours, "minutes": 30, "ampm": "AM"}
    board = api.board(**DAILY, timeZoneName="America/New_York", startTime=start_time)

    assert [start[:16] for start, _ in spans(board, f"from={day_before}&count=3")] == resets


def test_the_last_millisecond_of_a_month_counts_for_it(api, time):
    time.set("2026-09-10T12:00:00Z")
    board = api.board(**MONTHLY, startDate="2026-09-01")
    api.score(ann=16)
    time.set("2026-10-01T00:01:00Z")
    api.score(at="2026-09-30T23:59:59.999Z", ann=7)
    api.score(at="2026-10-01T00:00:00Z", ann=1)
    time.advance(minutes=5)

    run_jobs()

    assert board.table("2026-09") == [(1, "ann", 23)]
    assert board.table() == [(1, "ann", 1)]


def test_two_week_seasons_count_from_the_start(api):
    board = api.board(
        startDate="2026-10-05",
        enableLeaderboardReset=True,
        leaderboardResetFrequency="weekly",
        resetInterval=2,
    )

    assert [end[:10] for _, end in spans(board, "count=3")] == ["2026-10-19", "2026-11-02", "2026-11-16"]


@pytest.mark.parametrize(
    ("rank", "window"), [(1, range(1, 6)), (2, range(1, 6)), (5, range(3, 8)), (10, range(6, 11))]
)
def test_around_me_keeps_its_size_at_the_edges(api, rank, window):
    board = api.board()
    api.score(**{f"m{place}": 100 - place for place in range(1, 11)})

    own = board.get(f"/standings/m{rank}?radius=2").data

    assert own["rank"] == rank
    assert [row["rank"] for row in own["around"]] == list(window)


def test_list_and_own_rank_agree_after_each_write_and_with_cold_caches(api):
    board = api.board()
    for number in range(12):
        api.score(**{f"m{number % 5}": number % 3 + 1})
        if number % 2:
            catalog._catalogs.clear()
        for row in board.rows():
            own = board.get(f"/standings/{row['user']['_id']}").data
            assert {name: own[name] for name in row} == row


def test_every_view_gives_the_151st_their_rank_and_the_reason(api):
    board = api.board(**paying(prize((1, 100), 10)))
    api.score(**{f"m{place}": 1000 - place for place in range(1, 201)})
    board.finish()

    explanation = board.get("/periods/all-time/explain/m151").data
    exported = board.get("/periods/all-time/standings.csv").text.splitlines()[151]

    assert board.get("/standings/m151").data["rank"] == 151
    assert board.table("all-time", "page=2")[50] == (151, "m151", 849)
    assert exported.split(",")[0:4:3] == ["151", "m151"]
    assert (explanation["rank"], explanation["prize"], explanation["payout"]) == (151, None, None)
    assert explanation["summary"] == (
        "They ranked 151 of 200 with a score of 849. "
        "No prize is due: the last goes to rank 100, with a score of 900."
    )


def test_a_tenth_and_two_tenths_tie_with_three_tenths(api):
    board = api.board(tiePolicy="duplicate")
    api.score(ann=0.1)
    api.score(ann=0.2, bob=0.3, cy=0.1 + 0.2)

    assert board.table() == [(1, name, Decimal("0.3")) for name in ("ann", "bob", "cy")]


def test_huge_numbers_add_up_exactly_or_are_refused(api):
    board = api.board()
    api.score(ann=3_000_000_000)

    refused = api.events({"user": "ann", "value": Decimal("1e400")})
    api.events({"user": "ann", "value": 9e18}, {"user": "ann", "value": 9e18})

    assert [each["code"] for each in refused["rejected"]] == ["VALIDATION_FAILED"]
    assert board.table() == [(1, "ann", 18_000_000_003_000_000_000)]


def test_a_role_lost_after_the_bell_still_wins(api, time):
    api.post("/v1/roles", {"name": "VIP"})
    api.user("ann", roles=["VIP"])
    board = api.board(**MONTHLY, **paying(100), allowedRolesToRank=["VIP"])
    api.score(ann=5)
    time.set("2026-11-01T09:00:00Z")
    api.patch("/v1/users/ann", {"roles": []})

    run_jobs()

    assert board.table("2026-10") == [(1, "ann", 5)]
    assert api.coins("ann") == [100]
    assert api.problems() == []


def test_a_campaign_ended_early_twice_pays_once(api, time):
    board = api.board(**paying(100), endDate="2026-10-07")
    api.score(ann=5)
    time.set("2026-10-02T12:00:00Z")
    board.finish()
    board.finish()
    time.set("2026-10-09T12:00:00Z")

    run_jobs()

    assert board.periods() == [("all-time", "archived")]
    assert api.coins("ann") == [100]
