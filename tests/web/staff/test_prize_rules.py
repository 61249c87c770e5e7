"""An organiser declares a currency, and pays a pool in it, without the API."""

from tests.support.api import BoardApi

POOL = {
    "name": "Cup",
    "slug": "cup",
    "prize_first": "1",
    "prize_coins": "",
    "prize_when": "score >= 5",
    "prize_pool_percent": "50",
    "pool_amount": "entrants / 10",
    "pool_currency": "eth",
    "budget": "2 ETH",
    "one_prize_each": "on",
}


def test_a_pool_in_the_communitys_own_currency_is_set_in_the_form_and_read_on_its_pages(api, admin):
    form = admin.get("/staff/campaigns/new")
    assert "which is no currency" in form.submit(**POOL | {"budget": ""}).text
    assert "such as ETH 6" in admin.get("/staff/settings").submit(currencies="ETH").text
    admin.get("/staff/settings").submit(currencies="eth 6")

    page = form.submit(**POOL)

    assert "50% of the pool" in page.text
    assert "The prize pool is entrants / 10 ETH." in page.text
    board = BoardApi(api, api.get("/v1/leaderboards/cup").data)
    assert board.created["prizePool"] == {"amount": "entrants / 10", "currency": "ETH"}
    assert (board.created["prizes"][0]["when"], board.created["onePrizeEach"]) == ("score >= 5", True)
    api.events({"user": "ann", "metric": "XP", "value": 5})
    assert "0.05 ETH" in admin.get(f"/staff/boards/{board.id}").text
    assert "the campaign Cup uses it" in admin.get("/staff/settings").submit(currencies="").text
