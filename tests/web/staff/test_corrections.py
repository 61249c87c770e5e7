"""A correction says what it does to every kind of prize, and can change each."""

import pytest
from playwright.sync_api import expect

from tests.support.api import paying, prize, run_jobs
from tests.support.contests import enter, league
from tests.support.prizes import act, awarding, cash_prize
from tests.support.staff import board_page


def correction(admin, board, period="all-time", **typed):
    form = admin.get(board_page(board, f"/periods/{period}/correct"))
    return form.submit("/correct", reason="A slip", step="preview", **typed)


def with_teams_and_awards(api):
    awards = [
        ("threshold", {"when": "score > 4", "coins": 5, "maxWinners": 9}),
        ("share", {"weight": "score", "xp": 14}),
        ("draw", {"tickets": "score", "winners": 2, "coins": 1}),
    ]
    board = api.board(**awarding(*awards), teams={"prizes": [prize(1, 100)]})
    enter(board, "ann", team="Red")
    enter(board, "bob", team="Blue")
    api.score(ann=9, bob=5)
    board.finish()
    return board


def test_the_preview_and_the_audit_log_tell_of_a_change_of_cash(api, admin):
    board = api.board(**paying(cash_prize(1, 50)))
    api.score(ann=9)
    board.finish()
    act(board, "ann", "deliver")

    more = correction(admin, board, prize_cash="5000")
    assert "1 payout will be listed under To send" in more.text
    more.submit(step="confirm")

    assert "Prizes 1, reward: 50.00 USD → 5000.00 USD" in admin.get("/staff/audit").text
    assert (
        "1 payout will be settled by what was already given" in correction(admin, board, prize_cash="50").text
    )
    assert "Nobody is paid more or less" in correction(admin, board).text


def test_team_prizes_and_awards_are_corrected_and_the_next_form_starts_from_that(api, admin):
    board = with_teams_and_awards(api)
    assert "Replaces" not in correction(admin, board).text

    correction(admin, board, team_prize_coins="300", award_coins=["8", "", "1"]).submit(step="confirm")
    run_jobs()

    assert (api.coins("ann", "bob"), api.problems()) == ([309, 9], [])
    changes = api.get("/v1/audit?action=periods.correct").data[0]["details"]["changes"]
    assert changes.keys() == {"team_prizes.0.reward", "awards.0.reward", "total"}
    values = correction(admin, board).values
    assert (values["team_prize_coins"], values["award_coins"]) == (["300"], ["8", "", "1"])


def test_a_tiers_prize_is_corrected_and_the_preview_shows_who_now_goes_up(api, admin, time):
    board = api.board(**league(3), **paying(prize(1, 10, tier="Bronze"), prize(1, 90, tier="Gold")))
    api.score(ann=9, bob=5, cy=1)
    time.advance(days=1, hours=1)
    run_jobs()

    preview = correction(admin, board, board.periods()[0][0], disqualify="ann", prize_coins=["20", "90"])
    assert "Same tier → Promoted" in preview.text
    preview.submit(step="confirm")
    run_jobs()

    assert (api.coins("bob"), api.problems()) == ([20], [])


@pytest.mark.parametrize("width", [1280, 360])
def test_an_award_is_corrected_in_a_browser(api, tab, width):
    board = with_teams_and_awards(api)
    tab.set_viewport_size({"width": width, "height": 800})
    tab.goto(board_page(board, "/periods/all-time/correct"))
    tab.get_by_label("Reason").fill("A slip")
    tab.locator("[name=award_coins]").first.fill("8")
    assert tab.evaluate("document.documentElement.scrollWidth") <= width

    tab.get_by_role("button", name="Preview the correction").click()

    expect(tab.get_by_text("2 payouts will be paid at once")).to_be_visible()
    assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_the_preview_says_that_a_suspended_member_who_moves_up_is_held(api, admin):
    board = api.board(**paying(100))
    api.score(ann=9, bob=5)
    board.finish()
    api.patch("/v1/users/bob", {"status": "suspended"})

    preview = correction(admin, board, disqualify="ann").text

    assert "1 payout will be held until you approve" in preview
    assert "It came due while the winner was suspended." in preview
