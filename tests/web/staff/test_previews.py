"""What the console says a change will do is what it then does."""

from tests.support.api import DAILY, MONTHLY, BoardApi, paying, prize, run_jobs
from tests.support.staff import board_page


def forecast_then_save(admin, board, **changes):
    form = admin.get(board_page(board, "/edit"))
    shown = admin.post(board_page(board, "/forecast"), form.values | changes).text
    saved = form.submit(**changes).text
    run_jobs()
    return shown, saved


def test_an_end_moved_into_the_past_says_whether_it_pays_at_once(api, admin, time):
    paid, held = api.board(**paying(100)), api.board(**paying(100), isEnabled=False)
    api.score(ann=5)
    time.set("2026-10-08T12:00:00Z")

    for board, state, words in ((paid, "paid", "paid without approval"), (held, "held", "held for approval")):
        shown, saved = forecast_then_save(admin, board, last_day="2026-10-05")
        assert f"1 period will have ended already, with prizes of up to 100 coins {words}." in shown
        assert ("held" in shown, "held" in saved) == (state == "held",) * 2
        assert board.states() == {"ann": state}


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

    for text in forecast_then_save(admin, board, last_day="2026-10-31"):
        assert "drop the open period, 2026-11" in text
    assert (board.periods(), api.coins("ann")) == ([("2026-10", "archived")], [0])


def test_a_period_in_its_grace_is_costed_by_its_own_prizes_and_a_forecast_stores_nothing(api, admin, time):
    board = api.board(**DAILY, **paying(100), endDate="2026-10-03")
    time.set("2026-10-02T00:01:00Z")

    shown, saved = forecast_then_save(admin, board, prize_coins="7")

    assert "Each period 7 coins 3 periods 114 coins" in shown
    assert "The campaign is saved." in saved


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
