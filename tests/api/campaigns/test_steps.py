"""Events with fields, and the steps of a measure, through the contests that people really run."""

from decimal import Decimal

import pytest

from app.ledger.events import EventDocument
from app.rules import measures
from app.standings.rows import StandingDocument
from tests.support.api import DAILY, definition, run_jobs
from tests.support.contests import measured, send
from tests.support.imports import sent
from tests.support.public_board import part, visit
from tests.support.staff import Visitor, explanation_page, member_page

SLOTS = measured(where="stake >= 0.15", each="value / stake")


def explained(board, user):
    return board.get(f"/periods/all-time/explain/{user}").data


def on_days(api, user, *values, **fields):
    """Pairs of a day in October and a value."""
    events = [{"value": value, "occurredAt": f"2026-10-{day:02}T10:00:00Z"} for day, value in values]
    assert api.events(*({"user": user, "fields": fields} | each for each in events))["rejected"] == []


def test_a_slot_race_sums_wins_over_stakes_and_says_what_it_left_out(api):
    board = api.board(**SLOTS)
    for stake, win in [(2, 60), (10, 100), (Decimal("0.10"), 50), ("high", 1)]:
        send(api, "ann", win, stake=stake)
    send(api, "ann", 7)

    explanation = explained(board, "ann")

    assert board.table() == [(1, "ann", 40)]
    assert [(each["fields"], each["numbers"]) for each in explanation["counted"]] == [
        ({"stake": 2}, {"m": 30}),
        ({"stake": 10}, {"m": 10}),
    ]
    assert [each["reason"] for each in explanation["notCounted"]] == [
        "condition",
        "condition",
        "missing-field",
    ]
    assert "being without the field stake" in Visitor.on_staff(api).get(explanation_page(board, "ann")).text


def test_gold_trading_leaves_out_quick_wins_and_matches_text_in_any_case(api):
    board = api.board(**measured(where="symbol = 'xauUSD' and (value < 0 or seconds >= 60)"))
    for profit, seconds in [(100, 20), (-30, 10), (50, 300)]:
        send(api, "ann", profit, seconds=seconds, symbol="XAUUSD")
    send(api, "ann", 900, seconds=900, symbol="EURUSD")

    assert board.table() == [(1, "ann", 20)]


def test_a_drawdown_is_the_largest_fall_from_an_earlier_peak(api):
    board = api.board(**measured("drawdown"))
    for user, equities in {"ann": (1000, 1600, 1200, 1700), "bob": (1000, 900, 1250), "cy": (0, -5)}.items():
        api.events(*({"user": user, "value": each, "action": "overwrite"} for each in equities))

    assert board.table() == [(1, "ann", 25), (2, "bob", 10), (3, "cy", 0)]
    board.edit(True, disqualifyWhen="m > 20")
    assert board.table() == [(1, "bob", 10), (2, "cy", 0)]


def test_a_daily_loss_is_the_lowest_point_of_any_day_and_the_explanation_names_it(api, time):
    time.set("2026-10-05T00:00:00Z")
    board = api.board(**measured("min", per="day", perAggregate="lowPoint"))
    on_days(api, "ann", (1, -300), (2, -400), (2, -200), (2, 700))

    (steps,) = explained(board, "ann")["steps"]

    assert board.table() == [(1, "ann", -600)]
    assert [(each["per"], each["number"]) for each in steps["parts"]] == [
        ("2026-10-01", -300),
        ("2026-10-02", -600),
    ]
    board.edit(True, disqualifyWhen="m < -500")
    assert (board.table(), explained(board, "ann")["steps"]) == ([], [steps])


def test_a_weekly_cap_cuts_each_week_from_monday(api, time):
    time.set("2026-10-20T00:00:00Z")
    board = api.board(
        **measured(per="week", cap=80_000, label="Fair steps"), scoreDescription="Walk <a lot>."
    )
    on_days(api, "ann", (5, 70_000), (11, 50_000), (12, 45_000))

    assert board.table() == [(1, "ann", 125_000)]
    assert explained(board, "ann")["steps"][0]["parts"] == [
        {"per": "2026-10-05", "beforeCap": 120_000, "number": 80_000, "counts": True},
        {"per": "2026-10-12", "beforeCap": 45_000, "number": 45_000, "counts": True},
    ]
    rules = part(visit(api.as_member("ann"), board), "<h2>How it is scored", "</section>")
    assert rules.startswith("Walk <a lot>. The highest score wins. Fair steps The total of points. Each week")
    assert "120,000" in visit(api.as_member("ann"), board, "?view=why").text


def test_only_the_best_three_count_and_the_rest_are_shown_as_dropped(api):
    board = api.board(**measured(best=3))
    for user, values in {"a": (9, 9, 9), "b": (6, 7, 7, 6, 7)}.items():
        api.events(*({"user": user, "value": each} for each in values))

    assert board.table() == [(1, "a", 27), (2, "b", 21)]
    assert [(each["value"], each["reason"]) for each in explained(board, "b")["notCounted"]] == [
        (6, "not-among-best")
    ] * 2


def test_a_daily_change_starts_from_the_reading_before_that_day(api, time):
    time.set("2026-10-05T00:00:00Z")
    board = api.board(**measured(per="day", perAggregate="change", cap=10), startDate="2026-10-02")
    on_days(api, "ann", (1, 100), (2, 104), (3, 130), (3, 131), (4, 133))

    assert board.table() == [(1, "ann", 4 + 10 + 2)]


def test_a_row_keeps_no_more_for_a_member_with_a_longer_history(api, time, monkeypatch):
    monkeypatch.setattr(measures, "MOST_PARTS", 3)
    time.set("2026-10-25T00:00:00Z")
    board = api.board(**measured(per="day", best=2)), api.board(**measured(per="shop"))
    for day in range(1, 21):
        on_days(api, "ann", (day, day), shop=f"Shop {day % 4}")

    rows = StandingDocument.collection().find(
        {"table": {"$in": [each.get("/periods").data[0]["_id"] for each in board]}}
    )

    assert [len(row["score"]["measures"]["m"]["parts"]) for row in rows] == [3, 3]
    assert [each.table()[0][2] for each in board] == [39, sum(day for day in range(1, 21) if day % 4)]
    assert {each["reason"] for each in explained(board[1], "ann")["notCounted"]} == {"too-many"}


def test_fields_are_part_of_an_events_content(api):
    board = api.board(**SLOTS)
    event = {"user": "ann", "value": 60, "id": "spin", "fields": {"stake": 2, "game": "7"}}
    api.events(event)

    assert api.events(event | {"fields": {"game": "7", "stake": Decimal("2.0")}})["duplicates"] == 1
    assert api.events(event | {"fields": {"stake": 3}})["rejected"][0]["code"] == "EVENT_ID_CONFLICT"
    assert api.get("/v1/events").data[0]["fields"] == {"game": "7", "stake": 2}
    assert api.events(event | {"fields": {"stake": 3}, "replace": True})["replaced"] == 1
    assert board.table() == [(1, "ann", 20)]


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ([], "fields must be an object"),
        ({f"f{n}": 1 for n in range(17)}, "at most 16"),
        ({"a.b": 1}, "'a.b', which must be"),
        ({"place": 1}, "formulas have a use for"),
        ({"won": True}, "fields.won must be a number or a string"),
        ({"note": "x" * 101}, "fields.note must be 1 to 100"),
    ],
)
def test_bad_fields_reject_their_event_alone(api, fields, problem):
    reply = api.events({"user": "ann", "value": 1, "fields": fields}, {"user": "bob", "value": 1})

    assert (reply["recorded"], problem in reply["rejected"][0]["detail"]) == (1, True), reply


@pytest.mark.parametrize(
    ("steps", "problem"),
    [
        ({"where": 'symbol = "gold"'}, "where cannot be read at character 10"),
        ({"where": "symbol < 'gold'"}, "where cannot be read at character 10: text can only be compared"),
        ({"each": "'gold'"}, "each cannot be read at character 1"),
        ({"where": "1 = 1"}, "where names neither"),
        ({"each": "pick(place, 3)"}, "each uses place"),
        ({"where": "place = 1", "round": {"field": "race", "order": "lowest"}}, "where uses place"),
        ({"round": {"field": "race"}}, "round.order is required"),
        ({"round": {"field": "the race", "order": "lowest"}}, "round.field must be"),
        ({"round": {"field": "race", "order": "lowest", "best": 3}}, "round.best is not a known field"),
        ({"cap": 5}, "cap needs"),
        ({"perAggregate": "max"}, "perAggregate needs"),
        ({"per": "week", "dailyCap": 5}, "dailyCap is short for"),
        ({"per": "two weeks"}, "per must be day, week, month or a field"),
        ({"per": "value"}, "per must be day, week, month or a field, and value is a word that formulas"),
        ({"best": 3, "aggregate": "days"}, "aggregate cannot be days"),
    ],
)
def test_a_bad_step_is_refused_by_its_place(api, steps, problem):
    answer = api.post("/v1/leaderboards", definition(**measured(**steps)))

    assert (answer.status, f"measures[0].{problem}" in answer.detail) == (400, True), answer.detail


def test_a_field_that_recent_events_lack_gets_a_warning(api):
    send(api, "ann", 60, stake=2)
    misspelt = measured(each="value / Stake")
    warning = (
        "measures[0] reads the field Stake, and leaves out events without it. Recent ones have only stake."
    )

    assert not api.post("/v1/leaderboards", definition(**SLOTS)).meta.get("warnings")
    assert warning in api.post("/v1/leaderboards", definition(**misspelt)).meta["warnings"]
    assert warning in api.board(**SLOTS).edit(True, measures=misspelt["measures"]).meta["warnings"]


def test_an_import_fills_fields_and_knows_a_row_by_them_too(api):
    board = api.board(**SLOTS)
    mapping = {"fields": {"stake": "Bet", "game": "Game"}, "metric": "points", "createUsers": True}
    assert api.put("/v1/import-mappings/slots", mapping).data["fields"] == mapping["fields"]
    at = "2026-10-01T01:00:00Z"
    file = f"user,value,occurredAt,Bet,Game\nann,60,{at},$2.00,GER40\nann,60,{at},3,\n"

    assert sent(api, file, "mapping=slots")["report"]["recorded"] == 2
    assert sent(api, file, "mapping=slots")["report"]["duplicates"] == 2
    assert [each["fields"] for each in api.get("/v1/events").data] == [
        {"stake": 3},
        {"game": "GER40", "stake": 2},
    ]
    assert board.table() == [(1, "ann", 50)]

    api.put("/v1/import-mappings/slots", mapping | {"replace": True})
    sent(api, "user,value,occurredAt,Bet,Game\nann,5,2026-10-01T02:00:00Z,1,\n", "mapping=slots")
    changed = sent(api, "user,value,occurredAt,Bet,Game\nann,5,2026-10-01T02:00:00Z,5,\n", "mapping=slots")
    assert (changed["report"]["replaced"], board.table()) == (1, [(1, "ann", 51)])
    api.post(f"/v1/imports/{changed['_id']}/void", {"reason": "The wrong file"})
    run_jobs()
    assert board.table() == [(1, "ann", 55)]


def test_erasing_removes_fields_but_those_that_a_closed_period_was_worked_out_from(api, time):
    board = api.board(**SLOTS, **DAILY)
    send(api, "ann", 60, stake=2, note="Zeldaville")
    time.set("2026-10-02T01:00:00Z")
    run_jobs()
    send(api, "ann", 60, stake=3, note="Zeldaville")

    assert api.delete("/v1/users/ann").status == 200

    stored = EventDocument.collection().find({"metric": "points"}, sort=[("occurred_at", 1)])
    assert [each.get("fields") for each in stored] == [{"numbers": {"stake": "2"}}, None]
    assert not any("fields" in each for each in api.get("/v1/events").data)
    assert ([row["score"] for row in board.rows("2026-10-01")], api.problems()) == ([30], [])


def test_staff_type_fields_and_the_form_offers_those_that_events_have(api):
    board, admin = api.board(**SLOTS), Visitor.on_staff(api)
    api.user("ann")
    page = admin.get(member_page(api, "ann", "/events/new"))

    assert page.submit(metric="points", value="60", fields="stake", reason="Missed").status == 400
    page.submit(metric="points", value="60", fields="stake = 2\ngame = Reels", reason="Missed")

    assert board.table() == [(1, "ann", 30)]
    assert "Your recent events have the fields game, stake." in admin.get("/staff/campaigns/new").text
