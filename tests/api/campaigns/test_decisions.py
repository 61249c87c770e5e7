"""A person's decision outlives every correction, and an action does what was shown."""

import pytest
from bson import ObjectId

from app.actions.payouts import payment
from app.actions.periods.close import close_next_period
from app.results import archive_writer
from app.results.payouts import Payout
from jobs.runner import run_until_idle
from tests.support.api import paying, prize, run_jobs
from tests.support.metrics import scrape

PERIOD = "/periods/all-time"
ADDRESS = [{"name": "Address", "isRequired": True}]
PHONE, VOUCHER = prize(1, 0, prizeName="Phone"), prize(2, 0, prizeName="Voucher")


def finished(api, *rows, **settings):
    board = api.board(**paying(*rows), **settings)
    api.score(ann=30, bob=20, cy=10)
    board.finish()
    return board


def corrected(board, **correction):
    answer = board.correct(**correction)
    assert answer.status == 201, answer.text
    run_jobs()
    return answer.data


def approve(board):
    approved = board.post(f"{PERIOD}/approve").data["approved"]
    run_jobs()
    return approved


def cancel(board, *users, **body):
    return board.post(
        f"{PERIOD}/cancel", {"reason": "Cheated", **({"users": users} if users else {}), **body}
    )


def claim(board, user, **fields):
    return board.api.post(f"/v1/payouts/{board.payouts()[user]['_id']}/claim", {"fields": fields})


@pytest.fixture
def second_cancelled(api):
    """Held, because the board was disabled, and not because it requires approval."""
    board = finished(api, 100, 50, 25, isEnabled=False)
    cancel(board, "bob")
    approve(board)
    return board


def test_a_cancelled_prize_stays_cancelled_when_corrections_take_it_away_and_bring_it_back(
    api, second_cancelled
):
    corrected(second_cancelled, disqualify=["ann"])
    moved_up = second_cancelled.payouts()["bob"]
    corrected(second_cancelled, reinstate=["ann"])

    assert (moved_up["state"], moved_up["holdReason"]) == ("held", "cancelled-before")
    assert (second_cancelled.states()["bob"], approve(second_cancelled)) == ("cancelled", 0)
    assert (api.coins("bob"), api.problems()) == ([0], [])


def test_renaming_a_prize_does_not_revive_its_cancelled_payout(second_cancelled):
    corrected(second_cancelled, prizes=[prize(1, 100), prize(2, 50, prizeName="Silver"), prize(3, 25)])

    assert second_cancelled.states()["bob"] == "cancelled"


def test_after_everything_is_cancelled_a_correction_pays_no_newcomer_unasked(api):
    board = finished(api, prize(1, 100, customFields=ADDRESS))
    cancel(board)

    corrected(board, prizes=[prize(1, 100), prize(2, 50)])

    assert (board.states(), api.coins("bob")) == ({"ann": "cancelled", "bob": "held"}, [0])


def test_verify_finds_a_credit_that_nobody_approved(api):
    finished(api, 100, isEnabled=False)
    Payout.collection().update_many({}, {"$set": {"state": "pending"}, "$unset": {"entitlement.hold": ""}})

    run_jobs()

    assert "without the approval" in " ".join(api.problems())


def test_a_thing_that_passes_down_is_approved_claimed_and_announced_like_any_prize(api):
    hook = api.post("/v1/webhooks", {"url": "https://receiver.invalid/", "events": ["payout.paid"]}).data
    board = api.board(**paying(PHONE | {"customFields": ADDRESS}, VOUCHER), requirePrizeApproval=True)
    api.score(ann=30, bob=20)
    board.post("/end")

    def pay():
        """Without the jobs, so that nothing is sent."""
        payment.pay_period(api.actor.community, period.id)

    period = close_next_period(api.actor.community, ObjectId(board.id))
    board.post(f"{PERIOD}/approve")
    claim(board, "ann", Address="1 Main St")
    pay()

    board.correct(disqualify=["ann"])
    after_correction = board.states()
    board.post(f"{PERIOD}/approve")
    after_approval = board.states()["bob"]
    claim(board, "bob", Address="2 High St")
    pay()

    assert (after_correction, after_approval) == ({"ann": "overpaid", "bob": "held"}, "awaiting-claim")
    assert board.payouts()["bob"]["credited"]["items"] == ["Voucher", "Phone"]
    told = [each["data"] for each in api.get(f"/v1/webhooks/{hook['_id']}/deliveries").data]
    assert (len(told), told[0]["prizeName"], told[0]["items"]) == (3, "Phone", ["Phone"])
    assert api.post(f"/v1/payouts/{board.payouts()['bob']['_id']}/reclaim").data["state"] == "paid"
    assert api.problems() == []


def test_a_renamed_thing_is_not_given_again_unasked(api):
    board = finished(api, PHONE)

    corrected(board, prizes=[PHONE | {"prizeName": "New phone"}])

    assert (board.states()["ann"], board.payouts()["ann"]["holdReason"]) == ("held", "replaces-item")


def test_a_split_tie_hands_out_each_thing_once_and_shares_the_coins(api):
    board = api.board(**paying(PHONE, VOUCHER, prize(3, 30)), tiePolicy="split")
    api.score(ann=5, bob=5, cy=5)
    board.finish()

    won = {name: (payout["items"], payout["coins"]) for name, payout in board.payouts().items()}

    assert won == {"ann": (["Phone"], 10), "bob": (["Voucher"], 10), "cy": ([], 10)}
    assert api.problems() == []


def test_a_thing_is_told_by_its_name_alone(api):
    summary = finished(api, PHONE).get(f"{PERIOD}/explain/ann").data["summary"]

    assert "won Phone. " in summary


def test_a_tie_over_many_rows_asks_no_more_than_can_be_answered(api):
    def asking(place):
        return [{"name": f"Question {place}.{number}", "isRequired": True} for number in range(20)]

    board = api.board(
        **paying(*(prize(n, 60, customFields=asking(n)) for n in range(1, 7))), tiePolicy="split"
    )
    api.score(**dict.fromkeys("abcdef", 1))
    board.finish()

    asked = [field["name"] for field in board.payouts()["f"]["claimFields"]]

    assert (len(asked), claim(board, "f", **dict.fromkeys(asked, "Yes")).data["state"]) == (20, "pending")


def test_a_correction_gives_an_erased_member_nothing_to_claim(api):
    board = finished(api, prize(1, 100, customFields=ADDRESS))
    api.delete("/v1/users/bob")

    corrected(board, disqualify=["ann"])

    assert board.states()["Deleted member"] == "cancelled"


def test_a_reclaim_or_cancellation_is_refused_once_the_revision_shown_is_not_the_latest(api):
    board = finished(api, 100, prize(2, 50, customFields=ADDRESS))
    corrected(board, prizes=[prize(1, 75), prize(2, 50, customFields=ADDRESS)])
    corrected(board, prizes=[prize(1, 50), prize((2, 3), 50, customFields=ADDRESS)])

    reclaim = api.post(f"/v1/payouts/{board.payouts()['ann']['_id']}/reclaim", {"revision": 2})

    assert (reclaim.status, cancel(board, revision=2).status, api.coins("ann")) == (409, 409, [100])
    assert cancel(board, revision=3).data == {"cancelled": 2}


def test_a_preview_says_what_becomes_of_each_payout(api):
    board = finished(api, 100, 50, requirePrizeApproval=True)
    approve(board)
    board.edit(requirePrizeApproval=False)

    preview = board.correct(disqualify=["ann"], dryRun=True).data
    corrected(board, disqualify=["ann"])

    assert preview["payouts"] == {"overpaid": 1, "held": 2}
    assert {each["user"]["username"]: each["payoutState"] for each in preview["changes"]} == board.states()


def test_a_correction_as_of_its_preview_leaves_out_what_came_since(api):
    board = finished(api, 100)
    preview = board.correct(includeLate=True, dryRun=True).data
    api.score(at="2026-10-01T11:00:00Z", cy=500)

    assert corrected(board, includeLate=True, asOf=preview["asOf"])["changes"] == preview["changes"] == []
    assert board.correct(asOf="1").status == 400
    assert corrected(board, includeLate=True)["changeCount"] == 3


def test_an_empty_answer_clears_an_optional_one_and_an_answer_must_fit_its_type(api):
    fields = [{"name": "Email", "type": "email", "isRequired": True}, {"name": "Note"}]
    board = finished(api, prize(1, 100, customFields=fields), requirePrizeApproval=True)

    refused = claim(board, "ann", Email="ann at home")
    claim(board, "ann", Email="ann@example.com", Note="Ring twice")
    cleared = claim(board, "ann", Note="").data["claimFields"]

    assert (refused.status, "fields.Email must be an email address" in refused.text) == (400, True)
    assert [field["value"] for field in cleared] == ["ann@example.com", None]
    assert claim(board, "ann", Email="").status == 400


@pytest.mark.parametrize(
    ("module", "step", "words"),
    [
        (payment, "save_payouts", "winners are not being paid"),
        (archive_writer, "fold_table", "still closing"),
    ],
)
def test_a_period_that_keeps_failing_shows_in_the_gauges_and_in_verify(
    api, time, configure, monkeypatch, module, step, words
):
    configure(metrics_token="secret")
    board = api.board(**paying(100))
    api.score(ann=1)
    board.post("/end")
    with monkeypatch.context() as patch:
        patch.setattr(module, step, lambda *_: 1 / 0)
        assert run_until_idle()
    time.advance(minutes=3)

    samples = scrape(api, "secret")

    assert (samples["laurel_overdue_periods",], samples["laurel_failing_tasks",]) == (1, 1)
    assert words in " ".join(api.problems())
    run_jobs()
    assert (api.problems(), api.coins("ann")) == ([], [100])
