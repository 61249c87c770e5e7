"""An edit never pays, drops or doubles a prize unseen."""

import pytest

from app.actions.periods import close
from app.results.archive import ArchiveRow
from tests.support.api import DAILY, MONTHLY, paying, run_jobs
from tests.support.contests import JOINING, enter, groups, league
from tests.support.prizes import awarding
from tests.support.racing import at_once


def refused(board, **settings):
    """The reason, once it is certain that nothing was saved."""
    before = board.get().data, board.get("/schedule").data, board.table()
    answer = board.api.patch(board.path, settings)
    assert answer.refusal == (409, "LOSS_NOT_ACCEPTED")
    assert (board.get().data, board.get("/schedule").data, board.table()) == before
    return answer.text


def reasons(board, period="all-time"):
    return {user: payout["holdReason"] for user, payout in board.payouts(period).items()}


def spans(board):
    return [
        (each["label"], each["start"][:13], each["end"][:13]) for each in board.get("/schedule?count=2").data
    ]


@pytest.fixture
def mistyped(api, time):
    """Ann led on the 5th, and Bob does on the 8th, when the end is moved from the 25th to the 5th."""

    def make(**settings):
        board = api.board(**paying(100), endDate="2026-10-25", **settings)
        api.score(ann=5)
        time.set("2026-10-08T12:00:00Z")
        api.score(bob=9)
        assert "held for approval" in board.edit(endDate="2026-10-05").meta["warnings"][0]
        return board

    return make


def test_an_end_in_the_past_holds_the_payouts_until_they_are_approved(api, mistyped):
    board = mistyped()
    run_jobs()
    assert (reasons(board), api.coins("ann", "bob")) == ({"ann": "edited"}, [0, 0])

    board.post("/periods/all-time/approve")
    run_jobs()

    assert (api.coins("ann", "bob"), api.problems()) == ([100, 0], [])


@pytest.mark.parametrize("has_closed", [False, True])
@pytest.mark.parametrize(("settings", "label"), [({}, "all-time"), (MONTHLY, "2026-10")])
def test_putting_a_mistyped_end_back_undoes_it(api, time, mistyped, has_closed, settings, label):
    board = mistyped(**settings)
    if has_closed:
        run_jobs()
    api.score(at="2026-10-02T00:00:00Z", cat=7)

    assert "warnings" not in board.edit(endDate="2026-10-25").meta
    run_jobs()

    assert (board.periods(), board.payouts(label)) == ([(label, "open")], {})
    assert board.table() == [(1, "bob", 9), (2, "cat", 7), (3, "ann", 5)]
    assert ArchiveRow.how_many() == 0
    time.set("2026-10-27T00:00:00Z")
    run_jobs()
    assert board.table(label) == [(1, "bob", 9), (2, "cat", 7), (3, "ann", 5)]
    assert (api.coins("ann", "bob"), api.problems()) == ([0, 100], [])


def test_a_close_that_stalled_does_not_publish_an_end_that_has_been_undone(api, time, mistyped, monkeypatch):
    board, attempt = mistyped(), close.attempt

    def stalled(period, table):
        monkeypatch.setattr(close, "attempt", attempt)
        board.edit(endDate="2026-10-25")
        time.set("2026-10-27T00:00:00Z")
        close._freeze_due_periods(period.community, period.board)
        return attempt(period, table)

    monkeypatch.setattr(close, "attempt", stalled)
    run_jobs()

    assert (api.coins("ann", "bob"), api.problems()) == ([0, 100], [])


def test_a_mistyped_end_can_be_undone_after_other_edits(api, time, mistyped):
    board = mistyped()
    for change in ({"endDate": "2026-10-03"}, {"endDate": "2026-10-06"}, paying(70)):
        run_jobs()
        board.edit(**change)
    run_jobs()
    assert reasons(board) == {"ann": "edited"}

    board.edit(endDate="2026-10-25")
    time.set("2026-10-27T00:00:00Z")
    run_jobs()

    assert board.periods() == [("all-time", "archived")]
    assert (api.coins("ann", "bob"), api.problems()) == ([0, 70], [])


@pytest.mark.parametrize("has_closed", [False, True])
def test_undoing_an_end_does_not_split_a_period_that_a_new_zone_had_lengthened(api, time, has_closed):
    board = api.board(**DAILY, **paying(100))
    time.set("2026-10-02T12:00:00Z")
    run_jobs()
    api.score(at="2026-10-02T03:00:00Z", ann=5)
    board.edit(timeZoneName="America/Los_Angeles")
    board.edit(endDate="2026-10-01")
    if has_closed:
        run_jobs()

    board.edit(hasNoEndDate=True)
    run_jobs()

    assert board.periods() == [("2026-10-01", "archived"), ("2026-10-02", "open")]
    assert spans(board)[1] == ("2026-10-02", "2026-10-02T00", "2026-10-03T07")
    assert (board.table(), api.problems()) == ([(1, "ann", 5)], [])


def test_undoing_an_end_leaves_earlier_periods_and_a_leagues_groups_as_they_were(api, time):
    board = api.board(**league(2), **paying(100))
    api.score(ann=2, bob=1)
    time.set("2026-10-02T06:00:00Z")
    run_jobs()
    api.score(ann=2, bob=1, cat=3, dan=4)
    time.set("2026-10-02T12:00:00Z")
    run_jobs()
    seated, first = groups(board), board.payouts("2026-10-01")

    board.edit(endDate="2026-10-02", endTime={"hours": 9, "ampm": "AM"})
    run_jobs()
    assert board.periods()[-1] == ("2026-10-02", "archived")
    board.edit(hasNoEndDate=True)
    run_jobs()

    assert board.periods() == [("2026-10-01", "archived"), ("2026-10-02", "open")]
    assert (groups(board), board.payouts("2026-10-01"), api.problems()) == (seated, first, [])


def test_once_an_early_result_is_paid_the_rest_of_its_period_is_held(api, time, mistyped):
    board = mistyped(**MONTHLY)
    run_jobs()
    board.post("/periods/2026-10/approve")
    run_jobs()

    assert "prizes of 2026-10 a second time" in board.edit(endDate="2026-10-25").meta["warnings"][0]
    time.set("2026-10-27T00:00:00Z")
    run_jobs()

    assert (board.states("2026-10"), reasons(board, "2026-10.2")) == ({"ann": "paid"}, {"bob": "edited"})
    assert (api.coins("ann", "bob"), api.problems()) == ([100, 0], [])


def test_an_approval_and_an_undoing_at_once_leave_one_of_the_two_results(api, mistyped):
    board = mistyped()
    run_jobs()

    approval, _ = at_once(
        lambda: board.post("/periods/all-time/approve"), lambda: board.edit(endDate="2026-10-25")
    )
    run_jobs()

    paid = [100], [("all-time", "archived"), ("all-time.2", "open")]
    undone = [0], [("all-time", "open")]
    assert approval.status in (200, 409)
    assert (api.coins("ann"), board.periods()) == (paid if approval.status == 200 else undone)
    assert api.problems() == []


def test_ending_on_purpose_pays(api, time):
    by_hand, by_date = api.board(**paying(100)), api.board(**paying(7))
    api.score(ann=5)

    by_hand.finish()
    by_date.edit(endDate="2026-10-01")
    time.set("2026-10-02T01:00:00Z")
    run_jobs()

    assert api.coins("ann") == [107]


def test_an_end_in_the_past_that_would_make_a_draw_or_leave_no_winner_is_refused(api, time):
    drawn = api.board(**awarding(("draw", {"winners": 1, "coins": 5})))
    time.set("2026-10-08T12:00:00Z")
    empty = api.board(**paying(100))
    api.score(ann=5)

    assert "publishes their seeds" in refused(drawn, endDate="2026-10-07")
    assert "nobody wins its prizes" in refused(empty, endDate="2026-10-07")


@pytest.mark.parametrize(
    ("change", "loss"),
    [
        ({"startDate": "2026-11-01"}, "drop the open period, 2026-10"),
        ({"startDate": "2026-10-05"}, "1 of the 2 ranked in 2026-10 would no longer be ranked"),
        (JOINING, "2 of the 2 ranked in 2026-10 would no longer be ranked"),
        ({"rankingField": "XP"}, "2 of the 2 ranked"),
        ({"allowedRolesToRank": [], "allowedUsersToRank": ["bob"]}, "1 of the 2 ranked"),
        ({"qualifyWhen": "score > 100"}, "1 of the 1 now winning in 2026-10 would win nothing"),
        ({"enablePrizePool": False}, "1 of the 1 now winning"),
        ({"leaderboardResetFrequency": "yearly"}, "2026-10 would not close at 2026-11-01T00"),
        ({"enableLeaderboardReset": False}, "run on without end"),
    ],
)
def test_an_edit_that_costs_the_open_period_a_prize_is_refused_until_that_is_accepted(
    api, time, change, loss
):
    board = api.board(**MONTHLY, **paying(100))
    api.score(ann=5)
    time.set("2026-10-08T12:00:00Z")
    api.score(bob=1)
    run_jobs()

    assert loss in refused(board, **change)
    assert any(loss in each for each in board.edit(accept_losses=True, **change).meta["warnings"])
    assert loss in api.get("/v1/audit").text


def test_a_later_period_is_neither_dropped_nor_merged_by_new_dates(api, time):
    board = api.board(**MONTHLY, **paying(100))
    time.set("2026-11-10T00:00:00Z")
    run_jobs()
    api.score(ann=5)

    assert "drop the open period, 2026-11" in refused(board, endDate="2026-10-31")
    assert "run on until 2027-02-01" in refused(board, startDate="2027-01-01")


def test_an_edit_that_costs_nobody_a_prize_is_saved(api):
    unscored, unpaid = api.board(**MONTHLY, **paying(100), rankingField="XP"), api.board()
    joined = api.board(**MONTHLY, **paying(100), entry={"mode": "join", "countFrom": "start"})
    enter(joined, "ann")
    api.score(ann=5)
    run_jobs()

    assert "warnings" not in unscored.edit(rankingField="Coins", **JOINING).meta
    assert "no longer be ranked" in unpaid.edit(**JOINING).meta["warnings"][0]
    assert "warnings" not in joined.edit(**paying(50, 10), entry={"mode": "automatic"}).meta


def test_a_period_too_large_to_rank_beforehand_is_taken_to_lose(api, monkeypatch):
    monkeypatch.setattr("app.queries.previews.losses.MOST_EVENTS", 1)
    board = api.board(**paying(100))
    api.score(ann=5, bob=1)
    run_jobs()

    assert "too many events" in refused(board, tieBreakField="XP")
    assert "warnings" not in board.edit(**paying(200), endDate="2026-12-31").meta


@pytest.mark.parametrize(
    ("now", "zone", "expected"),
    [
        # It is November there already, so October closes as it would have.
        (
            "2026-10-31T20:00Z",
            "Asia/Tokyo",
            [("2026-10-01T00", "2026-11-01T00"), ("2026-11-01T00", "2026-11-30T15")],
        ),
        # It is still October there, but October has closed.
        (
            "2026-11-01T02:00Z",
            "America/Lima",
            [("2026-10-01T00", "2026-11-01T00"), ("2026-11-01T00", "2026-12-01T05")],
        ),
        (
            "2026-10-31T20:00Z",
            "America/Lima",
            [("2026-10-01T00", "2026-11-01T05"), ("2026-11-01T05", "2026-12-01T05")],
        ),
    ],
)
def test_a_new_zone_near_a_reset_neither_merges_nor_repeats_a_month(api, time, now, zone, expected):
    board = api.board(**MONTHLY, **paying(100))
    api.score(ann=5)
    time.set(now)

    board.edit(timeZoneName=zone)
    time.set("2026-11-10T00:00:00Z")
    api.score(bob=1)
    time.set("2026-12-02T00:00:00Z")
    run_jobs()

    assert spans(board) == [("2026-10", *expected[0]), ("2026-11", *expected[1])]
    assert (api.coins("ann", "bob"), api.problems()) == ([100, 100], [])


def test_an_edit_during_the_grace_previews_those_who_are_then_paid(api, time):
    board = api.board(**paying(100), endDate="2026-10-01")
    api.events({"user": "ann", "value": 5}, {"user": "bob", "value": 9, "metric": "XP"})
    time.set("2026-10-02T00:01:00Z")

    (warning,) = board.edit(rankingField="XP", **paying(7)).meta["warnings"]
    run_jobs()
    preview = board.get("/prize-preview").data
    time.advance(hours=1)
    run_jobs()

    assert "all-time has ended, so it closes by the rules and prizes" in warning
    assert ([row["user"]["username"] for row in preview["winners"]], preview["total"]["coins"]) == (
        ["ann"],
        100,
    )
    assert api.coins("ann", "bob") == [100, 0]


def test_a_new_end_time_that_has_passed_holds_only_the_day_that_it_cuts(api, time):
    board = api.board(**DAILY, **paying(100), graceMinutes=1440)
    api.score(ann=5)
    time.set("2026-10-02T12:00:00Z")
    api.score(at="2026-10-02T01:00:00Z", bob=5)

    board.edit(endDate="2026-10-02", endTime={"hours": 9, "ampm": "AM"})
    time.set("2026-10-04T00:00:00Z")
    run_jobs()

    assert (board.states("2026-10-01"), reasons(board, "2026-10-02")) == ({"ann": "paid"}, {"bob": "edited"})


def test_an_end_that_is_taken_back_before_it_comes_leaves_the_period_as_a_new_zone_had_made_it(api, time):
    board = api.board(**MONTHLY, **paying(100))
    time.set("2026-11-01T02:00:00Z")
    run_jobs()
    board.edit(timeZoneName="America/Los_Angeles")  # Where it is still October.
    before = board.get("/periods").data

    board.edit(endDate="2026-10-31", hasNoEndDate=False)
    board.edit(endDate=None, hasNoEndDate=True)

    assert board.get("/periods").data == before
