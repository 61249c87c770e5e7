"""Mending an archived period."""

from functools import partial

import pytest

from app.actions.payouts import payment
from app.results.archive import ArchiveRow
from tests.support.api import paying, prize, run_jobs
from tests.support.racing import at_once

EVERYONE = ("ann", "bob", "cy")


@pytest.fixture
def board(api):
    """Ann, Bob and Cy in that order, with prizes of 100 and 50; not yet ended."""
    board = api.board(**paying(100, 50))
    api.events(*({"user": user, "value": 30 - 10 * place, "id": user} for place, user in enumerate(EVERYONE)))
    return board


def reclaim(board, user):
    return board.api.post(f"/v1/payouts/{board.payouts()[user]['_id']}/reclaim", {"reason": "Cheated"})


def test_a_disqualification_tops_up_the_others_and_takes_nothing_back_by_itself(api, board):
    board.finish()

    answer = board.correct(disqualify=["ann"], reason="Two accounts")
    run_jobs()

    changes = [
        (
            each["user"]["username"],
            each["previousRank"],
            each["rank"],
            each["prize"] and each["prize"]["coins"],
        )
        for each in answer.data["changes"]
    ]
    assert (answer.status, answer.data["revision"]) == (201, 2)
    assert sorted(changes) == [("ann", 1, None, None), ("bob", 2, 1, 100), ("cy", 3, 2, 50)]
    assert board.states() == {"bob": "paid", "cy": "paid", "ann": "overpaid"}
    assert api.coins(*EVERYONE) == [100, 100, 50]
    assert board.table() == board.table("all-time") == [(1, "bob", 20), (2, "cy", 10)]
    assert board.table("all-time", "revision=1")[0] == (1, "ann", 30)
    (entry,) = api.get("/v1/audit?action=periods.correct").data
    second = board.get("/periods/all-time/revisions").data[1]
    assert (
        (second["by"], second["reason"])
        == (entry["actor"], entry["details"]["reason"])
        == (entry["actor"], "Two accounts")
    )
    assert api.problems() == []


def test_a_dry_run_shows_the_same_changes_and_keeps_nothing(api, board):
    board.finish()

    preview = board.correct(disqualify=["ann"], dryRun=True)
    run_jobs()

    assert preview.status == 200
    assert (ArchiveRow.how_many(), api.coins(*EVERYONE)) == (3, [100, 50, 0])
    assert board.get("/periods/all-time/standings?revision=2").refusal == (404, "REVISION_NOT_FOUND")
    assert board.correct(disqualify=["ann"], basedOnRevision=1).data["changes"] == preview.data["changes"]
    assert board.correct(disqualify=["bob"], basedOnRevision=1).refusal == (409, "REVISION_CONFLICT")


def test_an_overpayment_is_reclaimed_once_even_into_a_negative_balance(api, board):
    board.finish()
    api.events({"user": "ann", "metric": "Coins", "value": 70, "action": "subtract"})
    board.correct(disqualify=["ann"])

    answers = at_once(*[partial(reclaim, board, "ann")] * 3)

    assert sorted(answer.status for answer in answers) == [200, 409, 409]
    assert reclaim(board, "bob").refusal == (409, "PAYOUT_NOT_OVERPAID")
    assert (api.coins("ann"), board.states()["ann"]) == ([-70], "cancelled")
    board.correct(reinstate=["ann"])
    run_jobs()
    assert (api.coins("ann"), board.states()["ann"]) == ([30], "paid")


def test_a_member_reinstated_before_any_reclaim_is_not_paid_again(api, board):
    board.finish()
    board.correct(disqualify=["ann"])
    run_jobs()

    board.correct(reinstate=["ann"])
    run_jobs()

    assert board.states() == {"ann": "paid", "bob": "overpaid", "cy": "overpaid"}
    assert api.coins(*EVERYONE) == [100, 100, 50]


def test_an_archive_takes_in_voids_at_any_correction_and_late_events_on_request(api, board):
    board.finish()
    api.post(f"/v1/events/{api.get('/v1/events?id=ann').data[0]['_id']}/void", {"reason": "Wash trade"})
    late = partial(api.score, at="2026-10-01T11:00:00Z", cy=15)
    late()
    assert board.table()[0] == (1, "ann", 30)

    board.correct()
    assert board.table() == [(1, "bob", 20), (2, "cy", 10)]
    board.correct(includeLate=True)
    late()
    board.correct()
    assert board.table() == [(1, "cy", 25), (2, "bob", 20)]
    assert api.problems() == []


def test_a_mistyped_prize_is_mended_in_each_currency_and_stays_mended(api, board):
    board.finish()

    board.correct(prizes=[prize(1, 10, 100), prize(2, 500)])
    board.correct()
    run_jobs()

    assert board.payouts()["ann"]["credited"] == {"coins": 100, "xp": 100}
    assert reclaim(board, "ann").data["credited"] == {"coins": 10, "xp": 100}
    assert (board.states(), api.coins("ann", "bob")) == ({"ann": "paid", "bob": "paid"}, [10, 500])
    assert board.get().data["prizes"] == board.created["prizes"]


def test_reinstating_overrides_a_suspension_that_lifting_it_later_does_not(api, board):
    api.patch("/v1/users/ann", {"status": "suspended"})
    board.finish()
    api.patch("/v1/users/ann", {"status": "active"})
    api.patch("/v1/users/bob", {"status": "suspended"})

    assert board.correct().data["changes"] == []
    board.correct(reinstate=["ann"])
    assert [name for _, name, _ in board.table()] == list(EVERYONE)


def test_a_top_up_needs_its_own_approval_and_claim(api, board):
    asks = [{"name": "address", "isRequired": True}]
    board.edit(requirePrizeApproval=True)
    board.finish()
    board.post("/periods/all-time/approve")
    run_jobs()

    board.correct(prizes=[prize(1, 100), prize(2, 80), prize(3, 5, customFields=asks)])
    run_jobs()

    assert board.states() == {"ann": "paid", "bob": "held", "cy": "held"}
    assert board.post("/periods/all-time/approve", {"revision": 1}).refusal == (409, "REVISION_CONFLICT")
    board.post("/periods/all-time/approve", {"revision": 2})
    run_jobs()
    assert (board.states()["cy"], api.coins(*EVERYONE)) == ("awaiting-claim", [100, 80, 0])


def test_a_cancelled_payout_comes_back_only_with_another_prize_and_then_held(api, board):
    board.edit(isEnabled=False)
    board.finish()
    board.post("/periods/all-time/cancel", {"reason": "Under review"})
    board.post("/periods/all-time/approve")

    board.correct(prizes=[prize(1, 100), prize(2, 60)])
    run_jobs()

    assert board.states() == {"ann": "cancelled", "bob": "held"}


def test_a_refused_correction_makes_no_revision(api, board):
    assert board.correct().refusal == (409, "PERIOD_NOT_ARCHIVED")
    board.finish()

    for wrong in (
        {"reason": " "},
        {"disqualify": ["nobody"]},
        {"disqualify": ["ann"], "reinstate": ["ANN"]},
        {"prizes": [prize(1, 5), prize(1, 5)]},
        {"includeLate": "yes"},
    ):
        answer = board.correct(**wrong)
        assert (answer.status, answer.detail.startswith(next(iter(wrong)))) == (400, True), answer.detail
    assert board.get("/periods/all-time").data["revision"] == 1


def test_corrections_at_the_same_moment_lose_nothing_and_pay_nobody_twice(api, board):
    board.finish()
    wishes = [["ann"], ["ann"], ["cy"], ["cy"]]

    *answers, _ = at_once(*(partial(board.correct, disqualify=users) for users in wishes), run_jobs)
    run_jobs()

    accepted = [users[0] for users, answer in zip(wishes, answers, strict=True) if answer.status == 201]
    assert {answer.refusal for answer in answers} <= {(201, None), (409, "REVISION_CONFLICT")}
    assert board.get("/periods/all-time").data["revision"] == 1 + len(accepted) > 1
    assert {name for _, name, _ in board.table()} == {*EVERYONE} - {*accepted}
    assert api.coins("ann", "bob") == [100, 100 if "ann" in accepted else 50]
    assert api.problems() == []


def test_a_correction_between_two_credits_stops_the_old_revision_paying(api, board, monkeypatch):
    monkeypatch.setattr(payment, "BATCH", 1)
    in_lane, corrections = payment.in_lane, []

    def correct_after_the_first_credit(*arguments, **options):
        paid = in_lane(*arguments, **options)
        if not corrections:
            unpaid = next(user for user, state in board.states().items() if state == "pending")
            corrections.append(unpaid)
            board.correct(disqualify=[unpaid])
        return paid

    monkeypatch.setattr(payment, "in_lane", correct_after_the_first_credit)

    board.finish()

    (disqualified,) = corrections
    assert api.coins(*EVERYONE) == {"ann": [0, 100, 50], "bob": [100, 0, 50]}[disqualified]
    assert api.problems() == []


def test_a_correction_refuses_a_prize_from_a_pool_that_does_not_exist(api):
    board = api.board()
    board.finish()

    assert "prizes[0].voucherPool is none" in board.correct(prizes=[prize(1, 0, voucherPool="none")]).detail
