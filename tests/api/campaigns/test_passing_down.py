"""Nobody is cut off from a prize by another member's silence or erasure."""

import pytest

from tests.api.campaigns.test_limits import PASSING_DOWN, PHONE, approve, finished, holds, miss_deadline
from tests.support.api import paying, prize, run_jobs
from tests.support.contests import enter
from tests.support.prizes import IBAN, act, awarding, cash_prize, fill, usd

TIED = {"ann": 9, "bob": 5, "cy": 5, "dee": 5}
CLAIM = {"fields": {"IBAN": "GB01"}}


def tied_for_cash(api, **settings):
    prizes = paying(PHONE, cash_prize(2, 300))
    return finished(api, TIED, **prizes, tiePolicy="duplicate", **PASSING_DOWN, **settings)


def to_send(api):
    payouts = api.get("/v1/payouts?state=awaiting-delivery").data
    return {each["user"]["username"]: each["toDeliver"].get("cash") for each in payouts}


def cancel(board, *users):
    board.post("/periods/all-time/cancel", {"reason": "One phone"} | ({"users": users} if users else {}))
    run_jobs()


def test_a_limit_holds_only_the_new_prize_and_the_old_one_is_sent(api, time):
    board = tied_for_cash(api)
    miss_deadline(time)
    assert holds(board) == {"cy": "over-prizes", "dee": "over-prizes"}
    assert to_send(api) == {"cy": [usd(300)], "dee": [usd(300)]}
    assert len(api.get("/v1/payouts?state=held").data) == 2

    assert act(board, "cy", "deliver", revision=1).data["state"] == "held"
    cancel(board, "cy", "dee")
    board.correct()
    assert (holds(board), to_send(api)) == ({}, {"dee": [usd(300)]})
    act(board, "dee", "deliver")
    miss_deadline(time)

    payouts = board.payouts()
    assert [(payouts[name]["state"], payouts[name]["credited"]["cash"]) for name in ("cy", "dee")] == [
        ("paid", [usd(300)])
    ] * 2
    assert (to_send(api), api.problems()) == ({"bob": [usd(300)]}, [])


@pytest.mark.parametrize("whose", [{}, {"users": ["cy", "dee"], "includeEarlier": True}])
def test_a_repeated_cancel_spares_the_old_prize_which_goes_only_when_that_is_asked_for(api, time, whose):
    board = tied_for_cash(api)
    miss_deadline(time)
    for _ in range(2):
        cancel(board, "cy", "dee")
        assert to_send(api) == {"cy": [usd(300)], "dee": [usd(300)]}

    board.post("/periods/all-time/cancel", {"reason": "Cheated"} | whose)

    assert (board.states()["cy"], to_send(api), api.problems()) == ("cancelled", {}, [])


@pytest.mark.parametrize("was_approved", [True, False])
def test_the_old_prize_goes_out_while_the_new_awaits_approval_only_if_it_was_approved(
    api, time, was_approved
):
    board = tied_for_cash(api, requirePrizeApproval=True)
    approve(board, users=["ann", "bob", "cy"] if was_approved else ["ann"])
    miss_deadline(time)
    assert act(board, "cy", "deliver").status == (200 if was_approved else 409)

    cancel(board, "bob")

    assert board.states()["bob"] == ("awaiting-delivery" if was_approved else "held")
    approve(board, users=["bob"])
    assert act(board, "bob", "deliver").data["credited"]["cash"] == [usd(300)]
    assert api.problems() == []


def test_old_coins_that_were_yet_to_be_credited_are_credited_while_the_new_prize_is_held(api, time):
    fill(api, "A")
    prizes = paying(PHONE, prize(2, 50, voucherPool="Shop"))
    board = finished(api, TIED, **prizes, tiePolicy="duplicate", **PASSING_DOWN)
    assert board.states()["dee"] == "pending"
    miss_deadline(time)

    fill(api, *"BCD")
    run_jobs()

    assert (api.coins("cy", "dee"), board.states()["dee"], api.problems()) == ([50, 50], "held", [])


def test_a_hold_of_the_whole_period_holds_the_old_prize_too(api, time):
    board = tied_for_cash(api)
    miss_deadline(time)

    api.post(f"/v1/events/{api.get('/v1/events?user=cy').data[0]['_id']}/void", {"reason": "A slip"})
    run_jobs()

    assert (board.states()["cy"], to_send(api)) == ("held", {})


def test_a_receipt_for_the_old_prize_does_not_pass_for_the_new_one(api, time):
    board = tied_for_cash(api)
    miss_deadline(time)
    assert approve(board, users=["cy"]).data == {"approved": 1}
    act(board, "cy", "claim", **CLAIM)

    assert act(board, "cy", "deliver", revision=2).refusal == (409, "REVISION_CONFLICT")

    assert (act(board, "cy", "deliver").data["credited"]["items"], api.problems()) == (["Phone"], [])


@pytest.mark.parametrize("erased", [["bob"], ["bob", "cy"]])
def test_a_prize_passes_erased_members_by(api, time, erased):
    board = finished(api, **paying(PHONE, 50), **PASSING_DOWN)
    given = board.payouts()["bob"]["_id"]
    for name in erased:
        api.delete(f"/v1/users/{name}")

    miss_deadline(time)

    heir = board.payouts()["dee" if "cy" in erased else "cy"]
    assert (heir["state"], heir["items"]) == ("awaiting-claim", ["Phone"])
    (own,) = (each for each in board.get("/periods/all-time/payouts").data if each["_id"] == given)
    assert (own["state"], own["coins"], own["credited"]["coins"]) == ("paid", 50, 50)
    assert api.problems() == []


def test_a_prize_that_an_erased_member_had_yet_to_claim_passes_on_at_its_deadline(api, time):
    board = finished(api, **paying(PHONE), **PASSING_DOWN)
    time.advance(minutes=30)
    api.delete("/v1/users/ann")

    time.advance(minutes=31)
    run_jobs()

    assert (board.states()["bob"], api.problems()) == ("awaiting-claim", [])
    miss_deadline(time)
    assert board.states()["cy"] == "awaiting-claim"


def test_an_award_passes_an_erased_member_by(api, time):
    first = {"prizeName": "Bike", "item": "Bike", "maxWinners": 1, "customFields": IBAN}
    board = finished(api, **awarding(("threshold", first)), **PASSING_DOWN)
    api.delete("/v1/users/bob")

    miss_deadline(time)

    assert (board.states(), api.problems()) == ({"ann": "cancelled", "cy": "awaiting-claim"}, [])


def test_a_teams_prize_passes_an_erased_member_by(api, time):
    teams = {"prizes": [prize(1, 900, customFields=IBAN)]}
    board = api.board(teams=teams, enablePrizePool=True, **PASSING_DOWN)
    for team, members in (("Red", ("ann",)), ("Blue", ("bob", "cy")), ("Green", ("dee",))):
        enter(board, *members, team=team)
    api.score(ann=90, bob=20, cy=20, dee=1)
    board.finish()
    api.delete("/v1/users/bob")

    miss_deadline(time, 2)

    assert (board.states()["dee"], api.problems()) == ("awaiting-claim", [])
