"""Weeks, their grace, their close and their prizes. 2026-W40 ends on Monday 5 October."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from bson import ObjectId

from app.actions.periods import close
from app.actions.periods.close import close_next_period
from app.actions.runs import submission
from app.communities.community import read_version
from tests.support.api import DAILY, BoardApi, prize, run_jobs
from tests.support.runs import answered, standings_unwritable, take_runs

OLD, NEW = "weekly-2026-W40", "weekly-2026-W41"
PRIZES = [prize(1, 100), prize((2, 3), 10)]


@pytest.fixture(autouse=True)
def _sunday_night(time):
    time.set("2026-10-04T23:50:00Z")


def weekly_board(api, **settings):
    return BoardApi(api, {"_id": take_runs(api, **settings)["weeklyLeaderboardId"]})


def test_the_time_at_which_a_run_ended_picks_its_week_within_five_minutes_of_grace(api, players, time):
    weeks = weekly_board(api, provisionalDepth=0)
    ann, bob, cy, dee = players("ann", "bob", "cy", "dee")
    in_time = ann.play(1, endedAt="2026-10-05T07:59:59.999+08:00")
    on_the_bell = bob.play(2, endedAt="2026-10-05T00:00:00Z")
    late, very_late = cy.play(3), dee.play(4)

    time.set("2026-10-05T00:04:30Z")
    run_jobs()
    assert (
        answered(ann.send(in_time))["weekly"]["rank"]
        == answered(bob.send(on_the_bell))["weekly"]["rank"]
        == 1
    )
    time.set("2026-10-05T00:05:01Z")
    assert answered(cy.send(late)) == {
        "weekly": {"rank": None, "best": None, "improved": False, "status": "late"},
        "allTime": {"rank": 1, "best": 3, "improved": True, "status": "accepted"},
    }
    run_jobs()
    assert answered(dee.send(very_late))["weekly"]["status"] == "late"

    assert weeks.periods() == [("2026-W40", "archived"), ("2026-W41", "open")]
    assert (ann.rows(OLD), ann.rows(NEW), len(ann.rows("all-time"))) == ([(1, "ann", 1)], [(1, "bob", 2)], 4)
    assert [line["reason"] for line in weeks.get("/periods/2026-W40/explain/cy").data["notCounted"]] == [
        "late"
    ]
    assert api.problems() == []


def test_a_week_closes_into_history_and_pays_once(api, players, time):
    weeks = weekly_board(api, prizes=PRIZES)
    everyone = ann, bob, *_ = players("ann", "bob", "cy", "dee")
    for player, score in zip(everyone, (40, 30, 20, 10), strict=True):
        player.run(score)
    api.put("/v1/users/bob/friends", {"friends": ["dee"]})
    time.set("2026-10-05T00:06:00Z")
    take_runs(api, prizes=[prize(1, 5)])
    bob.run(99)

    run_jobs()
    run_jobs(recount=True)

    assert api.coins("ann", "bob", "cy", "dee") == [100, 10, 10, 0]
    final = [(1, "ann", 40), (2, "bob", 30), (3, "cy", 20), (4, "dee", 10)]
    assert bob.rows(OLD, "top") == bob.rows(OLD, "page") == weeks.table("2026-W40") == final
    assert bob.rows(OLD, "me/around?radius=1") == final[:3]
    assert bob.rows(OLD, "me/friends") == [final[1], final[3]]
    assert ann.rows(OLD, f"players/{bob.id}") == [final[1]]
    assert ann.rows(NEW) == [(1, "bob", 99)]

    time.set("2026-10-12T00:06:00Z")
    run_jobs()
    assert (api.coins("ann", "bob"), api.problems()) == ([100, 15], [])


@pytest.mark.parametrize(("accepted", "coins"), [(True, [10, 100]), (False, [100, 0])])
def test_a_week_waits_for_a_verdict_and_holds_up_nothing_else(api, players, time, accepted, coins):
    weeks = weekly_board(api, prizes=PRIZES, externalValidator=True)
    campaign = api.board(startDate="2026-10-04", **DAILY)
    ann, bob, cy = players("ann", "bob", "cy")
    ann.run(10, runId="r")
    ann.verdict("r", True)
    bob.run(20, runId="r")
    late = cy.play(30)
    time.set("2026-10-05T00:20:00Z")
    assert answered(cy.send(late))["allTime"]["status"] == cy.run(40)["weekly"]["status"] == "provisional"

    run_jobs()
    version = read_version(api.actor.community)
    run_jobs()

    assert read_version(api.actor.community) == version
    assert close_next_period(api.actor.community, ObjectId(weeks.id)) is None
    assert (weeks.periods()[0], campaign.periods()[0]) == (
        ("2026-W40", "closing"),
        ("2026-10-04", "archived"),
    )
    assert bob.rows(OLD, "me/around") == [(1, "bob", 20, "provisional"), (2, "ann", 10)]
    assert api.coins("ann", "bob") == [0, 0]

    bob.verdict("r", accepted)
    run_jobs()

    assert (weeks.periods()[0], api.coins("ann", "bob")) == (("2026-W40", "archived"), coins)
    assert weeks.correct("2026-W40", includeLate=True, dryRun=True).data["changes"] == []
    assert api.problems() == []


@pytest.mark.parametrize("accepted", [True, False])
def test_a_correction_takes_in_a_late_run_only_once_the_validator_has_accepted_it(
    api, players, time, accepted
):
    time.set("2026-09-27T12:00:00Z")
    weeks = weekly_board(api, prizes=PRIZES, externalValidator=True)
    (ann,) = players("ann")
    # With a better run of an earlier week, the late one needs no verdict for the all-time board.
    ann.run(50, runId="best")
    ann.verdict("best", True)
    time.set("2026-10-04T23:50:00Z")
    ann.sign_in()
    late = ann.play(30, runId="r")
    time.set("2026-10-05T00:20:00Z")
    ann.send(late)
    run_jobs()

    assert weeks.correct("2026-W40", includeLate=True).data["changes"] == []
    ann.verdict("r", accepted)

    assert weeks.correct("2026-W40", includeLate=True).data["changeCount"] == accepted
    assert api.problems() == []


def test_a_week_waits_for_a_run_whose_board_step_failed(api, players, time):
    weeks = weekly_board(api, prizes=PRIZES, provisionalDepth=0)
    (ann,) = players("ann")
    with standings_unwritable():
        assert ann.run(10)["ranksPending"]
    time.set("2026-10-05T00:20:00Z")

    assert close_next_period(api.actor.community, ObjectId(weeks.id)) is None
    run_jobs()

    assert (api.coins("ann"), api.problems()) == ([100], [])


def test_a_week_waits_for_a_run_that_is_still_being_stored_as_its_grace_ends(api, players, time, monkeypatch):
    weeks = weekly_board(api, prizes=PRIZES, externalValidator=True)
    (ann,) = players("ann")
    body = ann.play(10, runId="r")
    has_arrived, may_commit = threading.Event(), threading.Event()
    place, pass_barrier = submission.place, close.pass_barrier

    def slow_place(*arguments):
        has_arrived.set()
        may_commit.wait(60)
        place(*arguments)

    def releasing_barrier(community):
        may_commit.set()
        return pass_barrier(community)

    monkeypatch.setattr(submission, "place", slow_place)
    monkeypatch.setattr(close, "pass_barrier", releasing_barrier)
    with ThreadPoolExecutor() as threads:
        sending = threads.submit(ann.send, body)
        assert has_arrived.wait(60)
        time.set("2026-10-05T00:05:01Z")

        assert close_next_period(api.actor.community, ObjectId(weeks.id)) is None

    assert answered(sending.result())["weekly"]["status"] == "provisional"
    ann.verdict("r", True)
    run_jobs()
    assert api.coins("ann") == [100]


def test_an_operator_approves_and_corrects_a_week_and_its_winner_claims(api, players, time):
    asking = prize(1, 100, customFields=[{"name": "address", "isRequired": True}])
    weeks = weekly_board(api, prizes=[asking], requirePrizeApproval=True)
    ann, bob = players("ann", "bob")
    ann.run(10)
    bob.run(20, runId="found-out")
    time.set("2026-10-05T00:06:00Z")
    run_jobs()
    assert weeks.states("2026-W40") == {"bob": "held"}
    assert weeks.seen_by(ann.api).get("/periods/2026-W40/standings").status == 404

    bob.verdict("found-out", False)
    assert (ann.rows(OLD)[0], ann.rows("all-time")) == ((1, "bob", 20), [(1, "ann", 10)])
    assert weeks.correct("2026-W40").status == 201
    assert weeks.post("/periods/2026-W40/approve").data == {"approved": 1}
    payout = weeks.payouts("2026-W40")["ann"]
    assert payout["state"] == "awaiting-claim"
    assert (
        ann.api.post(f"/v1/payouts/{payout['_id']}/claim", {"fields": {"address": "1 High St"}}).status == 200
    )
    run_jobs()

    assert (ann.rows(OLD), api.coins("ann", "bob"), api.problems()) == ([(1, "ann", 10)], [100, 0], [])
