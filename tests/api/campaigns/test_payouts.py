"""Paying prizes: holding, approving, cancelling and claiming."""

from decimal import Decimal
from functools import partial

from app.actions.payouts import decisions
from tests.support.api import DAILY, paying, prize, run_jobs
from tests.support.racing import at_once

ASKS = [{"name": "address", "type": "text", "isRequired": True}, {"name": "note"}]


def test_single_and_range_rows_credit_coins_and_xp(api):
    board = api.board(
        **paying(prize(1, Decimal("0.5"), 20), prize((2, 3), 10), prize(5, 0, prizeName="A mug"))
    )
    unpaid = api.board(prizes=[prize(1, 999)])
    api.score(ann=6, bob=5, cy=4, di=3, ed=2, fay=1)

    unpaid.post("/end")
    board.finish()

    payouts = board.payouts()
    assert [(name, each["rank"], each["state"]) for name, each in payouts.items()] == [
        ("ann", 1, "paid"),
        ("bob", 2, "paid"),
        ("cy", 3, "paid"),
        ("ed", 5, "paid"),
    ]
    assert payouts["ann"]["credited"] == {"coins": Decimal("0.5"), "xp": 20}
    assert payouts["ed"]["prizeName"] == "A mug"
    assert api.get(f"/v1/payouts/{payouts['ann']['_id']}").data == payouts["ann"]
    assert api.coins("ann", "bob", "cy", "di", "ed") == [Decimal("0.5"), 10, 10, 0, 0]
    assert unpaid.payouts() == {}


def test_held_payouts_wait_for_approval_and_are_released_once(api, monkeypatch):
    monkeypatch.setattr(decisions, "BATCH", 2)
    board = api.board(**paying(prize((1, 5), 10)), requirePrizeApproval=True)
    api.score(a=5, b=4, c=3, d=2, e=1)
    approve = partial(board.post, "/periods/all-time/approve")
    assert approve().refusal == (409, "PERIOD_NOT_ARCHIVED")
    board.finish()
    assert (set(board.states().values()), api.coins("a")) == ({"held"}, [0])

    *answers, _ = at_once(approve, approve, run_jobs)
    run_jobs()

    assert sum(answer.data["approved"] for answer in answers) == 5
    assert approve().data == {"approved": 0}
    assert api.coins(*"abcde") == [10] * 5
    assert [each["what"] for each in board.payouts()["a"]["history"]] == ["awarded", "approved", "paid"]


def test_periods_that_ended_before_the_leaderboard_was_made_or_while_it_was_disabled_are_held(api, time):
    api.score(at="2026-09-30T12:00:00Z", ann=1)
    board = api.board(**DAILY, **paying(100), startDate="2026-09-30")
    for day, is_enabled in ((1, True), (2, False), (3, True)):
        time.set(f"2026-10-0{day}T12:00:00Z")
        board.edit(isEnabled=is_enabled)
        api.score(ann=1)
    time.set("2026-10-04T12:00:00Z")

    run_jobs()

    states = [board.states(label)["ann"] for label, _ in board.periods()[:-1]]
    assert states == ["held", "paid", "held", "paid"]


def test_cancelling_stops_unpaid_payouts_and_leaves_paid_ones(api):
    board = api.board(**paying(100, prize((2, 3), 10, customFields=ASKS)))
    api.score(ann=3, bob=2, cy=1)
    board.finish()
    cancel = partial(board.post, "/periods/all-time/cancel")

    assert cancel({}).refusal == (400, "VALIDATION_FAILED")
    assert cancel({"reason": "Shared account", "users": ["cy"]}).data == {"cancelled": 1}
    assert board.states() == {"ann": "paid", "bob": "awaiting-claim", "cy": "cancelled"}
    assert cancel({"reason": "Never claimed"}).data == {"cancelled": 1}
    board.post("/periods/all-time/approve")
    claim = api.post(
        f"/v1/payouts/{board.payouts()['bob']['_id']}/claim", {"fields": {"address": "1 High St"}}
    )
    run_jobs()

    assert claim.refusal == (409, "PAYOUT_NOT_CLAIMABLE")
    assert api.coins("ann", "bob", "cy") == [100, 0, 0]
    assert len(board.get("/periods/all-time/payouts?state=cancelled").data) == 2
    assert api.get("/v1/audit?action=payouts.cancel").data[0]["details"]["reason"] == "Never claimed"


def test_a_required_field_holds_back_the_prize_until_the_winner_claims_it(api):
    board = api.board(**paying(prize(1, 100, customFields=ASKS), prize(2, 5, customFields=ASKS[1:])))
    api.score(ann=2, bob=1)
    board.finish()
    path = f"/v1/payouts/{board.payouts()['ann']['_id']}/claim"
    claim, address = partial(api.as_member("ann").post, path), {"fields": {"address": "1 High St"}}

    assert api.as_member("bob").post(path, address).refusal == (404, "PAYOUT_NOT_FOUND")
    for fields in ({}, {"note": "Hi"}, {"address": " "}, {"address": "x", "iban": "y"}, {"address": []}, []):
        answer = claim({"fields": fields})
        assert (answer.refusal, answer.detail[:6]) == ((400, "VALIDATION_FAILED"), "fields")
    run_jobs()
    assert (board.states(), api.coins("ann")) == ({"ann": "awaiting-claim", "bob": "paid"}, [0])

    answers = at_once(partial(claim, address), partial(api.post, path, address), run_jobs)
    run_jobs()

    assert [answer.status for answer in answers[:2]] == [200, 200]
    assert api.coins("ann") == [100]
    assert [each["value"] for each in board.payouts()["ann"]["claimFields"]] == ["1 High St", None]
    assert claim({"fields": {"address": "Elsewhere"}}).refusal == (409, "PAYOUT_ALREADY_CLAIMED")


def test_a_claim_does_not_get_round_approval(api):
    board = api.board(**paying(prize(1, 100, customFields=ASKS)), requirePrizeApproval=True)
    api.score(ann=1)
    board.finish()

    api.post(f"/v1/payouts/{board.payouts()['ann']['_id']}/claim", {"fields": {"address": 12}})
    run_jobs()
    assert board.states() == {"ann": "held"}
    board.post("/periods/all-time/approve")
    run_jobs()
    assert api.coins("ann") == [100]


def test_an_erased_winner_is_not_paid(api):
    board = api.board(**paying(100), requirePrizeApproval=True)
    api.score(ann=1)
    board.finish()

    api.delete("/v1/users/ann")
    board.post("/periods/all-time/approve")
    run_jobs()

    assert board.states() == {"Deleted member": "cancelled"}
    assert api.get("/v1/wallet-entries").data == []


def test_a_payouts_history_never_runs_backwards_though_clocks_differ(api, time):
    board = api.board(**paying(100), requirePrizeApproval=True)
    api.score(ann=1)
    board.finish()

    time.advance(seconds=-30)
    assert board.post("/periods/all-time/approve").status == 200
    run_jobs()

    times = [line["at"] for line in board.payouts()["ann"]["history"]]
    assert (len(times), times) == (3, sorted(times))
