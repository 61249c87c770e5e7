import csv

import pytest

from app.storage.clock import clock
from tests.support.api import paying, prize, run_jobs
from tests.support.prizes import IBAN, act
from tests.support.public_board import won_by_ann
from tests.support.staff import board_page, words

PERIOD = "/periods/all-time"


@pytest.fixture
def held(api):
    board = api.board(**paying(100, 50), requirePrizeApproval=True)
    api.score(ann=30, bob=20, cy=10)
    board.finish()
    return board


def test_one_payout_is_cancelled_and_the_rest_are_approved(api, admin, held):
    page = admin.get("/staff/payouts").follow(f"{held.get(PERIOD).data['_id']}/payouts?state=held")
    cancel = f"/{held.payouts()['bob']['_id']}/cancel"

    assert "Give a reason." in page.submit(cancel, reason=" ").text
    assert "Cancelled 1 payout." in page.submit(cancel, reason="A second account").text
    assert "Approved 1 payout." in page.submit("/approve").text
    run_jobs()

    assert held.states() == {"ann": "paid", "bob": "cancelled"}
    assert api.coins("ann", "bob") == [100, 0]
    assert page.submit(cancel, reason="Again").status == 409
    logged = admin.get("/staff/audit?actor=the-admin&action=payouts.cancel").text
    assert all(part in logged for part in ("1 entry", "bob", "A second account"))


def test_whoever_approves_is_warned_of_late_scores_until_a_correction_counts_them(api, admin, time):
    board, elsewhere = api.board(**paying(100), requirePrizeApproval=True), api.board()
    api.score(ann=30, bob=20)
    in_time = clock.now().isoformat()
    time.advance(minutes=1)
    board.finish()
    warning = "arrived too late for this period"
    assert warning not in admin.get(board_page(board, PERIOD)).text

    api.events({"user": "bob", "value": 15, "occurredAt": in_time})
    page = admin.get(board_page(board, PERIOD))
    assert page.html.count(warning) == 2, "On the page, and in the question before approving."
    elsewhere.finish()
    assert warning not in admin.get(board_page(elsewhere, PERIOD)).text

    preview = page.follow("include_late=on").submit(reason="Sunday's scores", step="preview")
    preview.submit(step="confirm")
    assert warning not in admin.get(board_page(board, PERIOD)).text
    assert board.states()["bob"] == "held"


def test_a_prize_that_is_a_thing_is_shown_by_its_name(api, admin):
    board = api.board(**paying(prize(1, 0, prizeName="Phone")))
    api.score(ann=30, bob=20)
    board.finish()
    board.correct(disqualify=["ann"])
    run_jobs()

    page = admin.get(board_page(board, f"/periods/{board.get(PERIOD).data['_id']}/payouts"))

    assert "Phone too much" in page.text
    assert "Take back Phone?" in page.html


def test_every_unpaid_payout_is_cancelled_at_once(admin, held):
    page = admin.get(board_page(held, PERIOD)).submit("/cancel", reason="A test run")

    assert "Cancelled 2 payouts." in page.text
    assert held.states() == {"ann": "cancelled", "bob": "cancelled"}


def test_an_approval_or_a_correction_of_a_revision_that_has_been_replaced_is_refused(admin, held):
    period = admin.get(board_page(held, PERIOD))
    preview = period.follow("/correct").submit(reason="Cheated", disqualify="bob")
    held.correct(disqualify=["ann"])

    for page in (period.submit("/approve"), preview.submit(step="confirm")):
        assert "has moved on to revision 2" in page.text
    assert held.get(PERIOD).data["revision"] == 2
    assert held.states()["bob"] == "held"


def test_a_mistyped_prize_is_mended_and_the_overpayment_reclaimed(api, admin):
    board = api.board(**paying(1000, 50))
    api.score(ann=30, bob=20)
    board.finish()
    form = admin.get(board_page(board, PERIOD)).follow("/correct")

    preview = form.submit(reason="One zero too many", prize_coins=["100", "50"])
    assert "Prizes now 1,050 coins Prizes after 150 coins" in preview.text
    assert board.get(PERIOD).data["revision"] == 1
    published = preview.submit(step="change").submit().submit(step="confirm")
    assert "Revision 2 is published." in published.text
    assert api.coins("ann") == [1000]
    payouts = published.follow(f"{published.path.partition('/revisions')[0]}/payouts")
    assert "900 coins too much" in payouts.text
    payouts.submit("/reclaim", reason="Agreed with them")

    assert api.coins("ann", "bob") == [100, 50]
    assert api.problems() == []


def test_a_payout_that_is_both_short_and_over_is_among_the_overpaid_until_it_is_reclaimed(api, admin):
    board = api.board(**paying(100))
    api.score(ann=1)
    board.finish()
    board.correct(prizes=[prize(1, 60, 5, customFields=[{"name": "Size", "isRequired": True}])])

    assert "1 Overpayment" in admin.get("/staff").text
    assert [each["state"] for each in board.get(f"{PERIOD}/payouts?state=overpaid").data] == [
        "awaiting-claim"
    ]
    page = admin.get("/staff/payouts?state=overpaid").follow(
        f"{board.get(PERIOD).data['_id']}/payouts?state=overpaid"
    )
    assert all(part in page.text for part in ("Payouts 1 ", "Overpaid 1 ", "40 coins too much"))
    page.submit("/reclaim", reason="A typo")

    assert "0 Overpayments" in admin.get("/staff").text


def test_a_correction_names_what_is_wrong_with_it(admin, held):
    form = admin.get(board_page(held, PERIOD)).follow("/correct")

    for changes, message in (
        ({"reason": ""}, "This is required."),
        ({"disqualify": "nobody"}, "No member of this community is known as nobody."),
        ({"disqualify": "ann", "reinstate": "ann"}, "“Disqualify” and “Reinstate” name the same member"),
        ({"prize_first": ["1", "1"]}, "Prize 1 and Prize 2 overlap"),
    ):
        page = form.submit(**{"reason": "A review", "step": "confirm"} | changes)
        assert (page.status, message in " ".join(page.errors)) == (400, True), page.errors
    assert held.get(PERIOD).data["revision"] == 1


def test_claim_details_are_shown_and_exported_as_text(api, viewer):
    board = won_by_ann(api)
    answers = {"fields": {"Address": "=1+1"}}
    assert api.post(f"/v1/payouts/{board.payouts()['ann']['_id']}/claim", answers).status == 200
    board.correct(disqualify=["bob"])

    def exported(rest):
        download = viewer.get(board_page(board, PERIOD + rest))
        assert download.headers["Content-Disposition"].startswith("attachment")
        return list(csv.DictReader(download.html.removeprefix("\ufeff").splitlines()))

    assert "Address: =1+1 Shirt size: not given" in viewer.get(board_page(board, f"{PERIOD}/payouts")).text
    assert "'=1+1" in {row["username"]: row for row in exported("/payouts.csv")}["ann"].values()
    assert [row["username"] for row in exported("/standings.csv")] == ["ann"]
    assert [row["username"] for row in exported("/standings.csv?revision=1")] == ["ann", "bob"]


def test_cancelling_and_reclaiming_are_refused_if_a_correction_came_after_the_page(api, admin, held):
    to_cancel = admin.get(board_page(held, PERIOD))
    held.correct(prizes=paying(100, 50, 25)["prizes"])
    assert to_cancel.submit("/cancel", reason="A test run").status == 409
    held.post(f"{PERIOD}/approve")
    run_jobs()
    held.correct(prizes=paying(75, 50, 25)["prizes"])
    to_reclaim = admin.get(board_page(held, f"{PERIOD}/payouts"))
    assert "25 coins too much" in to_reclaim.text
    held.correct(prizes=paying(50, 50, 25)["prizes"])

    assert to_reclaim.submit("/reclaim", reason="Agreed with them").status == 409
    assert api.coins("ann", "bob", "cy") == [100, 50, 25]


def test_a_preview_does_not_promise_a_top_up_that_will_be_held(admin, held):
    form = admin.get(board_page(held, PERIOD)).follow("/correct")

    preview = form.submit(reason="Too mean", prize_coins=["200", "50"])

    assert "1 payout will be held until you approve." in preview.text


def test_an_approval_leaves_a_hold_that_arrived_while_its_page_was_open(api, admin):
    prizes = paying(prize((1, 3), 100, customFields=IBAN))
    board = api.board(**prizes, holdWinnersSharing=["IBAN"], budget={"coins": 200})
    api.score(ann=3, bob=2, cy=1)
    board.finish()
    api.patch("/v1/users/cy", {"status": "suspended"})
    page = admin.get(board_page(board, f"{PERIOD}/payouts"))
    for part in ("Approve 1 held payout?", "In all: 100 coins", "The winner is suspended"):
        assert part in words(page.html)
    for name in ("ann", "bob"):
        act(board, name, "claim", fields={"IBAN": "GB01"})

    answer = page.submit(f"{board.get(PERIOD).data['_id']}/approve")

    assert (
        "Approved 1 payout. Still held, because of changes since you opened the page: 2 payouts."
        in answer.text
    )
    assert board.states() == {"ann": "held", "bob": "held", "cy": "awaiting-claim"}


def test_staff_reopen_a_lapsed_claim_and_enter_the_winners_details(api, admin, time):
    board = api.board(**paying(prize(1, 100, customFields=IBAN)), claimWithinMinutes=1)
    api.score(ann=1)
    board.finish()
    time.advance(minutes=2)
    run_jobs()
    payouts = board_page(board, f"{PERIOD}/payouts")

    form = admin.get(payouts).follow(f"reinstate={board.payouts()['ann']['user']['_id']}")
    form.submit(reason="She was in hospital").submit(step="confirm")
    admin.get(payouts).submit("/claim", answer="GB01")
    run_jobs()

    assert api.coins("ann") == [100]
