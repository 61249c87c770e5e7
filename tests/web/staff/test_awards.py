"""Thresholds, shares, draws and the terms of claims, in the form and on a board's pages."""

import pytest

from app.web.staff.campaign_form.awards import AWARDS
from tests.support.api import paying, prize
from tests.support.prizes import IBAN, awarding, usd
from tests.support.staff import board_page, explanation_page

EMAIL = [{"name": "Email", "type": "email", "isRequired": False}]


def form_of(admin, board):
    return admin.get(f"{board_page(board)}/edit")


def cells(*rows):
    return {f"award_{name}": [row.get(name, "") for row in rows] for name in AWARDS.cells}


def test_the_form_edits_every_kind_and_keeps_what_it_does_not_show(api, admin):
    board = api.board(**awarding(("draw", {"customFields": EMAIL})))

    form_of(admin, board).submit(
        **cells(
            {
                "kind": "threshold",
                "name": "Bonus",
                "when": "score > 5",
                "stake": "2",
                "winners": "3",
                "coins": "10",
            },
            {"kind": "share", "name": "Pool", "stake": "score", "cash": "12.50", "currency": "usd"},
            {"origin": "0", "kind": "draw", "name": "Luck", "winners": "2", "item": "Phone", "asks": "Email"},
        )
    )

    bonus, pool, luck = board.get().data["awards"]
    assert (bonus["when"], bonus["times"], bonus["maxWinners"]) == ("score > 5", "2", 3)
    assert (pool["weight"], pool["cash"]) == ("score", usd(12.5))
    assert (luck["winners"], luck["customFields"]) == (2, EMAIL)
    assert "Each period 12.50 USD + 2 \N{MULTIPLICATION SIGN} Phone + 60 coins" in form_of(admin, board).text


def test_the_form_says_when_the_cost_has_no_bound(api, admin):
    board = api.board(**awarding(("threshold", {"coins": 5}), places=[100]))

    assert "Each period, without Threshold 100 coins Threshold No bound" in form_of(admin, board).text


@pytest.mark.parametrize(
    ("row", "error"),
    [
        ({"kind": "draw", "stake": "laps"}, "The formula for tickets of Award 1 cannot be read"),
        ({"kind": "draw", "winners": "20000"}, "The number of winners of Award 1 can be at most"),
        ({"kind": "share", "item": "Pin"}, "Award 1 is a share"),
        ({"kind": "share", "coins": "5", "winners": "2"}, "A share has no number of winners"),
        ({"kind": "draw", "pool": "Nowhere"}, "The voucher pool of Award 1 is Nowhere"),
        ({"kind": "draw", "cash": "5"}, "Say which currency"),
    ],
)
def test_a_mistake_in_an_award_is_shown_beside_its_cell(api, admin, row, error):
    page = form_of(admin, api.board()).submit(**cells(row | {"name": "Award"}))

    assert (page.status, page.errors[-1].startswith(error), 'id="award-1-' in page.html) == (400, True, True)


def test_the_form_sets_the_terms_of_claims(api, admin):
    board = api.board(**paying(prize(1, 5, customFields=IBAN)))

    form_of(admin, board).submit(claim_minutes="60", unclaimed="pass-down", unique_fields="IBAN\r\npoints")

    saved = board.get().data
    assert (saved["claimWithinMinutes"], saved["unclaimedPrizes"]) == (60, "pass-down")
    assert saved["holdWinnersSharing"] == ["IBAN", "points"]


def test_staff_see_present_shares_and_how_they_come_about(api, admin):
    board = api.board(**awarding(("share", {"coins": 1000}), ("draw", {"tickets": "score / 10"})))
    api.score(ann=50, bob=30, cy=10)

    assert "556 coins" in admin.get(board_page(board)).text
    assert "nobody below has won Draw yet" in admin.get(board_page(board) + "/prizes").text
    text = admin.get(explanation_page(board, "bob")).text
    assert "their weight is 30 of 90, which would give 333 coins" in text
    assert "They hold 3 tickets in the draw" in text
