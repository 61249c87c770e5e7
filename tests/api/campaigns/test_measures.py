"""Measures, formulas and qualifying, through the contests that people really run."""

import pytest

from tests.support.api import DAILY, definition, paying, run_jobs
from tests.support.contests import measured, trade, trading_board
from tests.support.hiding import masking, showing


def explained(board, user, period="all-time"):
    return board.get(f"/periods/{period}/explain/{user}").data


@pytest.fixture
def trading(api):
    board = trading_board(api, **paying(500, 200))
    for user, profit, deposit, trades in [
        ("a", 50, 100, 2),
        ("b", 300, 1000, 5),
        ("c", 0, 500, 6),
        ("d", -300, 1000, 9),
    ]:
        trade(api, user, profit, deposit, trades)
    api.events({"user": "e", "metric": "profit", "value": 10})
    return board


def test_the_best_return_among_those_with_five_trades_wins(api, trading):
    expected = [(1, "a", 50), (2, "b", 30), (3, "c", 0), (4, "d", -30)]
    assert trading.table() == expected
    assert [(row["qualified"], row["prize"] and row["prize"]["coins"]) for row in trading.rows()] == [
        (False, None), (True, 500), (True, 200), (True, None),
    ]  # fmt: skip
    assert trading.get("/standings/c?radius=0").data["prize"]["coins"] == 200
    assert [row["user"]["username"] for row in trading.get("/prize-preview").data["winners"]] == ["b", "c"]

    trading.finish()

    assert trading.table("all-time") == expected
    assert trading.rows("all-time")[0]["measures"] == {"profit": 50, "trades": 2, "deposit": 100}
    assert (api.coins("a", "b", "c", "d"), api.problems()) == ([0, 500, 200, 0], [])
    header, first, *_ = trading.get("/periods/all-time/standings.csv").text.splitlines()
    assert header.endswith("coins,xp,qualified,measure: profit,measure: trades,measure: deposit")
    assert first.endswith(",false,50,2,100")


def test_an_explanation_fills_in_the_sum_and_names_what_is_lacking(trading):
    a, d, e = (explained(trading, user) for user in "ade")

    assert (a["working"], a["lacks"]) == ("100 * 50 / 100 = 50", ["You made 2 trades; 5 are needed."])
    assert a["summary"].endswith("they do not qualify. They made 2 trades; 5 are needed.")
    assert (a["eligibility"]["mayWin"], d["working"], d["lacks"]) == (False, "100 * (-300) / 1000 = -30", [])
    assert (e["score"], e["rank"]) == (None, None)
    assert "100 * 10 / 0, which divides by zero" in e["summary"]
    assert "divides by zero" in trading.get("/standings/e").detail


def test_a_mask_hides_a_measure_from_others_also_as_a_tie_break(api, trading):
    trading.edit(**masking("deposit") | showing("profit"), tieBreakField="deposit")

    a, b, *_ = trading.seen_by(api.as_member("b")).rows()

    assert (a["measures"]["deposit"], a["tieBreakScore"], a["measures"]["profit"]) == ("***", None, 50)
    assert (b["measures"]["deposit"], b["tieBreakScore"]) == (1000, 1000)


def test_a_time_trial_takes_the_lowest_of_the_first_five_plausible_laps(api):
    board = api.board(**measured("min", minValue=30, firstEvents=5), rankOrder="lowest")
    api.events(*({"user": "a", "value": lap} for lap in (61, 2, 60, 59.5, 62, 63, 57)))
    api.score(b=59.75, c=2)

    assert board.table() == [(1, "a", 59.5), (2, "b", 59.75)]
    left_out = [(line["value"], line["reason"]) for line in explained(board, "a")["notCounted"]]
    assert left_out == [(2, "below-minimum"), (57, "beyond-first-events")]


def test_a_day_in_the_boards_zone_adds_at_most_the_cap(api, time):
    board = api.board(**measured(dailyCap=30_000), timeZoneName="Asia/Tokyo")
    time.set("2026-10-02T12:00:00Z")
    for at, steps in [("01T10:00", 20_000), ("01T14:59", 15_000), ("01T15:00", 1_000)]:
        api.score(f"2026-10-{at}:00Z", a=steps)

    lines = [(line["scoreAfter"], line["leftOut"]) for line in explained(board, "a")["counted"]]

    assert lines == [(20_000, {}), (30_000, {"m": "daily-cap"}), (31_000, {})]


def test_a_change_starts_from_the_last_value_before_the_period(api, time):
    board = api.board(**measured("change"), **DAILY)
    api.score("2026-10-01T09:00:00Z", a=320, b=7)
    api.score("2026-10-01T10:00:00Z", a=360, b=9)
    assert board.table() == [(1, "a", 40), (2, "b", 2)]

    api.score("2026-09-20T00:00:00Z", a=300)
    assert board.table() == [(1, "a", 60), (2, "b", 2)]
    time.advance(days=1)
    run_jobs()
    api.score("2026-09-21T00:00:00Z", a=310)
    api.score(a=365)

    assert (board.table(), api.problems()) == ([(1, "a", 5)], [])
    assert board.correct("2026-10-01").data["changes"] == []
    assert board.correct("2026-10-01", includeLate=True).data["changes"][0]["score"] == 50


def test_an_edit_of_the_rules_governs_the_open_period_and_spares_the_ended(api, time):
    board = api.board(**DAILY)
    api.events({"user": "a", "value": 1}, {"user": "a", "value": 1}, {"user": "b", "value": 5})
    time.advance(days=1)
    api.events({"user": "a", "value": 1}, {"user": "a", "value": 1}, {"user": "b", "value": 5})

    edited = board.edit(
        measures=[{"name": "n", "metric": "points", "aggregate": "count"}], scoreFormula="n"
    ).data
    run_jobs()

    assert ("rankBy" in edited, board.edit(**edited).meta.get("warnings")) == (False, None)
    assert (board.table("2026-10-01"), board.table()) == (
        [(1, "b", 5), (2, "a", 2)],
        [(1, "a", 2), (2, "b", 1)],
    )
    assert "scoreFormula" not in board.edit(rankingField="points").data


def test_zero_is_ranked_with_a_formula_or_on_request(api):
    boards = [
        api.board(**settings)
        for settings in ({}, {"rankZero": True}, measured(), measured() | {"rankZero": False})
    ]
    api.score(a=0)

    assert [len(board.rows()) for board in boards] == [0, 1, 1, 0]


def test_a_tie_break_without_a_value_comes_last(api):
    api.field("time")
    measures = [{"name": "best", "metric": "time", "aggregate": "min"}]
    board = api.board(measures=measures, tieBreakField="best", rankOrder="lowest")
    api.score(a=1, b=1, c=1)
    api.events({"user": "b", "metric": "time", "value": 9}, {"user": "c", "metric": "time", "value": 8})

    assert [(row["user"]["username"], row["tieBreakScore"]) for row in board.rows()] == [
        ("c", 8),
        ("b", 9),
        ("a", None),
    ]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (measured() | {"scoreFormula": "m +* 2"}, "scoreFormula cannot be read at character 4"),
        (measured() | {"scoreFormula": "score"}, "score is not a measure"),
        (measured() | {"scoreFormula": "1 + 1"}, "scoreFormula uses no measure"),
        (measured() | {"qualifyWhen": "m > 1 and n"}, "qualifyWhen cannot be read at character 11"),
        (measured() | {"rankingField": "points"}, "cannot both be given"),
        (measured(metric="nothing"), "measures[0].metric"),
        (measured(name="two words"), "measures[0].name must be letters"),
        (measured(name="score"), "measures[0].name cannot be score"),
        (measured("max", dailyCap=5), "measures[0].dailyCap needs a sum"),
        (measured(minValue=5, maxValue=4), "measures[0].maxValue is below"),
        ({"measures": measured()["measures"] * 2}, "measures[1].name is that of an earlier"),
        ({"measures": measured()["measures"] * 13}, "measures must hold 0 to 12"),
    ],
)
def test_bad_rules_are_refused_by_their_place_and_nothing_is_stored(api, settings, words):
    answer = api.post("/v1/leaderboards", definition(**settings))

    assert (answer.status, api.get("/v1/leaderboards").data) == (400, [])
    assert words in answer.detail
