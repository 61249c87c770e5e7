"""The form's sections beyond a simple contest. What each saves is read back through the API."""

import re

import pytest

from app.queries.previews import draft_standings
from app.web.staff.campaign_form.starts import EXAMPLES
from tests.support.api import MONTHLY, BoardApi, paying, run_jobs
from tests.support.staff import board_page

NEW = "/staff/campaigns/new"
NAMED = {"name": "Autumn cup", "slug": "autumn-cup"}
CELLS = ("name", "aggregate", "metric", "min_value", "max_value", "first_events", "daily_cap")


def measures(*rows):
    return {f"measure_{cell}": [row.get(cell, "") for row in rows] for cell in CELLS}


def saved(api, slug="autumn-cup"):
    return api.get(f"/v1/leaderboards/{slug}").data


def marked(page):
    return re.findall(r'name="(\w+)"[^>]*aria-invalid="true"', page.html)


def test_rules_typed_into_the_form_are_those_that_the_api_would_be_sent(api, admin):
    laps = {
        "name": "laps",
        "aggregate": "count",
        "metric": "points",
        "min_value": "-1.5",
        "first_events": "5",
    }
    page = admin.get(NEW).submit(
        **NAMED,
        **measures({"name": "total", "metric": "points", "daily_cap": "30000"}, {}, laps),
        metric="",
        score_formula="total / laps",
        qualify_when="laps >= 2",
        tie_metric="laps",
        rank_order="lowest",
        format_style="duration",
        format_decimals="3",
        zone_name="Asia/Tokyo",
        entry_mode="join",
        entry_closes_at="2026-12-01T09:00",
        entry_max_entrants="400",
        entry_terms="Be fair.",
    )

    assert page.errors == []
    expected = {
        "measures": [
            {"name": "total", "metric": "points", "aggregate": "sum", "dailyCap": 30000},
            {"name": "laps", "metric": "points", "aggregate": "count", "minValue": -1.5, "firstEvents": 5},
        ],
        "scoreFormula": "total / laps",
        "qualifyWhen": "laps >= 2",
        "tieBreakField": "laps",
        "rankOrder": "lowest",
        "rankZero": True,
        "scoreFormat": {"style": "duration", "decimals": 3},
        "entry": {
            "mode": "join",
            "closesAt": "2026-12-01T00:00:00.000Z",
            "maxEntrants": 400,
            "terms": "Be fair.",
            "countFrom": "start",
            "signUp": "off",
        },
    }
    assert {name: saved(api)[name] for name in expected} == expected
    for sentence in (
        "Members must join and accept the terms, before 1 Dec 2026, 09:00 JST. It has 400 places.",
        "The score is total / laps, and the lowest wins.",
        "of points, ignoring values below \N{MINUS SIGN}1.5, from the first 5 events.",
        "A tie goes to the lower laps.",
    ):
        assert sentence in page.text
    assert "The campaign is saved." in page.follow("/edit").submit().text
    assert api.get("/v1/audit?action=campaigns.update").data == []


def test_a_refusal_marks_the_input_at_fault_and_stores_nothing(api, admin):
    total = {"name": "total", "metric": "points"}
    form = admin.get(f"{NEW}?example=time-trial")
    for changes, name, message in (
        (measures(total) | {"metric": "", "score_formula": "2 * totl"}, "score_formula", "character 5"),
        ({"metric": "", "score_formula": ""}, "score_formula", "This is required."),
        ({"qualify_when": "best_lap >"}, "qualify_when", "The condition cannot be read"),
        (measures(total, total) | {"metric": "total"}, "measure_name", "The name of Measure 2 is that of"),
        (measures({"name": "best_lap", "metric": "gone"}), "measure_metric", "of Measure 1, gone, is not"),
        ({"measure_daily_cap": "5"}, "measure_daily_cap", "The daily cap of Measure 1 needs a sum."),
        ({"measure_min_value": "1,5"}, "measure_min_value", "must be a plain number"),
        ({"tie_metric": "best_lap"}, "tie_metric", "must differ"),
        ({"last_day": "2026-01-01"}, "last_day", "must come after"),
        ({"entry_closes_at": "2026-13-01T09:00"}, "entry_closes_at", "must be a real date"),
        ({"prize_first": ["1", "1"], "prize_coins": ["5", "2"]}, "prize_first", "overlap"),
        ({"excluded_from_rank_members": "nobody"}, "excluded_from_rank_members", "known as nobody"),
        ({"translation_language": "Spanish"}, "translation_language", "such as es"),
    ):
        page = form.submit(**changes)
        assert (page.status, marked(page)) == (400, [name]), changes
        assert message in " ".join(page.errors)
    assert api.get("/v1/leaderboards").data == []
    assert "lap_seconds" not in admin.get("/staff/metrics").text


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_is_saved_as_it_stands_with_the_metrics_that_it_needs(api, admin, example):
    page = admin.get(f"{NEW}?example={example}").submit()

    assert ("The campaign is created." in page.text, 'notice warn" role' in page.html) == (True, False)
    for metric in EXAMPLES[example].metrics:
        assert api.events({"user": "ann", "metric": metric, "value": 1})["rejected"] == []
    assert "The campaign is saved." in page.follow("/edit").submit().text
    assert api.get("/v1/audit?action=campaigns.update").data == []


def test_draft_standings_show_what_the_saved_rules_then_give(api, admin):
    for metric in ("profit", "lots", "deposit"):
        api.field(metric)
    for user, profit, deposit, trades in (("ann", 50, 100, 2), ("bob", 300, 1000, 5), ("eve", 10, 0, 1)):
        values = [("profit", profit), ("deposit", deposit), *[("lots", 1)] * trades]
        api.events(*({"user": user, "metric": metric, "value": value} for metric, value in values))
    form = admin.get(f"{NEW}?example=trading-return")

    rows = re.search("1 ann .* 2 bob .*? 1,000", form.text)[0]
    assert "2 ranked, 1 qualified" in form.text
    assert "50.00% 50 2 100 Not qualified" in rows
    form.submit()
    run_jobs()
    standings = admin.get(board_page(BoardApi(api, saved(api, "trading-return"))))
    assert rows in standings.text.replace(" Explain", "")


def test_draft_standings_stop_at_their_limit_and_say_so(api, admin, time, monkeypatch):
    monkeypatch.setattr(draft_standings, "MOST_EVENTS", 2)
    for user in ("ann", "bob", "cy"):
        api.score(**{user: 5})
        time.advance(minutes=1)
    values = admin.get(NEW).values | {"metric": "points", "entry_mode": "join", "first_day": "2027-01-01"}

    text = admin.post("/staff/campaigns/forecast", values).text

    assert ("bob" in text, "cy" in text.split()) == (True, False)
    for part in ("the last 30 days", "reads at most 2 events", "all are taken to have"):
        assert part in text


def test_everyone_beside_a_role_is_refused_rather_than_ranking_all(api, admin):
    role = api.post("/v1/roles", {"name": "VIP"}).data["_id"]
    api.user("ann")
    form = admin.get(NEW)

    page = form.submit(**NAMED, ranked=[*form.values["ranked"], role])
    assert "“Everyone” takes in all members." in " ".join(page.errors)
    page = page.submit(ranked=[role], ranked_members="ann")
    assert "Who is ranked: VIP and 1 named member." in page.text


def test_columns_masks_banner_and_translations_reach_the_public_board_s_settings(api, admin):
    board = api.board(
        slug="autumn-cup", widget={"ctaButton": {"text": "Go", "link": "https://example.com/go"}}
    )

    page = admin.get(board_page(board, "/edit")).submit(
        column_name=["tier", "points", "email"],
        column_hidden=["", "on", ""],
        masks=["username", "externalid"],
        banner_title="Go for it",
        button_text="Join",
        theme="dark",
        translation_language=["es", "de"],
        translation_name=["Copa", ""],
        translation_description=["", "Herbst"],
    )

    assert (page.errors, 'notice warn" role' in page.html) == ([], False)
    settings = saved(api)
    assert settings["displayedFields"] == ["user", "tier", "email"]
    assert settings["userInformationDisplay"] == [
        {"field": "username", "display": "partial"},
        {"field": "email", "display": "full"},
    ]
    assert settings["banner"] == {"title": "Go for it"}
    assert settings["widget"] == {
        "enabled": True,
        "theme": "dark",
        "button": {"text": "Join", "link": "https://example.com/go"},
    }
    assert settings["translations"] == {
        "name": [{"languageCode": "es", "translation": "Copa"}],
        "description": [{"languageCode": "de", "translation": "Herbst"}],
    }
    assert api.patch("/v1/leaderboards/autumn-cup", settings).status == 200


def test_a_copy_keeps_the_rules_and_moves_to_the_next_month_and_can_be_deleted(api, admin, time):
    entry = {"mode": "join", "closesAt": "2026-10-10T12:00:00Z"}
    board = api.board(
        **paying(100), **MONTHLY, slug="cup", endDate="2026-12-31", entry=entry, resetInterval=2
    )
    started = admin.get(board_page(board, "/edit")).values["first_day"]
    assert started == ["2026-10-01"]
    time.set("2026-10-21T09:00:00Z")

    form = admin.get(board_page(board)).follow(f"?copy={board.id}")
    assert [form.values[name][0] for name in ("first_day", "last_day", "entry_closes_at")] == [
        "2026-11-01",
        "2027-01-31",
        "2026-11-10T12:00",
    ]
    page = form.submit()
    copy = BoardApi(api, saved(api, "copy-of-cup"))
    assert (copy.get().data["resetInterval"], copy.get().data["prizes"][0]["coins"]) == (2, 100)

    assert "The campaign is deleted." in page.submit("/delete").text
    assert [each["slug"] for each in api.get("/v1/leaderboards").data] == ["cup"]


def test_a_budget_is_typed_a_line_for_each_unit(api, admin):
    lines = "5000 coins\n200 XP\n12.5 USD\n3 x Gift vouchers\n10 Shop vouchers"

    assert "Write 5000 coins" in admin.get(NEW).submit(**NAMED, metric="points", budget="5000").text
    page = admin.get(NEW).submit(**NAMED, metric="points", budget=lines)
    assert page.errors == []

    cash = [{"amount": 12.5, "currency": "USD"}]
    things = {"items": {"Gift vouchers": 3}, "vouchers": {"Shop": 10}}
    assert saved(api)["budget"] == {"coins": 5000, "xp": 200, "cash": cash, **things}
    assert page.follow("/edit").values["budget"][0].splitlines() == lines.splitlines()


def test_a_measure_can_be_a_column_and_the_score_be_shown_beside_a_mask(api, admin):
    board = api.board(measures=[{"name": "best", "metric": "points", "aggregate": "max"}])
    form = admin.get(board_page(board, "/edit"))

    masks = [*form.values["masks"], "points"]
    assert form.submit(column_name=["best"], column_hidden=[""], masks=masks, shows_score="on").errors == []

    stored = board.get().data
    assert stored["displayedFields"] == ["user", "best"]
    assert stored["userInformationDisplay"] == [
        {"field": "points", "display": "partial"},
        {"field": "score", "display": "full"},
    ]
