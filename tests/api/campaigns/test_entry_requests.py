"""Members change a result only by scoring."""

from functools import partial

import pytest
from bson import ObjectId

from app.actions.entries.changes import Application
from app.actions.entries.preview import foresee_entries
from app.maintenance.migrate import stored_kinds
from app.queries.oversight.entry_requests import count_waiting_requests
from tests.support.api import DAILY, prize, run_jobs
from tests.support.contests import enter, pick, refusals, team_table, withdraw_oneself
from tests.support.racing import at_once

WAITS = ["ALREADY_SCORED"]
DEADLINE = {"closesAt": "2026-10-01T18:00:00Z"}
DIVISIONS = {"groups": {"names": ["Pro", "Amateur"]}}


def contest(api, teams=None, **settings):
    """Red leads Blue, and `idle` has neither a team nor a score."""
    board = api.board(enablePrizePool=True, teams={"prizes": [prize(1, 500)]} | (teams or {}), **settings)
    enter(board, "ann", team="Red")
    enter(board, "bob", team="Blue")
    api.user("idle")
    api.score(ann=30, bob=20)
    return board


def queue(api, query=""):
    def asked(request):
        return "out" if request["withdraws"] else request["group"] or (request["team"] or {}).get("name")

    entries = api.get(f"/v1/entry-requests?{query}").data
    return [(each["user"]["username"], asked(each["request"])) for each in entries]


def oldest(api):
    return f"/v1/entry-requests/{api.get('/v1/entry-requests').data[0]['request']['_id']}"


UNCHANGED = [(1, "Red", 30, 1), (2, "Blue", 20, 1)]


@pytest.mark.parametrize("team", ["Red", "Blue", "Solo"])
def test_a_member_who_has_scored_neither_picks_a_team_nor_makes_one(api, team):
    board = contest(api, {"aggregate": "average"})
    api.score(cy=99)

    reply = pick(board, "cy", team=team)

    assert (refusals(reply), reply["entered"], reply["waiting"]) == (WAITS, 1, 1)
    assert queue(api) == [("cy", team)]
    board.finish()
    assert team_table(board, "all-time") == UNCHANGED
    assert (api.coins("ann", "cy"), queue(api), api.problems()) == ([500, 0], [], [])


@pytest.mark.parametrize("aggregate", ["sum", "average"])
def test_an_idle_friend_adds_nothing_to_a_teams_cost_and_sinks_no_average(api, aggregate):
    board = contest(api, {"aggregate": aggregate})

    assert refusals(pick(board, "idle", team="Red")) == WAITS

    board.finish()
    assert (team_table(board, "all-time"), api.coins("ann", "bob", "idle")) == (UNCHANGED, [500, 0, 0])


def test_an_idle_member_cannot_leave_a_team_that_has_scored_to_lift_its_average(api):
    board = contest(api, {"aggregate": "average"})
    enter(board, "idle", team="Red")

    assert refusals(pick(board, "idle", team=None)) == refusals(pick(board, "idle", team="New")) == WAITS
    assert withdraw_oneself(board, "idle").refusal == (409, "ALREADY_SCORED")

    assert (team_table(board), queue(api)) == ([(1, "Blue", 20, 1), (2, "Red", 15, 2)], [("idle", "out")])


def test_a_member_with_a_loss_cannot_withdraw_it_after_the_deadline(api, time):
    board = contest(api, entry={"mode": "join"} | DEADLINE)
    enter(board, "cy", team="Red")
    api.score(cy=-120)
    time.advance(hours=7)

    assert withdraw_oneself(board, "cy").refusal == (409, "ALREADY_SCORED")

    board.finish()
    assert (api.coins("ann", "bob"), api.problems()) == ([0, 500], [])


def test_a_member_cannot_withdraw_a_loss_from_an_ended_period_that_is_then_lengthened(api, time):
    board = contest(api, endDate="2026-10-01")
    time.set("2026-10-02T00:01:00Z")

    assert withdraw_oneself(board, "ann").refusal == (409, "ENTRY_CLOSED")

    board.edit(endDate="2026-10-05")
    run_jobs()
    assert team_table(board) == UNCHANGED


def test_members_move_freely_between_teams_that_have_not_scored(api):
    board = contest(api)
    enter(board, "cy", team="Green")
    api.events({"user": "cy", "value": 5, "id": "slip"})
    api.post(f"/v1/events/{api.get('/v1/events?id=slip').data[0]['_id']}/void", {"reason": "A slip"})

    assert [refusals(pick(board, "idle", team=team)) for team in ("Green", "Own", None)] == [[], [], []]
    assert (withdraw_oneself(board, "cy").status, queue(api)) == (200, [])


def test_before_a_deadline_a_newcomer_picks_freely_but_only_once(api):
    board = contest(api, entry=DEADLINE)
    api.score(cy=5)

    assert refusals(pick(board, "cy", team="Blue")) == refusals(pick(board, "idle", team="Red")) == []
    assert refusals(pick(board, "cy", team="Red")) == WAITS
    assert withdraw_oneself(board, "idle").status == 409
    api.delete(f"{board.path}/entries/cy")
    assert refusals(pick(board, "cy", team="Red")) == WAITS

    assert team_table(board) == [(1, "Red", 30, 2), (2, "Blue", 20, 1)]


def test_what_came_before_an_entry_is_no_score_where_counting_starts_with_it(api, time):
    board = api.board(teams={}, entry={"mode": "join", "countFrom": "join"})
    api.score(ann=100, bob=100)
    time.advance(minutes=1)

    assert refusals(pick(board, "ann", team="Red")) == refusals(pick(board, "bob", team="Red")) == []


@pytest.mark.parametrize("comes_back", [pick, enter])
def test_being_withdrawn_by_a_key_and_coming_back_keeps_a_loss(api, time, comes_back):
    board = api.board(entry={"mode": "join", "countFrom": "join"})
    enter(board, "ann")
    api.score(ann=-120)
    time.advance(minutes=1)
    api.delete(f"{board.path}/entries/ann")

    assert comes_back(board, "ann")["entered"] == 1
    assert (board.table(), api.problems()) == ([(1, "ann", -120)], [])


def test_one_who_comes_back_is_ranked_at_once_and_waits_for_their_team(api):
    board = contest(api, entry={"mode": "join"})
    api.delete(f"{board.path}/entries/ann")

    assert refusals(pick(board, "ann")) == WAITS

    assert (board.table()[0], team_table(board)) == ((1, "ann", 30), [(1, "Blue", 20, 1)])
    assert queue(api) == [("ann", "Red")]


def test_a_member_makes_at_most_one_team_and_a_key_any_number(api):
    board = api.board(teams={})
    enter(board, "ann", team="Red")
    many = [{"user": "me", "team": name} for name in ("One", "Two", "one")]

    reply = board.seen_by(api.as_member("ann")).post("/entries", {"entries": many}).data

    assert refusals(reply) == refusals(pick(board, "ann", team="Three")) == ["TEAM_LIMIT"]
    assert refusals(pick(board, "ann", team="Red")) == refusals(enter(board, "ann", team="Four")) == []


def test_a_race_makes_no_second_team(api):
    board = api.board(teams={})
    api.user("ann")

    replies = at_once(*(partial(pick, board, "ann", team=f"Team {n}") for n in range(4)))

    assert sorted(map(refusals, replies)) == [[], *[["TEAM_LIMIT"]] * 3]


def test_staff_accept_or_reject_the_very_request_that_they_saw(api, time):
    board, other = contest(api, **DAILY), api.board(teams={})
    pick(board, "ann", team="Solo")
    seen = oldest(api)
    pick(board, "ann", team="Solo")
    assert oldest(api) == seen
    pick(board, "ann", team="Blue")
    time.advance(seconds=1)
    withdraw_oneself(board, "bob")

    assert api.post(f"{seen}/accept").refusal == (404, "ENTRY_REQUEST_NOT_FOUND")
    assert api.as_member("ann").post(f"{oldest(api)}/accept").status == 403
    assert (count_waiting_requests(time.now()), queue(api, f"leaderboard={other.id}")) == (2, [])
    assert api.post(f"{oldest(api)}/accept").data["leaderboardId"] == board.id
    assert api.post(f"{oldest(api)}/reject").status == 200

    assert (team_table(board), queue(api)) == ([(1, "Blue", 50, 2)], [])
    assert [each["action"] for each in api.get("/v1/audit").data if each["action"].startswith("entries")][
        :2
    ] == ["entries.reject", "entries.accept"]
    time.advance(days=1)
    run_jobs()
    assert (team_table(board), api.problems()) == ([(1, "Blue", 0, 2)], [])


@pytest.mark.parametrize("jobs_run", [True, False])
def test_a_request_takes_effect_with_the_next_period_whether_or_not_jobs_run(api, time, jobs_run):
    board = contest(api, **DAILY)
    run_jobs()
    pick(board, "idle", team="Blue")
    withdraw_oneself(board, "ann")
    waiting = oldest(api)
    time.advance(days=1)
    if jobs_run:
        run_jobs()

    api.score(ann=9, idle=4)

    assert (team_table(board), queue(api)) == ([(1, "Blue", 4, 2)], [])
    assert api.post(f"{waiting}/reject").status == 404
    assert refusals(pick(board, "bob", team=None)) == WAITS
    time.advance(days=1)
    run_jobs()
    assert (team_table(board, "2026-10-01"), team_table(board, "2026-10-02")) == (
        UNCHANGED,
        [(1, "Blue", 4, 2)],
    )
    entries = {
        each["user"]["username"]: (each["team"], each["request"]) for each in board.get("/entries").data
    }
    assert (entries.keys(), entries["bob"]) == ({"bob", "idle"}, (None, None))
    assert (api.coins("ann", "bob", "idle"), api.problems()) == ([500, 500, 500], [])


@pytest.mark.parametrize("is_undone", [True, False])
def test_a_request_waits_again_only_if_a_mistyped_end_is_undone(api, time, is_undone):
    board = contest(api, endDate="2026-10-20")
    time.set("2026-10-05T12:00:00Z")
    pick(board, "idle", team="Red")
    assert api.patch(f"{board.path}?acceptLosses=true", {"endDate": "2026-10-02"}).status == 200
    time.advance(hours=1)
    run_jobs()
    assert board.states() == {"ann": "held"}
    assert (queue(api), {each["request"] for each in board.get("/entries").data}) == ([], {None})
    if not is_undone:
        board.post("/periods/all-time/approve")
        run_jobs()

    board.edit(endDate="2026-10-20")
    run_jobs()

    assert queue(api) == ([("idle", "Red")] if is_undone else [])
    assert (team_table(board)[0][3], api.problems()) == (1, [])


def test_a_request_waits_on_when_an_edit_lengthens_its_period(api, time):
    board = contest(api, **DAILY)
    pick(board, "idle", team="Red")
    assert (
        api.patch(f"{board.path}?acceptLosses=true", {"leaderboardResetFrequency": "monthly"}).status == 200
    )
    time.advance(days=3)
    run_jobs()

    assert (team_table(board), queue(api)) == (UNCHANGED, [("idle", "Red")])


def test_a_request_holds_a_place_until_it_ends(api):
    board = contest(api, {"maxMembers": 2})
    api.user("cy")
    pick(board, "idle", team="Red")

    assert (
        refusals(pick(board, "cy", team="Red")) == refusals(enter(board, "cy", team="Red")) == ["TEAM_FULL"]
    )
    api.delete("/v1/users/idle")
    assert (queue(api), refusals(pick(board, "cy", team="Red"))) == ([], WAITS)
    assert (enter(board, "cy", team="Red")["changed"], queue(api)) == (1, [])


def test_a_member_sees_their_request_and_takes_it_back_by_naming_their_team(api):
    board = contest(api)
    pick(board, "ann", team="Blue")
    assert enter(board, "ann", team="Red")["duplicates"] == pick(board, "ann")["duplicates"] == 1

    (own,) = board.seen_by(api.as_member("ann")).get("/entries").data

    assert (own["team"]["name"], own["request"]["team"]["name"]) == ("Red", "Blue")
    assert (pick(board, "ann", team="Red")["changed"], queue(api)) == (1, [])


def test_a_member_who_has_scored_waits_for_a_division_and_cannot_get_round_by_withdrawing(api, time):
    board = api.board(**DIVISIONS, **DAILY)
    enter(board, "bob", group="Pro")
    api.user("idle")
    api.score(ann=5, bob=9)
    run_jobs()

    assert refusals(pick(board, "idle", group="Pro")) == []
    assert refusals(pick(board, "ann", group="Amateur")) == WAITS
    assert withdraw_oneself(board, "bob").status == 200
    assert refusals(pick(board, "bob", group="Amateur")) == WAITS

    def standings(period=None):
        return [(row["user"]["username"], row["group"]["name"]) for row in board.rows(period)]

    assert standings() == [("bob", "Pro")]
    time.advance(days=1)
    api.score(ann=2, bob=1)
    run_jobs()
    assert (standings("2026-10-01"), standings()) == (
        [("bob", "Pro")],
        [("ann", "Amateur"), ("bob", "Amateur")],
    )
    assert api.problems() == []


def test_a_time_filter_follows_a_request_only_once_its_period_is_over(api, time):
    monthly = {"enableLeaderboardReset": True, "leaderboardResetFrequency": "monthly"}
    board = api.board(**DIVISIONS, **monthly, allowedTimeFilters=["daily", "yearly"])
    enter(board, "ann", group="Pro")
    api.score(ann=1)
    pick(board, "ann", group="Amateur")

    def after(days, time_filter):
        time.advance(days=days)
        api.score(ann=1)
        run_jobs()
        return board.rows(query=f"timeFilter={time_filter}")[0]["group"]["name"]

    assert (after(1, "daily"), after(31, "yearly"), api.problems()) == ("Pro", "Amateur", [])


def test_a_preview_of_entries_writes_nothing(api):
    board = api.board(teams={}, entry={"mode": "join", "terms": "Play fair."})

    def stored():
        return {kind: kind.collection().find().to_list() for kind in stored_kinds()}

    before = stored()
    foreseen = foresee_entries(ObjectId(api.community), ObjectId(board.id), [Application("ann", True, "Red")])

    assert (foreseen.entered.entered, stored()) == (1, before)
