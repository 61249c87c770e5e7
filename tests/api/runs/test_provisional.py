"""Runs that enter the top of a board, and their verdicts. The clock starts in the week 2026-W40."""

import pytest

from app.actions.webhooks.delivery import body_of
from app.journal.outbox import WebhookDelivery
from app.rules.exact_json import from_json
from app.runs.run import Run
from app.runs.undecided import OVERDUE_AFTER, count_undecided
from tests.support.api import run_jobs
from tests.support.racing import at_once
from tests.support.runs import answered, refusal, take_runs

WEEK = "weekly-2026-W40"
BOARDS = (WEEK, "all-time")


@pytest.fixture
def field(api, players):
    """ann has 300, bob 200 and cy 100. From now on a run that enters the top two waits for a verdict."""
    take_runs(api, provisionalDepth=0)
    everyone = players("ann", "bob", "cy")
    for player, score in zip(everyone, (300, 200, 100), strict=True):
        player.run(score)
        api.put(f"/v1/users/{player.name}/friends", {"friends": ["ann", "bob", "cy"]})
    take_runs(api, provisionalDepth=2, externalValidator=True)
    return everyone


BEFORE = [(1, "ann", 300), (2, "bob", 200), (3, "cy", 100)]


def test_only_its_player_sees_a_provisional_rank_until_the_run_is_accepted(api, field):
    ann, bob, cy = field
    placed = {"rank": 2, "best": 250, "improved": True, "status": "provisional"}
    assert cy.run(250, runId="big") == {"weekly": placed, "allTime": placed}
    run_jobs(recount=True)

    own = (2, "cy", 250, "provisional")
    for board in BOARDS:
        for read in ("me/around", "me/friends"):
            assert cy.rows(board, read) == [(1, "ann", 300), own, (3, "bob", 200)]
        assert cy.rows(board, f"players/{cy.id}") == [own]
        assert cy.rows(board, "top") == cy.rows(board, "page") == BEFORE
        for read in ("top", "page", "me/around", "me/friends"):
            assert bob.rows(board, read) == BEFORE
        assert ann.rows(board, f"players/{cy.id}") == [(3, "cy", 100)]
    assert bob.run(1)["weekly"]["rank"] == 2
    assert api.problems() == []

    assert cy.verdict("big", True).data["state"] == "accepted"
    for board in BOARDS:
        for reader, read in (
            (bob, "top"),
            (bob, "page"),
            (bob, "me/around"),
            (cy, "me/around"),
            (cy, "me/friends"),
        ):
            assert reader.rows(board, read) == [(1, "ann", 300), (2, "cy", 250), (3, "bob", 200)]
    assert api.problems() == []


def test_a_rejected_run_gives_back_the_earlier_best(api, field):
    *_, cy = field
    cy.run(900, runId="false")

    assert cy.verdict("false", False, reason="The replay ends on 90.").data["state"] == "rejected"

    assert [cy.rows(board, "me/around") for board in BOARDS] == [BEFORE, BEFORE]
    assert cy.run(150)["weekly"] == {"rank": 3, "best": 150, "improved": True, "status": "accepted"}
    assert api.problems() == []


def test_a_run_is_provisional_up_to_the_depth_exactly_and_only_if_it_would_show(api, field, players):
    ann, _, cy = field
    (dee,) = players("dee")

    assert cy.run(200)["weekly"] == {"rank": 3, "best": 200, "improved": True, "status": "accepted"}
    assert ann.run(299)["weekly"] == {"rank": 1, "best": 300, "improved": False, "status": "accepted"}
    assert dee.run(201)["weekly"] == {"rank": 2, "best": 201, "improved": True, "status": "provisional"}
    assert dee.rows(WEEK, "me/around?radius=1") == [
        (1, "ann", 300),
        (2, "dee", 201, "provisional"),
        (3, "bob", 200),
    ]
    assert refusal(ann.api.get(f"/v1/boards/{WEEK}/players/{dee.id}")) == (404, "NOT_RANKED")


def test_a_run_cannot_slip_into_the_top_behind_a_better_provisional_one(api, field):
    _, bob, cy = field
    cy.run(900, runId="decoy")

    assert cy.run(800, runId="behind")["weekly"] == {
        "rank": 1,
        "best": 900,
        "improved": False,
        "status": "provisional",
    }
    cy.verdict("decoy", False)

    assert bob.rows(WEEK) == BEFORE
    assert cy.rows(WEEK, f"players/{cy.id}") == [(1, "cy", 800, "provisional")]


@pytest.mark.parametrize("accepted", [True, False])
def test_a_run_is_provisional_on_one_board_alone_and_false_on_both(api, field, time, accepted):
    ann, _, cy = field
    time.set("2026-10-06T12:00:00Z")
    ann.sign_in()
    cy.sign_in()

    assert cy.run(150, runId="r") == {
        "weekly": {"rank": 1, "best": 150, "improved": True, "status": "provisional"},
        "allTime": {"rank": 3, "best": 150, "improved": True, "status": "accepted"},
    }
    assert (ann.rows("weekly-2026-W41"), ann.rows("all-time")[2]) == ([], (3, "cy", 150))
    assert cy.rows(WEEK, "me/around") == BEFORE
    assert cy.rows("all-time", f"players/{cy.id}") == [(3, "cy", 150)]

    cy.verdict("r", accepted)
    assert ann.rows("weekly-2026-W41") == ([(1, "cy", 150)] if accepted else [])
    assert ann.rows("all-time")[2] == (3, "cy", 150 if accepted else 100)
    assert api.problems() == []


def test_a_verdict_can_be_repeated_but_not_reversed(api, field):
    ann, bob, cy = field
    sent = cy.play(900, runId="r")
    first = answered(cy.send(sent))
    bob.run(800, runId="r")

    assert {each.status for each in at_once(*[lambda: cy.verdict("r", True)] * 4)} == {200}
    assert bob.verdict("r", False).status == bob.verdict("r", False).status == 200
    assert cy.verdict("r", False).refusal == bob.verdict("r", True).refusal == (409, "RUN_DECIDED")
    assert ann.verdict("r", True).refusal == (404, "RUN_NOT_FOUND")

    assert answered(cy.send(sent)) == first
    assert ann.rows(WEEK) == [(1, "cy", 900), (2, "ann", 300), (3, "bob", 200)]
    log = api.get("/v1/audit?action=runs.").data
    assert [entry["action"] for entry in log[:3]] == ["runs.reject", "runs.accept", "runs.settings"]
    assert api.problems() == []


def test_a_run_that_nobody_has_judged_can_still_be_rejected(api, players):
    take_runs(api)
    (ann,) = players("ann")
    ann.run(10)
    ann.run(900, runId="found-out")
    run_jobs()
    assert ann.rows(WEEK) == [(1, "ann", 900)]

    assert ann.verdict("found-out", False).status == 200

    assert [ann.rows(board) for board in BOARDS] == [[(1, "ann", 10)]] * 2
    assert api.problems() == []


def test_without_a_validator_a_job_checks_the_evidence_again(api, players):
    take_runs(api)
    ann, bob = players("ann", "bob")
    assert ann.run(10)["weekly"]["status"] == "provisional"
    bob.run(20, runId="tampered")
    Run.objects(run_id="tampered").update(score=2_000)
    take_runs(api, maxPointsPerSecond=1)
    assert bob.rows(WEEK) == []

    run_jobs()

    assert bob.rows(WEEK) == [(1, "ann", 10)]
    assert Run.one(run_id="tampered").verdict.reason == "summary must hold the same score as the run."


def test_the_validator_is_told_once_and_can_list_what_waits(api, field, time):
    *_, cy = field
    assert (
        api.post("/v1/webhooks", {"url": "https://game.example/replay", "events": ["run.provisional"]}).status
        == 201
    )
    cy.run(50)
    sent = cy.play(900)
    cy.send(sent)
    cy.send(sent)

    (told,) = [from_json(body_of(delivery)) for delivery in WebhookDelivery.each()]
    (listed,) = api.get("/v1/undecided-runs").data
    assert told["type"] == "run.provisional"
    for run in (told["data"], listed):
        assert {name: run[name] for name in sent if name != "ticket"} | {"ticket": sent["ticket"]} == sent
        assert (run["user"]["id"], run["publicKey"], run["provisionalOn"]) == (
            cy.id,
            cy.public_key,
            [*BOARDS],
        )

    def overdue():
        return count_undecided(api.actor.community, time.now() - OVERDUE_AFTER)

    assert (count_undecided(), overdue()) == (1, 0)
    time.advance(minutes=15)
    assert overdue() == 1
    cy.verdict(sent["runId"], True)
    assert (count_undecided(), api.get("/v1/undecided-runs").data) == (0, [])
