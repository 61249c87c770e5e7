"""A winner loses a prize only by their own silence."""

import pytest

from app.storage.downtime import note_uptime
from tests.support.api import paying, prize, run_jobs
from tests.support.prizes import IBAN, act, awarding

both_ways = pytest.mark.parametrize("unclaimed", ["lapse", "pass-down"])
STICKER = ("threshold", {"prizeName": "Sticker", "item": "Sticker", "customFields": IBAN})


def finished(api, unclaimed, prizes=None):
    prizes = prizes or paying(prize(1, 100, customFields=IBAN))
    board = api.board(**prizes, claimWithinMinutes=60, unclaimedPrizes=unclaimed)
    api.score(ann=30, bob=20)
    board.finish()
    return board


def wait(time, minutes):
    time.advance(minutes=minutes)
    run_jobs()


@both_ways
def test_what_needs_no_claim_is_paid_at_once_and_stays(api, time, unclaimed):
    board = finished(api, unclaimed, awarding(STICKER, places=[5000]))
    assert (api.coins("ann"), board.states()["ann"]) == ([5000], "awaiting-claim")

    wait(time, 61)

    payout = board.payouts()["ann"]
    assert (payout["state"], payout["coins"], payout["items"], payout["lapsed"]) == (
        "paid",
        5000,
        [],
        ["Sticker"],
    )
    assert (api.coins("ann", "bob"), api.problems()) == ([5000, 0], [])


@both_ways
def test_time_does_not_run_while_laurel_is_down(api, time, unclaimed):
    note_uptime()
    board = finished(api, unclaimed)

    wait(time, 600)
    assert board.states() == {"ann": "awaiting-claim"}
    note_uptime()

    assert act(board, "ann", "claim", fields={"IBAN": "GB01"}).status == 200


@both_ways
@pytest.mark.parametrize("closed", ["disabled", "suspended"])
def test_time_stops_while_a_winner_cannot_claim_and_then_runs_on(api, time, unclaimed, closed):
    board = finished(api, unclaimed)

    def set_open(is_open):
        if closed == "disabled":
            board.edit(isEnabled=is_open)
        else:
            api.patch("/v1/users/ann", {"status": "active" if is_open else "suspended"})

    wait(time, 20)
    set_open(False)
    wait(time, 600)
    set_open(True)
    wait(time, 39)
    assert board.states() == {"ann": "awaiting-claim"}

    wait(time, 62)

    assert (board.states()["ann"], api.problems()) == ("cancelled", [])


@both_ways
def test_a_deleted_campaign_has_no_deadline(api, time, unclaimed):
    board = finished(api, unclaimed)
    api.delete(board.path)

    wait(time, 61)

    assert (board.states(), board.payouts()["ann"]["claimBy"]) == ({"ann": "awaiting-claim"}, None)


@both_ways
def test_staff_reopen_a_claim_by_reinstating_its_winner(api, time, unclaimed):
    board = finished(api, unclaimed)
    wait(time, 61)

    assert board.correct(reinstate=["ann"], dryRun=True).data["payouts"]["awaiting-claim"] == 1
    board.correct(reinstate=["ann"])
    wait(time, 59)
    act(board, "ann", "claim", fields={"IBAN": "GB01"})
    run_jobs()

    assert (api.coins("ann", "bob"), api.problems()) == ([100, 0], [])


def test_a_lapsed_prize_is_held_when_a_correction_no_longer_asks_for_a_claim(api, time):
    board = finished(api, "lapse")
    wait(time, 61)

    board.correct(prizes=[prize(1, 100)])
    run_jobs()

    assert (board.payouts()["ann"]["holdReasons"], api.coins("ann")) == (["cancelled-before"], [0])


def test_a_prize_that_passes_down_to_one_who_was_already_waiting_has_a_deadline_of_its_own(api, time):
    board = api.board(
        **paying(prize(1, 100, customFields=IBAN), prize(2, 50, customFields=IBAN)),
        claimWithinMinutes=60,
        unclaimedPrizes="pass-down",
        requirePrizeApproval=True,
    )
    api.score(ann=30, bob=20)
    board.finish()
    board.post("/periods/all-time/approve", {"users": ["ann"]})
    wait(time, 30)
    board.post("/periods/all-time/approve")
    wait(time, 31)
    board.post("/periods/all-time/approve")

    wait(time, 59)

    assert (board.states()["bob"], board.payouts()["bob"]["coins"]) == ("awaiting-claim", 100)
