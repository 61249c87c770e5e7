"""Only an approval releases anything to a member who is suspended."""

from collections import Counter

import pytest

from tests.api.campaigns.test_fixed_draws import made
from tests.api.campaigns.test_limits import PASSING_DOWN, approve, as_of, finished, holds, miss_deadline
from tests.api.campaigns.test_outdated_periods import void
from tests.api.campaigns.test_passing_down import to_send
from tests.support.api import paying, prize, run_jobs
from tests.support.contests import enter
from tests.support.prizes import IBAN, act, awarding, cash_prize, usd

THREE = {"ann": 9, "bob": 5, "cy": 1}


def suspend(api, name):
    assert api.patch(f"/v1/users/{name}", {"status": "suspended"}).status == 200


def correct_as_previewed(board, **correction):
    preview = board.correct(**correction, dryRun=True).data
    board.correct(**correction)
    foretold = {each["user"]["username"]: each["payoutState"] for each in preview["changes"]}
    foretold = {name: state for name, state in foretold.items() if state}
    assert foretold.items() <= board.states().items()
    assert preview["payouts"] == Counter(foretold.values())
    run_jobs()


def test_moving_up_waits_for_an_approval_even_once_the_suspension_is_lifted(api):
    board = finished(api, THREE, **paying(100, 50))
    suspend(api, "bob")

    correct_as_previewed(board, disqualify=["ann"])

    assert (holds(board), api.coins("bob", "cy")) == ({"bob": "suspended"}, [50, 50])
    api.patch("/v1/users/bob", {"status": "active"})
    board.correct()
    assert holds(board) == {"bob": "suspended"}
    approve(board, asOf=as_of(board))
    assert (api.coins("bob"), api.problems()) == ([100], [])


@pytest.mark.parametrize("seen", [lambda board: {"asOf": as_of(board)}, lambda _: {"users": ["bob"]}])
def test_an_approval_must_have_listed_or_named_them(api, seen):
    board = finished(api, THREE, **paying(100))
    suspend(api, "bob")
    board.correct(disqualify=["ann"])

    assert approve(board).data == {"approved": 0, "unseen": 1}
    approve(board, **seen(board))
    board.correct()

    assert (holds(board), api.coins("bob")) == ({}, [100])


def test_an_approval_does_not_cover_the_next_gain(api):
    board = finished(api, THREE, **paying(100, 50))
    suspend(api, "cy")
    board.correct(disqualify=["ann"])
    approve(board, users=["cy"])

    correct_as_previewed(board, disqualify=["bob"])

    assert (holds(board), api.coins("cy")) == ({"cy": "suspended"}, [50])


def test_what_was_released_before_the_suspension_stays_so(api):
    board = finished(api, THREE, **paying(100, cash_prize((2, 3), 50)))
    suspend(api, "cy")

    board.correct(disqualify=["ann"])

    assert (holds(board), to_send(api)) == ({}, {"cy": [usd(50)]})


def test_a_prize_that_passes_down_is_held(api, time):
    board = finished(api, THREE, **paying(prize(1, 100, customFields=IBAN)), **PASSING_DOWN)
    suspend(api, "bob")

    miss_deadline(time, 2)
    act(board, "bob", "claim", fields={"IBAN": "GB02"})
    run_jobs()

    assert (holds(board), api.coins("bob", "cy")) == ({"bob": "suspended"}, [0, 0])


def test_one_member_of_a_team_is_held_and_the_others_are_paid(api):
    board = api.board(teams={"prizes": [prize(1, 100)]}, enablePrizePool=True)
    enter(board, "ann", team="Red")
    enter(board, "bob", "cy", team="Blue")
    api.score(**THREE)
    board.finish()
    suspend(api, "bob")

    correct_as_previewed(board, disqualify=["ann"])

    assert (holds(board), api.coins("bob", "cy")) == ({"bob": "suspended"}, [0, 100])


@pytest.mark.parametrize(("policy", "coins"), [("split", [25, 75]), ("duplicate", [50, 100])])
def test_one_member_of_a_tie_is_held(api, policy, coins):
    board = finished(api, THREE | {"cy": 5}, **paying(100, 50), tiePolicy=policy)
    suspend(api, "bob")

    correct_as_previewed(board, disqualify=["ann"])

    assert (holds(board), api.coins("bob", "cy")) == ({"bob": "suspended"}, coins)


def test_whoever_is_drawn_in_place_of_a_cheat_is_held(api):
    board, (first, second, *_) = made(api)
    suspend(api, second)

    correct_as_previewed(board, disqualify=[first])

    assert (holds(board), api.coins(second)) == ({second: "suspended"}, [0])


def test_a_larger_share_is_held(api):
    board = finished(api, {"ann": 5, "bob": 5}, **awarding(("share", {"weight": "score", "coins": 100})))
    suspend(api, "bob")

    correct_as_previewed(board, disqualify=["ann"])

    assert (holds(board), api.coins("bob")) == ({"bob": "suspended"}, [50])


def test_reinstating_a_member_who_is_still_suspended_holds_their_prize(api):
    board = api.board(**paying(100))
    api.score(**THREE)
    suspend(api, "ann")
    board.finish()
    assert board.states() == {"bob": "paid"}

    correct_as_previewed(board, reinstate=["ann"])

    assert (holds(board), api.coins("ann")) == ({"ann": "suspended"}, [0])


def test_a_prize_that_no_longer_needs_a_claim_is_held(api):
    board = finished(api, THREE, **paying(prize(1, 100, customFields=IBAN)))
    suspend(api, "ann")

    board.correct(prizes=[prize(1, 100)])
    run_jobs()

    assert (holds(board), api.coins("ann")) == ({"ann": "suspended"}, [0])


def test_room_in_the_budget_does_not_release_them(api):
    board = finished(api, THREE, **paying(100), budget={"coins": 100})
    board.correct(disqualify=["ann"])
    assert holds(board) == {"bob": "over-budget"}
    suspend(api, "bob")

    act(board, "ann", "reclaim")
    run_jobs()

    assert (holds(board), api.coins("bob"), api.problems()) == ({"bob": "suspended"}, [0], [])


def test_accepting_an_outdated_result_does_not_release_them(api):
    board = api.board(**paying(cash_prize(1, 50)))
    api.events({"user": "ann", "value": 9}, {"user": "bob", "value": 5, "id": "b"})
    board.finish()
    void(api, "b")
    suspend(api, "ann")

    board.post("/periods/all-time/accept", {"reason": "Too small to matter"})

    assert (holds(board), to_send(api)) == ({"ann": "suspended"}, {})


def test_an_undone_delivery_is_not_sent_to_them_again_unasked(api):
    board = finished(api, THREE, **paying(cash_prize(1, 50)))
    (delivery,) = act(board, "ann", "deliver").data["deliveries"]
    suspend(api, "ann")

    act(board, "ann", "undeliver", delivery=delivery["step"], reason="The bank returned it")

    assert (holds(board), to_send(api)) == ({"ann": "suspended"}, {})


@pytest.mark.parametrize("seen", [lambda board: {"asOf": as_of(board)}, lambda _: {"users": ["bob"]}])
@pytest.mark.parametrize("disqualified", [[], ["ann"]], ids=["as closed", "moved up"])
def test_approving_everyone_unseen_leaves_them_whatever_holds_their_prize(api, seen, disqualified):
    board = finished(api, THREE, **paying(100, 50), requirePrizeApproval=True)
    suspend(api, "bob")
    if disqualified:
        board.correct(disqualify=disqualified)

    assert approve(board).data == {"approved": 1, "unseen": 1}
    board.correct()
    run_jobs()
    assert (list(holds(board)), api.coins("bob")) == (["bob"], [0])

    approve(board, **seen(board))
    assert (holds(board), api.coins("bob"), api.problems()) == ({}, [100 if disqualified else 50], [])
