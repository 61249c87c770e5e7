import pytest
from bson import ObjectId
from msgspec import structs

from app.boards.board import Board
from app.rules.numbers import Amount
from tests.support.api import MONTHLY, BoardApi, paying, prize, run_jobs
from tests.support.staff import board_page

NEW = "/staff/campaigns/new"
NAMED = {"name": "Autumn cup", "slug": "autumn-cup"}
ONE_PRIZE = {"prize_first": "1", "prize_coins": "100"}


def stored(board):
    return Board.one(id=ObjectId(board.id)).campaign


@pytest.fixture
def elaborate(api):
    """A campaign with settings that the form cannot show, and some that it shows in its own way."""
    api.field("wins")
    api.post("/v1/tags", {"name": "Europe"})
    api.user("ann")
    asks = [{"name": " Size ", "type": "select", "options": ["S", "M"]}, {"name": "Town", "isRequired": True}]
    return api.board(
        **paying(prize((1, 1), 100, customFields=asks), prize((2, 5), 0, 7, useRewardAsPrizeName=True)),
        name=" Spaced  out ",
        description="\nTwo\r\nlines ",
        leaderImage="cup.png",
        displayedColumns=["user", "tier", "wins"],
        timeZone=330,
        startTime={"hours": 9, "minutes": 30, "ampm": "AM"},
        endDate="2027-03-01",
        leaderboardResetFrequency="weekly",
        resetInterval=2,
        graceMinutes=0,
        tieBreakField="wins",
        allowedUsersToRank=["ann"],
        allowedTagsToView=["Europe"],
        excludedFromPrizes={"users": ["ann"]},
        allowedTimeFilters=["monthly", "daily"],
        topRankLimit=7,
        includeDummyUsers=True,
        banner={"title": "Go"},
        widget={"enabled": False, "whitelistedDomains": ["example.com"], "button": {"text": "Play"}},
        translations={"name": [{"languageCode": "es", "translation": "Copa"}]},
        userInformationDisplay=[{"field": "username", "display": "partial"}],
    )


def test_saving_the_form_changes_what_was_changed_in_it_and_nothing_else(api, admin, elaborate):
    before, form = stored(elaborate), admin.get(board_page(elaborate, "/edit"))

    assert "The campaign is saved." in form.submit().text
    assert stored(elaborate) == before
    assert api.get("/v1/audit?action=campaigns.update").data == []

    elaborate.edit(graceMinutes=30)
    form.submit(name="Renamed", prize_coins=["250", ""])
    first, second = before.prize_rows
    rows = (structs.replace(first, coins=Amount.of(250)), second)
    assert stored(elaborate) == structs.replace(before, name="Renamed", grace_minutes=30, prize_rows=rows)


def test_prizes_that_someone_else_has_changed_are_replaced_only_at_the_second_asking(api, admin):
    board = api.board(**paying(100))
    form = admin.get(board_page(board, "/edit"))
    board.edit(**paying(70))

    page = form.submit(prize_coins="500", name="Typed with care")

    assert (page.status, "Someone else has changed the prizes" in page.errors[0]) == (400, True)
    assert board.get().data["prizes"][0]["coins"] == 70
    assert "The campaign is saved." in page.submit().text
    assert (stored(board).name, stored(board).prize_rows[0].coins) == ("Typed with care", Amount.of(500))


def test_a_campaign_made_in_the_form_pays_its_prize(api, admin, time):
    page = admin.get(NEW).submit(**NAMED, **ONE_PRIZE, metric="points", zone_name="Europe/London")
    assert "The campaign is created." in page.text
    assert "1 Nov 2026, 00:00 GMT" in page.text
    api.score(ann=5)
    time.set("2026-11-01T00:06:00Z")
    run_jobs()

    assert BoardApi(api, api.get("/v1/leaderboards/autumn-cup").data).states("2026-10") == {"ann": "paid"}
    assert api.coins("ann") == [100]


def test_a_mistake_is_named_in_the_form_s_own_words_and_nothing_is_saved(api, admin):
    api.board(name="Taken", slug="taken")
    form = admin.get(NEW)
    two = {f"prize_{cell}": ["", ""] for cell in ("origin", "last", "name", "xp", "asks")}
    for changes, message in (
        ({"name": " "}, "This is required."),
        ({"name": "Taken"}, "Another campaign has this name."),
        ({"slug": "taken"}, "Another campaign has the slug taken"),
        ({"slug": "Not a slug"}, "lowercase letters"),
        ({"first_day": "2026-02-30"}, "must be a real date"),
        ({"last_day": "2026-09-01"}, "The end must come after the start."),
        ({"start_time": "25:00"}, "hours and minutes"),
        ({"zone_name": "Mars/Olympus"}, "IANA zone"),
        ({"interval": "501"}, "from 1 to 500"),
        ({"metric": "gone"}, "This is not something that can be ranked."),
        ({"tie_metric": "gone"}, "This is not something that can be ranked."),
        ({"tie_metric": "XP"}, "The tie-break must differ from what is ranked"),
        ({"ranked": []}, "Tick at least one role or tag"),
        ({"image": "javascript:void(0)"}, "http or https"),
        ({"prize_coins": "5"}, "Say which place wins this prize."),
        ({"prize_first": "1"}, "Give this prize a name or a reward."),
        (ONE_PRIZE | {"prize_coins": "1,000"}, "An amount must be a plain number"),
        (ONE_PRIZE | {"prize_coins": "9" * 20}, "below 10^19"),
        (ONE_PRIZE | {"prize_first": "3", "prize_last": "2"}, "Prize 1 runs backwards"),
        (ONE_PRIZE | {"prize_asks": "Town\nTown"}, "Prize 1 asks for the same thing twice."),
        (two | {"prize_first": ["1", "1"], "prize_coins": ["5", "6"]}, "Prize 1 and Prize 2 overlap"),
    ):
        page = form.submit(**NAMED | {"description": "Typed with care"} | changes)
        assert (page.status, message in " ".join(page.errors)) == (400, True), (changes, page.errors)
        assert "Typed with care" in page.html
    assert len(api.get("/v1/leaderboards").data) == 1


def test_the_forecast_waits_only_for_what_it_needs_and_says_for_what(admin):
    values = admin.get(NEW).values

    for changes, sentence in (
        ({"first_day": ""}, "Waiting for “First day”. This is required."),
        ({"prize_coins": "5"}, "Waiting for “Prizes”. Say which place wins this prize."),
        (ONE_PRIZE | {"image": "htt", "ranked": [], "top_limit": "0"}, "Each period 100 coins"),
        ({"first_day": "2026-08-01"}, "It starts in the past."),
    ):
        assert sentence in admin.post("/staff/campaigns/forecast", values | changes).text


def test_the_furthest_schedule_that_the_form_takes_is_one_that_the_api_takes_back(api, admin):
    page = admin.get(NEW).submit(**NAMED, first_day="2199-12-31", frequency="yearly", interval="500")

    assert "The campaign is created." in page.text
    settings = api.get("/v1/leaderboards/autumn-cup").data
    assert api.patch("/v1/leaderboards/autumn-cup", settings).status == 200


def test_disabling_enabling_and_ending_do_what_they_say(api, admin):
    board = api.board(**paying(100), **MONTHLY)
    api.score(ann=5)
    member = board.seen_by(api.as_member("ann"))

    disabled = admin.get(board_page(board)).submit("/disable")
    assert member.get("/standings").status == 404
    enabled = disabled.submit("/enable")
    assert member.table() == [(1, "ann", 5)]
    assert enabled.submit("/end", grace="soon").status == 400
    ended = enabled.submit("/end")
    run_jobs()

    assert api.coins("ann") == [100]
    assert not [action for action in ended.actions if action.endswith("/end")]
