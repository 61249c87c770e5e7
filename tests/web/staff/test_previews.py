"""What the console says a change will do is what it then does."""

import re

from tests.support.api import DAILY, MONTHLY, BoardApi, paying, prize, run_jobs
from tests.support.staff import board_page


def forecast_then_save(admin, board, **changes):
    form = admin.get(board_page(board, "/edit"))
    shown = admin.post(board_page(board, "/forecast"), form.values | changes).text
    saved = form.submit(**changes)
    run_jobs()
    return shown, saved


def accepting(question, **changes):
    answer = re.search(r'name="accepted" value="(.*?)"', question.html)[1]
    saved = question.submit(accepted=answer, **changes)
    run_jobs()
    return saved


def test_an_end_moved_into_the_past_is_asked_about_and_then_held(api, admin, time):
    board = api.board(**paying(100))
    api.score(ann=5)
    time.set("2026-10-08T12:00:00Z")

    shown, question = forecast_then_save(admin, board, last_day="2026-10-05")

    assert "1 period will have ended already, with prizes of up to 100 coins held for approval." in shown
    assert "Nothing is saved yet The new end has passed" in question.text
    assert board.periods() == [("all-time", "open")]
    assert "The campaign is saved." in accepting(question).text
    assert board.states() == {"ann": "held"}


def test_an_answer_holds_only_for_the_settings_that_were_asked_about(api, admin, time):
    board = api.board(**paying(100))
    api.score(ann=5)
    time.set("2026-10-08T12:00:00Z")
    _, question = forecast_then_save(admin, board, last_day="2026-10-05")

    assert question.submit().status == accepting(question, last_day="2026-10-04").status == 409
    assert board.periods() == [("all-time", "open")]


def test_draft_standings_during_the_grace_show_those_who_are_then_paid(api, admin, time):
    board = api.board(**paying(100), endDate="2026-10-01")
    api.events({"user": "ann", "value": 5}, {"user": "bob", "value": 9, "metric": "XP"})
    time.set("2026-10-02T00:01:00Z")

    shown, saved = forecast_then_save(admin, board, metric="XP", prize_coins="7")
    time.advance(hours=1)
    run_jobs()

    assert "1 ann 5 Prize 1 100 coins all-time has ended" in shown
    assert "has ended, so it closes by the rules and prizes" in saved.text
    assert (board.get().data["rankBy"], api.coins("ann", "bob")) == ("XP", [100, 0])


def test_ending_by_hand_says_whether_it_pays(api, admin):
    for settings, state, words in (
        ({}, "paid", "closes and pays its prizes"),
        ({"isEnabled": False}, "held", "payouts are held for approval"),
        ({"requirePrizeApproval": True}, "held", "payouts are held for approval"),
    ):
        board = api.board(**paying(100), **settings)
        api.score(ann=5)
        page = admin.get(board_page(board))
        assert words in page.html
        assert words in page.submit("/end").text
        run_jobs()
        assert board.states() == {"ann": state}
    unstarted = api.board(**paying(100), startDate="2026-11-01")
    assert "No period is open" in admin.get(board_page(unstarted)).html


def test_a_backdated_campaign_counts_and_costs_the_periods_that_have_ended(api, admin):
    form = admin.get("/staff/campaigns/new")
    changes = {"name": "Cup", "slug": "cup", "prize_first": "1", "prize_coins": "100"}
    changes |= {"first_day": "2026-07-01", "last_day": "2027-03-31"}

    shown = admin.post("/staff/campaigns/forecast", form.values | changes).text
    form.submit(**changes)

    assert "9 periods 900 coins" in shown
    assert "3 periods will have ended already, with prizes of up to 300 coins held for approval." in shown
    assert len(BoardApi(api, api.get("/v1/leaderboards/cup").data).get("/schedule").data) == 9


def test_an_end_before_the_open_period_says_that_it_drops_it(api, admin, time):
    board = api.board(**MONTHLY, **paying(100))
    time.set("2026-11-10T00:00:00Z")
    run_jobs()
    api.score(ann=5)

    shown, question = forecast_then_save(admin, board, last_day="2026-10-31")

    for text in (shown, question.text, accepting(question).text):
        assert "drop the open period, 2026-11" in text
    assert (board.periods(), api.coins("ann")) == ([("2026-10", "archived")], [0])


def test_a_period_in_its_grace_is_costed_by_its_own_prizes_and_a_forecast_stores_nothing(api, admin, time):
    board = api.board(**DAILY, **paying(100), endDate="2026-10-03")
    time.set("2026-10-02T00:01:00Z")

    shown, saved = forecast_then_save(admin, board, prize_coins="7")

    assert "Each period 7 coins 3 periods 114 coins" in shown
    assert "The campaign is saved." in saved.text


def test_an_ended_period_shows_the_prizes_that_it_offered(api, viewer, time):
    board = api.board(**paying(100), endDate="2026-10-01")
    api.score(ann=5)
    time.set("2026-10-02T00:01:00Z")
    board.edit(**paying(999))

    def check(coins):
        page = viewer.get(board_page(board))
        assert f"Prizes of this period {coins} coins" in page.text
        assert "999 coins" not in page.text
        assert f"With every place taken {coins} coins" in page.follow("/prizes").text

    check(100)
    time.advance(hours=1)
    run_jobs()
    check(100)
    assert board.correct(prizes=[prize(1, 150)]).status == 201
    check(150)
