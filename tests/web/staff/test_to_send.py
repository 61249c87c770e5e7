"""The queue of prizes to send, and voucher pools."""

import csv
import io

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.api.campaigns.test_limits import miss_deadline
from tests.api.campaigns.test_passing_down import tied_for_cash, to_send
from tests.support.api import paying, prize, run_jobs
from tests.support.prizes import IBAN, act, cash_prize, fill, usd
from tests.support.staff import board_page

QUEUE, POOLS = "/staff/payouts/to-send", "/staff/payouts/vouchers"


def downloaded(admin):
    text = admin.get(QUEUE).follow("prizes.csv").html
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def upload(admin, rows, separator=","):
    writer = csv.DictWriter(text := io.StringIO(), rows[0], delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    return admin.get(QUEUE).submit("/file", file=(io.BytesIO(text.getvalue().encode()), "sent.csv"))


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

    first, _, last = page.values["payout"]
    after = page.submit(sent=[last], common_reference="Batch 7", **{f"reference-{first}": "TR-1"})

    assert "Marked 2 prizes as delivered." in after.text
    assert [each.payouts()["ann"]["history"][-1]["reference"] for each in (dollars, euros)] == [
        "TR-1",
        "Batch 7",
    ]
    assert dollars.states()["bob"] == "awaiting-delivery"


def test_a_prize_that_changed_since_the_page_was_drawn_is_recorded_as_the_page_showed_it(api, admin):
    dollars, _ = two_boards(api)
    page, _ = pages = [admin.get(QUEUE) for _ in range(2)]
    dollars.correct(prizes=[cash_prize(1, 1500, customFields=IBAN), cash_prize(2, 250, item="Mug")])
    assert "choose what you sent" in admin.get(QUEUE).submit(sent=page.values["payout"]).text

    for each in pages:
        after = each.submit(sent=page.values["payout"])

        assert "Marked 3 prizes" in after.text
        assert "They are still owed 50.00 USD." in after.text
        assert (to_send(api), api.problems()) == ({"bob": [usd(50)]}, [])


def test_the_file_comes_back_with_references_as_often_as_they_are_filled_in(api, admin):
    dollars, _ = two_boards(api)
    ann, bob, euros = rows = downloaded(admin)
    ann |= {"reference": "TR-1", "amount": "1500,0"}
    assert "Marked 1 prize as delivered. Left 2 rows" in upload(admin, rows, ";").text
    dollars.correct(disqualify=["bob"])
    admin.get(QUEUE).submit(sent=[euros["payoutId"]])
    bob["reference"], euros["reference"] = "TR-2", "TR-3"

    page = upload(admin, rows)

    assert "They have Mug and 200.00 USD too much." in page.text
    assert "ann: not marked. the-admin has since marked 40.00 EUR as delivered." in page.text
    assert [
        [each["reference"] for each in payout["deliveries"]] for payout in dollars.payouts().values()
    ] == [["TR-1"], ["TR-2"]]
    assert api.problems() == []


def test_the_page_and_a_second_file_say_who_has_downloaded_a_row_already(api, admin, viewer, time):
    dollars, _ = two_boards(api)
    assert "ownloaded by" not in admin.get(QUEUE).text
    time.set("2026-10-05T09:30:00Z")
    assert [row["downloadedBefore"] for row in downloaded(viewer)] == [""] * 3
    dollars.correct(prizes=[cash_prize(1, 1500, customFields=IBAN), cash_prize(2, 250, item="Mug")])
    api.board(**paying(cash_prize(1, 7))).finish()
    time.advance(days=1)

    page, second, third = admin.get(QUEUE), downloaded(admin), downloaded(admin)

    assert "3 prizes here may have been sent already" in page.text
    assert page.text.count("Downloaded by the-viewer") == 3
    assert "Downloaded by the-viewer" in admin.get(board_page(dollars, "/periods/all-time/payouts")).text
    first, own = "the-viewer, 2026-10-05 09:30 UTC", "the-admin, 2026-10-06 09:30 UTC"
    assert [row["downloadedBefore"] for row in second] == [first] * 3 + [""]
    assert [row["downloadedBefore"] for row in third] == [f"{first}; {own}"] * 3 + [own]


def test_what_is_owed_after_a_recorded_payment_has_not_been_downloaded(api, admin, viewer):
    dollars, _ = two_boards(api)
    *_, rows = map(downloaded, (viewer, admin, admin))
    assert "Marked 3 prizes" in upload(admin, [row | {"reference": "Batch 7"} for row in rows]).text

    dollars.correct(prizes=[cash_prize(1, 1500, customFields=IBAN), cash_prize(2, 250, item="Mug")])

    assert "sent already" not in admin.get(QUEUE).text
    assert [(row["toSend"], row["downloadedBefore"]) for row in downloaded(admin)] == [("50.00 USD", "")]


def test_reloading_the_answer_to_a_file_says_that_nothing_was_sent_again(admin):
    assert "Nothing was sent again." in admin.get(f"{QUEUE}/file").text


def test_the_workbook_comes_back_too(api, admin):
    two_boards(api)
    with admin.client.get(f"{QUEUE}/prizes.xlsx") as reply:
        book = openpyxl.load_workbook(io.BytesIO(reply.data))
    assert book.active["C2"].number_format == "@"  # Or Excel would turn the reference 0042 into 42.
    book.active["C2"], book.active["C3"] = 10042, "TR-2"
    book.save(file := io.BytesIO())

    page = admin.get(QUEUE).submit("/file", file=(io.BytesIO(file.getvalue()), "sent.xlsx"))

    assert "Marked 2 prizes" in page.text
    assert "10042" in api.get("/v1/payouts?state=paid").text


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        ({"amount": "20"}, "it was downloaded as Mug and 200.00 USD"),
        ({"items": "Cap"}, "it was downloaded as"),
        ({"step": "99"}, "its step is not"),
        ({"payoutId": "x"}, "no payout has the id"),
        ({"reference": "1.23457E+15"}, "reference '1.23457E+15' has lost digits"),
    ],
)
def test_a_file_with_a_wrong_row_marks_nothing(api, admin, cells, problem):
    two_boards(api)
    rows = [row | {"reference": "Batch 7"} for row in downloaded(admin)]
    rows[1] |= cells

    assert f"Line 3: {problem}" in upload(admin, rows).text
    assert len(downloaded(admin)) == 3


def test_a_cancel_that_is_sent_twice_spares_the_earlier_prize(api, admin, time):
    board = tied_for_cash(api)
    miss_deadline(time)
    address, cancel = board_page(board, "/periods/all-time/payouts"), f"{board.payouts()['cy']['_id']}/cancel"
    pages = [admin.get(address) for _ in range(2)]

    assert [page.submit(cancel, reason="One phone").status for page in pages] == [200, 409]

    assert "cy" in to_send(api)
    admin.get(address).submit(cancel, reason="Cheated")
    assert "cy" not in to_send(api)


@pytest.mark.parametrize("width", [1280, 360])
def test_references_are_scanned_kept_over_a_reload_and_mended(api, tab, width):
    dollars, _ = two_boards(api)
    tab.set_viewport_size({"width": width, "height": 800})
    tab.goto(QUEUE)
    tab.get_by_label("Sent to ann").last.check()
    tab.get_by_label("Reference for bob").press_sequentially("PARCEL-1\n")
    tab.get_by_label("Reference for ticked rows").press("Enter")
    tab.wait_for_function("Object.values(sessionStorage).join().includes('PARCEL-1')")
    act(dollars, "ann", "deliver")

    tab.reload()

    expect(tab.get_by_label("Sent to ann")).to_be_checked()
    expect(tab.get_by_label("Reference for bob")).to_have_value("PARCEL-1")
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    tab.get_by_role("button", name="Mark as delivered").click()
    expect(tab.get_by_role("status")).to_have_text("Marked 2 prizes as delivered.")

    tab.goto(board_page(dollars, "/periods/all-time/payouts"))
    tab.get_by_role("button", name="Add reference").click()
    tab.get_by_role("dialog").get_by_role("textbox").press_sequentially("TR-1\n")
    expect(tab.get_by_text("Reference TR-1")).to_be_visible()
    tab.get_by_role("button", name="Undo delivery").last.click()
    tab.get_by_role("dialog").get_by_label("Reason").press_sequentially("Returned\n")
    expect(tab.get_by_role("status")).to_have_text("The delivery is undone.")
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert (list(to_send(api)), api.problems()) == (["bob"], [])


@pytest.mark.parametrize("query", ["", "?page=1"])
def test_ticks_and_references_outlast_an_edit_of_details_but_not_their_own_send(api, tab, query):
    two_boards(api)
    tab.goto(QUEUE + query)
    tab.get_by_label("Sent to bob").check()
    tab.get_by_label("Reference for ticked rows").fill("Batch 7")

    tab.get_by_role("button", name="Edit details").click()
    tab.get_by_role("dialog").get_by_role("textbox").fill("GB02")
    tab.get_by_role("button", name="Save").click()

    expect(tab.get_by_text("The details are saved.")).to_be_visible()
    expect(tab.get_by_label("Sent to bob")).to_be_checked()
    expect(tab.get_by_label("Reference for ticked rows")).to_have_value("Batch 7")
    tab.get_by_role("button", name="Mark as delivered").click()
    expect(tab.get_by_text("Marked 1 prize as delivered.")).to_be_visible()
    tab.wait_for_load_state()
    expect(tab.get_by_label("Reference for ticked rows")).to_have_value("")


def test_a_tick_does_not_come_back_on_what_is_owed_after_that_delivery(api, tab):
    dollars, _ = two_boards(api)
    tab.goto(QUEUE)
    tab.get_by_label("Sent to ann").last.check()
    tab.get_by_label("Sent to bob").check()
    tab.get_by_label("Reference for bob").fill("TR-1")
    tab.wait_for_function("Object.values(sessionStorage).join().includes('TR-1')")
    act(dollars, "bob", "deliver")
    dollars.correct(prizes=[cash_prize(1, 1500, customFields=IBAN), cash_prize(2, 250, item="Mug")])

    tab.reload()

    expect(tab.get_by_label("Sent to ann").last).to_be_checked()
    expect(tab.get_by_label("Sent to bob")).not_to_be_checked()
    expect(tab.get_by_label("Reference for bob")).to_have_value("")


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
