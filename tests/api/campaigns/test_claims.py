"""Deadlines for claims, and winners who may be one person."""

from tests.support.api import paying, prize, run_jobs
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
