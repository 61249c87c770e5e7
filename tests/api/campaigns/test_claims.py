"""Deadlines for claims, and winners who may be one person."""

import pytest

from tests.support.api import definition, paying, prize, run_jobs
from tests.support.prizes import IBAN, act


def finished(api, places=1, **settings):
    board = api.board(**paying(prize((1, places), 100, customFields=IBAN)), **settings)
    api.score(ann=30, bob=20, cy=10)
    board.finish()
    return board


def test_the_deadline_runs_from_the_approval_and_then_the_prize_lapses(api, time):
    board = finished(api, 2, claimWithinMinutes=60, requirePrizeApproval=True)
    time.set("2026-10-02T12:00:00Z")
    run_jobs()
    board.post("/periods/all-time/approve")
    assert board.payouts()["ann"]["claimBy"].startswith("2026-10-02T13:00")
    act(board, "bob", "claim", fields={"IBAN": "GB02"})

    time.set("2026-10-02T13:01:00Z")
    late = act(board, "ann", "claim", fields={"IBAN": "GB01"})
    run_jobs()

    assert (late.status, "ran out" in late.text) == (409, True)
    assert board.states() == {"ann": "cancelled", "bob": "paid"}
    assert api.problems() == []


def test_winners_who_give_the_same_answer_are_held_until_each_is_approved(api):
    board = finished(api, 3, holdWinnersSharing=["IBAN"])

    for name, answer in (("ann", "GB01 0001"), ("bob", "gb010001"), ("cy", "GB03")):
        act(board, name, "claim", fields={"IBAN": answer})
    run_jobs()

    assert [each["holdReason"] for each in board.payouts().values()] == ["shared-value", "shared-value", None]
    assert board.payouts()["ann"]["sharedFields"] == ["IBAN"]
    board.post("/periods/all-time/approve", {"users": ["ann"]})
    run_jobs()
    assert (board.states(), api.problems()) == ({"ann": "paid", "bob": "held", "cy": "paid"}, [])


def test_an_unclaimed_prize_passes_down_and_its_first_winner_keeps_their_rank(api, time):
    board = finished(api, claimWithinMinutes=60, unclaimedPrizes="pass-down")
    bobs = api.get("/v1/events?user=bob").data[0]["_id"]
    assert api.post(f"/v1/events/{bobs}/void", {"reason": "Left for a person to publish"}).status == 200
    assert board.post("/periods/all-time/accept", {"reason": "Too small to matter"}).data["accepted"]

    time.advance(minutes=61)
    run_jobs()

    assert board.states() == {"ann": "cancelled", "bob": "awaiting-claim"}
    assert board.payouts()["ann"]["history"][-1]["what"] == "lapsed"
    assert board.table("all-time") == [(1, "ann", 30), (2, "bob", 20), (3, "cy", 10)]
    assert board.get("/periods/all-time/revisions").data[-1]["by"] == "system"
    assert "did not claim theirs in time" in board.get("/periods/all-time/explain/ann").data["summary"]

    time.advance(minutes=61)
    run_jobs()
    act(board, "cy", "claim", fields={"IBAN": "GB03"})
    board.correct()
    run_jobs()

    assert (api.coins("ann", "bob", "cy"), api.problems()) == ([0, 0, 100], [])


def test_a_winner_who_shares_a_member_field_with_any_entrant_is_held(api):
    api.field("device", "text")
    board = api.board(**paying(100, 50), holdWinnersSharing=["device"])
    api.score(ann=30, bob=20, cy=10)
    for user, device in (("ann", "A1"), ("bob", "B2"), ("cy", "a1")):
        path = f"/v1/communities/{api.community}/users/{user}/user-fields/device/histories"
        assert api.post(path, {"value": device}).status == 201
    board.finish()

    assert board.states() == {"ann": "held", "bob": "paid"}
    assert board.payouts()["ann"]["sharedFields"] == ["device"]

    board.correct(disqualify=["ann"])

    assert (board.payouts()["cy"]["holdReason"], api.problems()) == ("shared-value", [])


@pytest.mark.parametrize(
    ("settings", "warning"),
    [
        ({"holdWinnersSharing": ["pointz"]}, "holdWinnersSharing names pointz"),
        ({"claimWithinMinutes": 5}, "claimWithinMinutes has no effect"),
        ({"unclaimedPrizes": "pass-down"}, "unclaimedPrizes has no effect without claimWithinMinutes"),
    ],
)
def test_a_claim_setting_that_does_nothing_draws_a_warning(api, settings, warning):
    assert warning in api.post("/v1/leaderboards", definition(**paying(10), **settings)).text
