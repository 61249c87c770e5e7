"""The queue of prizes to send, and voucher pools."""

from tests.support.api import paying, prize, run_jobs
from tests.support.prizes import IBAN, act, cash_prize, fill, usd
from tests.support.staff import board_page

QUEUE, POOLS = "/staff/payouts/to-send", "/staff/payouts/vouchers"


def two_boards(api):
    dollars = api.board(**paying(cash_prize(1, 1500, customFields=IBAN), cash_prize(2, 200, item="Mug")))
    euros = api.board(**paying(prize(1, 0, cash={"amount": 40, "currency": "EUR"})))
    api.score(ann=30, bob=20)
    dollars.finish()
    euros.finish()
    act(dollars, "ann", "claim", fields={"IBAN": "GB01"})
    return dollars, euros


def test_one_queue_totals_every_board_and_marks_prizes_with_their_references(api, admin):
    dollars, euros = two_boards(api)
    api.patch("/v1/users/bob", {"status": "suspended"})
    page = admin.get(QUEUE)
    for words in ("1,700.00 USD", "40.00 EUR", "Mug 1 to send", "IBAN: GB01", "bob Suspended"):
        assert words in page.text

    after = page.submit(
        reference=["TR-1", "", ""], sent=[page.values["payout"][2]], common_reference="Batch 7"
    )

    assert "Marked 2 prizes as delivered." in after.text
    assert [each.payouts()["ann"]["history"][-1]["reference"] for each in (dollars, euros)] == [
        "TR-1",
        "Batch 7",
    ]
    assert dollars.states()["bob"] == "awaiting-delivery"


def test_a_prize_that_changed_since_the_page_was_drawn_is_not_marked(api, admin):
    dollars, _ = two_boards(api)
    page = admin.get(QUEUE)
    dollars.correct(prizes=[cash_prize(1, 1500, customFields=IBAN), cash_prize(2, 250)])

    after = page.submit(sent=page.values["payout"])

    assert "Marked 2 prizes" in after.text
    assert "leaves 250.00 USD to send" in after.text


def test_staff_fix_a_typo_in_a_claim_and_the_audit_log_names_the_field_alone(api, admin):
    dollars, _ = two_boards(api)

    assert "IBAN: GB02" in admin.get(QUEUE).submit("/claim", answer="GB02").text

    entry = api.get("/v1/audit?action=payouts.claim")
    assert (entry.data[0]["actor"], entry.data[0]["details"]["fields"]) == ("the-admin", ["IBAN"])
    assert "GB02" not in entry.text
    assert dollars.states()["ann"] == "awaiting-delivery"


def test_staff_see_a_pool_run_low_and_fill_it_and_only_admins_see_its_codes(api, admin, viewer):
    fill(api, "CODE-1")
    board = api.board(**paying(prize((1, 2), 0, voucherPool="Shop")))
    assert "1 Low voucher pool" in admin.get("/staff").text
    api.score(ann=30, bob=20)
    board.finish()
    assert "Shop Empty" in admin.get(POOLS).text

    filled = admin.get(POOLS).submit(name="Shop", codes="CODE-1\r\n\r\nCODE-2\r\n")
    run_jobs()

    assert "Added 1 code to Shop. Skipped 1 code" in filled.text
    payouts = board_page(board, "/periods/all-time/payouts")
    assert ["CODE-2" in each.get(payouts).html for each in (admin, viewer)] == [True, False]


def test_the_form_edits_cash_goods_and_vouchers(api, admin):
    fill(api)
    board = api.board(**paying(cash_prize(1, 5)))
    form = admin.get(board_page(board, "/edit"))

    assert "is DOLLARS, which is no currency" in form.submit(prize_currency="dollars").text
    form.submit(prize_cash="12", prize_item="Mug", prize_pool="Shop")

    (row,) = board.get().data["prizes"]
    assert (row["cash"], row["item"], row["voucherPool"]) == (usd(12), "Mug", "Shop")
