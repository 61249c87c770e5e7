"""The routes for keys, and what an operator's other tools do with run boards."""

from app.boards.board import Board
from app.ledger.events import EventDocument
from app.runs.friends import Friends
from app.runs.installs import Install
from app.runs.run import Run, RunState
from app.standings.rows import StandingDocument
from tests.support.api import prize, run_jobs
from tests.support.racing import at_once
from tests.support.runs import refusal, take_runs

DEFAULTS = {
    "maxPointsPerSecond": 2_000,
    "provisionalDepth": 1_000,
    "runsPerMinute": 30,
    "externalValidator": False,
    "prizes": [],
    "requirePrizeApproval": False,
}


def test_settings_turn_run_boards_on_once(api, players):
    (ann,) = players("ann")
    assert api.get("/v1/run-settings").refusal == (404, "RUNS_NOT_ENABLED")
    assert refusal(ann.api.post("/v1/run-tickets", {"installId": ann.install})) == (404, "RUNS_NOT_ENABLED")
    assert refusal(ann.api.get("/v1/boards/all-time/top")) == (404, "RUNS_NOT_ENABLED")

    saved = [each.data for each in at_once(*[lambda: api.put("/v1/run-settings", {})] * 3)]

    assert saved == [DEFAULTS | {"weeklyLeaderboardId": str(Board.one(slug="weekly").id)}] * 3
    assert (Board.how_many(), api.get("/v1/leaderboards").data) == (2, [])


def test_settings_are_replaced_whole_with_a_warning_and_tickets_outlast_them(api, players):
    saved = take_runs(api, prizes=[prize(1, 100)], externalValidator=True)
    (ann,) = players("ann")
    unsent = ann.play(1)
    assert saved["prizes"] == [prize(1, 100)]
    for bad in (
        {"maxPointsPerSecond": 0},
        {"provisionalDepth": -1},
        {"runsPerMinute": 0},
        {"externalValidator": "yes"},
        {"prizes": [prize((1, 3), 5), prize(2, 5)]},
        {"prizes": [prize(1, -5)]},
    ):
        refused = api.put("/v1/run-settings", bad)
        assert (refused.status, next(iter(bad)) in refused.detail) == (400, True)
    assert api.get("/v1/run-settings").data == saved
    again = api.put("/v1/run-settings", saved)
    assert (again.data, again.meta.get("warnings")) == (saved, None)

    replaced = api.put("/v1/run-settings", {name: saved[name] for name in saved if name != "prizes"})

    assert replaced.data == saved | {"prizes": []}
    assert replaced.meta["warnings"] == ["prizes was left out, and so is back at its default."]
    assert ann.send(unsent).status == 200


def test_a_list_of_friends_is_replaced_whole_or_not_at_all(api, players):
    take_runs(api, provisionalDepth=0)
    everyone = ann, *_ = players("ann", "bob", "cy")
    for score, player in enumerate(everyone):
        player.run(score)

    def friends():
        return [name for _, name, _ in ann.rows("all-time", "me/friends")]

    assert [
        each["username"] for each in api.put("/v1/users/ann/friends", {"friends": ["bob"]}).data["friends"]
    ] == ["bob"]
    refused = api.put("/v1/users/ann/friends", {"friends": ["cy", "nobody"]})
    assert (refused.status, "friends[1]" in refused.detail, friends()) == (400, True, ["bob", "ann"])
    assert api.put("/v1/users/ann/friends", {"friends": ["cy"] * 1_001}).status == 400
    assert api.put("/v1/users/nobody/friends", {"friends": []}).status == 404
    api.put("/v1/users/ann/friends", {"friends": ["cy"]})
    assert friends() == ["cy", "ann"]


def test_verify_reports_a_wrong_standing_and_the_recount_mends_it(api, players, time):
    take_runs(api, provisionalDepth=0)
    ann, bob = players("ann", "bob")
    ann.run(10)
    bob.run(20)
    StandingDocument.collection().update_many({"score.value": "10"}, {"$set": {"score.value": "99"}})
    assert [problem.split()[1] for problem in sorted(api.problems())] == ["all-time", "weekly"]

    time.advance(hours=1, seconds=1)
    run_jobs()

    assert api.problems() == []
    assert [board.drift for board in Board.each()] == [1, 1]


def test_verify_reports_a_ledger_that_differs_from_the_accepted_runs(api, players):
    take_runs(api, provisionalDepth=0)
    (ann,) = players("ann")
    ann.run(10, runId="unaccepted")
    ann.run(5, runId="lost")
    Run.objects(run_id="unaccepted").update(state=RunState.REJECTED)
    EventDocument.collection().delete_many({"value": "5"})
    run_jobs(recount=True)

    assert [problem.partition(" of ")[0] for problem in api.problems()] == [
        *["No event counts the accepted run lost"] * 2,
        *["An event counts a run unaccepted"] * 2,
    ]


def test_erasing_a_member_forgets_their_evidence_and_frees_the_week(api, players):
    take_runs(api, externalValidator=True)
    ann, bob = players("ann", "bob")
    ann.run(10, runId="r")
    ann.verdict("r", True)
    ann.run(20)
    api.put("/v1/users/ann/friends", {"friends": ["bob"]})

    assert api.delete("/v1/users/ann").status == 200

    assert {(run.summary, run.signature, run.ticket, run.public_key) for run in Run.each()} == {
        ("", "", "", b"")
    }
    assert (Install.how_many(), Friends.how_many(), api.get("/v1/undecided-runs").data) == (1, 0, [])
    assert (bob.rows("all-time"), api.problems()) == ([], [])
