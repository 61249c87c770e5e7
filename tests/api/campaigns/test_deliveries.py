"""The record of what was sent follows what really happened."""

import csv
import io

import pytest

from app.actions.payouts.claims import claim_payout
from app.journal.audit import Actor
from app.queries import exports
from tests.api.campaigns.test_limits import approve, finished, holds, miss_deadline
from tests.api.campaigns.test_passing_down import CLAIM, tied_for_cash, to_send
from tests.support.api import paying, prize, run_jobs
from tests.support.prizes import IBAN, act, cash_prize, usd


def won(api, **settings):
    return finished(api, {"ann": 9, "bob": 5}, **paying(cash_prize(1, 200)), **settings)


def step_of(board, name="ann"):
    return board.payouts()[name]["step"]


def undo(board, payout):
    body = {"delivery": payout["deliveries"][-1]["step"], "reason": "It bounced"}
    return act(board, payout["user"]["username"], "undeliver", **body)


def rows_of(reply):
    return list(csv.DictReader(io.StringIO(reply.text.removeprefix("\ufeff"))))


def test_both_files_say_what_is_left_to_send(api):
    board = won(api)
    act(board, "ann", "deliver")
    api.patch("/v1/users/ann", {"email": "ann@example.com"})
    board.correct(prizes=[cash_prize(1, 250, customFields=IBAN)])
    assert rows_of(api.get("/v1/payouts/to-send.csv")) == []
    payout = act(board, "ann", "claim", **CLAIM).data

    (row,) = rows_of(api.get("/v1/payouts/to-send.csv"))

    assert [row[each] for each in ("payoutId", "step", "amount", "currency", "email", "claim: IBAN")] == [
        *(payout["_id"], str(payout["step"]), "50.00", "USD", "ann@example.com", "GB01")
    ]
    assert rows_of(board.get("/periods/all-time/payouts.csv"))[0]["toSend"] == "50.00 USD"
    assert rows_of(api.with_key("payouts").get("/v1/payouts/to-send.csv"))[0]["email"] == ""


def test_a_keys_download_is_noted_once_however_often_it_asks(api):
    board = won(api)
    payout = board.payouts()["ann"]

    first, second, third = (rows_of(api.get("/v1/payouts/to-send.csv"))[0] for _ in range(3))

    assert (first["downloadedBefore"], second["downloadedBefore"][:4]) == ("", "key:")
    assert (third, board.payouts()["ann"]) == (second, payout)


def test_no_file_holds_a_row_that_is_not_noted_as_downloaded(api, monkeypatch):
    board = api.board(**paying(cash_prize(1, 50, customFields=IBAN)))
    api.score(ann=9)
    board.finish()
    reference, unsent = board.payouts()["ann"]["_id"], exports.unsent_prizes

    def after_a_claim(community):
        claim_payout(Actor.operator(community), reference, CLAIM["fields"])
        return unsent(community)

    monkeypatch.setattr(exports, "unsent_prizes", after_a_claim)

    assert [len(rows_of(api.get("/v1/payouts/to-send.csv"))) for _ in range(2)] == [0, 1]


@pytest.mark.parametrize(
    ("correction", "state", "left"),
    [
        ({"prizes": [cash_prize(1, 250)]}, "awaiting-delivery", {"ann": [usd(50)]}),
        ({"prizes": [cash_prize(1, 150)]}, "overpaid", {}),
        ({"prizes": [prize(1, 0, item="Mug")]}, "held", {}),
        ({"disqualify": ["ann"]}, "overpaid", {"bob": [usd(200)]}),
    ],
)
def test_a_transfer_that_a_correction_overtook_is_recorded_once(api, correction, state, left):
    board = won(api)
    seen = step_of(board)
    board.correct(**correction)

    for _ in range(2):
        payout = act(board, "ann", "deliver", step=seen).data

        assert (payout["state"], payout["credited"]["cash"]) == (state, [usd(200)])
        assert (to_send(api), api.problems()) == (left, [])
    assert act(board, "ann", "deliver", step=seen, reference="Another").refusal == (409, "ALREADY_DELIVERED")


def test_recording_an_overtaken_transfer_approves_nothing(api):
    board = won(api, requirePrizeApproval=True)
    held = step_of(board)
    approve(board)
    seen = step_of(board)
    board.correct(prizes=[cash_prize(1, 900)])

    assert act(board, "ann", "deliver", step=held).status == 409
    assert act(board, "ann", "deliver", step=seen).data["state"] == "held"
    assert api.problems() == []


@pytest.mark.parametrize("is_heir_paid", [False, True])
def test_an_overtaken_transfer_counts_against_the_budget(api, is_heir_paid):
    board = won(api, budget={"cash": [usd(200)]})
    seen = step_of(board)
    board.correct(disqualify=["ann"])
    if is_heir_paid:
        act(board, "bob", "deliver")

    payout = act(board, "ann", "deliver", step=seen).data

    assert (holds(board), api.problems()) == ({} if is_heir_paid else {"bob": "over-budget"}, [])
    undo(board, payout)
    assert (to_send(api), api.problems()) == ({} if is_heir_paid else {"bob": [usd(200)]}, [])


def test_an_earlier_prize_that_was_sent_as_its_hold_lifted_holds_the_new_one(api, time):
    board = tied_for_cash(api)
    miss_deadline(time)
    seen = step_of(board, "cy")
    approve(board, users=["cy"])
    act(board, "cy", "claim", **CLAIM)

    payout = act(board, "cy", "deliver", step=seen).data

    assert (payout["credited"]["cash"], payout["holdReason"]) == ([usd(300)], "replaces-item")
    assert api.problems() == []


def test_an_undone_delivery_is_owed_again_and_no_retry_changes_that(api):
    board = won(api)
    seen = step_of(board)
    first = act(board, "ann", "deliver", reference="TR-1", step=seen).data

    assert undo(board, first).data["deliveries"] == []

    assert [
        act(board, "ann", "deliver", reference="TR-1", **more).status for more in ({}, {"step": seen})
    ] == [409] * 2
    assert (to_send(api), api.problems()) == ({"ann": [usd(200)]}, [])
    act(board, "ann", "deliver", reference="TR-1", step=step_of(board))
    assert (undo(board, first).data["state"], api.problems()) == ("paid", [])


@pytest.mark.parametrize("change", ["void", "correct"])
def test_undoing_releases_nothing_that_would_have_been_held(api, change):
    board = won(api)
    payout = act(board, "ann", "deliver").data
    if change == "void":
        api.post(f"/v1/events/{api.get('/v1/events?user=ann').data[0]['_id']}/void", {"reason": "A slip"})
    else:
        board.correct(prizes=[cash_prize(1, 150)])
    run_jobs()

    assert (undo(board, payout).data["state"], api.problems()) == ("held", [])


def test_what_was_reclaimed_cannot_be_undone_too(api):
    board = won(api)
    payout = act(board, "ann", "deliver").data
    board.correct(prizes=[cash_prize(1, 150)])
    act(board, "ann", "reclaim")

    assert undo(board, payout).refusal == (409, "DELIVERY_RECLAIMED")


def test_a_delivery_is_given_its_reference_later(api):
    board = won(api)
    step = act(board, "ann", "deliver").data["step"]

    first, again = (act(board, "ann", "reference", delivery=step, reference="TR-9").data for _ in range(2))

    assert ([each["reference"] for each in first["deliveries"]], again) == (["TR-9"], first)
    assert act(board, "ann", "reference", delivery=1, reference="TR-9").status == 404
    assert api.problems() == []
