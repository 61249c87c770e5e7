"""Two real seasons, replayed over HTTP. Their files are not part of the project."""

import csv
import json
import os
from collections import Counter, defaultdict
from datetime import datetime
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from tests.support.api import MONTHLY, paying, prize, run_jobs
from tests.support.contests import enter, team_table
from tests.support.time_travel import at

DATA = Path(os.environ.get("TEST_SEASONS_DIR") or Path(__file__).resolve().parents[3] / "shared" / "data")
LONDON = ZoneInfo("Europe/London")
FOOTBALL = {
    "startDate": "2023-08-11",
    "endDate": "2024-05-19",
    "timeZoneName": "Europe/London",
    "tieBreakField": "goals",
}
DEDUCTIONS = {"Everton FC": 8, "Nottingham Forest FC": 4}

pytestmark = pytest.mark.skipif(
    not DATA.is_dir(), reason="The seasons' files are neither in ../shared/data nor in TEST_SEASONS_DIR."
)


def rows(name):
    return list(csv.DictReader((DATA / name).read_text(encoding="utf-8").splitlines()))


def results():
    """(kick-off, club, points, goal difference) for each side of each match, in order."""
    sides = []
    for match in json.loads((DATA / "epl-2023-24-matches.json").read_bytes())["matches"]:
        kick_off = datetime.fromisoformat(f"{match['date']}T{match['time']}").replace(tzinfo=LONDON)
        home, away = match["score"]["ft"]
        for club, margin in ((match["team1"], home - away), (match["team2"], away - home)):
            sides.append((kick_off, club, 3 if margin > 0 else int(margin == 0), margin))
    return sorted(sides)


def record(api, sides):
    events = [
        {
            "user": club,
            "metric": metric,
            "value": value,
            "occurredAt": kick_off.isoformat(),
            "id": f"{club} {kick_off}",
        }
        for kick_off, club, points, margin in sides
        for metric, value in (("points", points), ("goals", margin))
    ]
    reply = api.events(*events)
    assert (reply["recorded"], reply["late"]) == (len(events), [])


def wallets(api):
    return {user["username"]: user["coins"] for user in api.get("/v1/users?limit=100").data if user["coins"]}


def test_formula_one_race_by_race_gives_the_published_table_and_pays_once(api, time):
    time.set("2021-03-01T00:00:00Z")
    board = api.board(startDate="28-03-2021", endDate="12-12-2021", **paying(1000, 500, prize((3, 10), 50)))
    events = []
    for day, race in groupby(rows("f1-2021-results.csv"), lambda row: row["race_date"]):
        time.set(f"{day}T20:00:00Z")
        finishers = [
            {
                "user": row["driver"],
                "value": Decimal(row["points"] or 0),
                "id": f"{day} {row['session']} {row['driver']}",
            }
            for row in race
        ]
        assert api.events(*finishers)["recorded"] == len(finishers)
        events += finishers
    time.set("2021-12-13T00:06:00Z")

    run_jobs()
    assert api.events(*events)["duplicates"] == len(events)
    run_jobs(recount=True)

    published = [
        (int(row["position"]), row["driver"], Decimal(row["points"]))
        for row in rows("f1-2021-table.csv")[:18]
    ]
    assert board.periods() == [("all-time", "archived")]
    assert board.table("all-time") == published
    assert wallets(api) == dict(
        zip((driver for _, driver, _ in published), [1000, 500] + [50] * 8, strict=False)
    )
    assert api.problems() == []


def test_football_loaded_afterwards_gives_the_published_table_and_pays_on_approval(api):
    api.field("goals")
    latest_first = results()[::-1]
    record(api, latest_first[:380])
    record(api, latest_first[380:])
    docked = {"action": "subtract", "occurredAt": "2024-05-01T12:00:00Z"}
    api.events(*({"user": club, "value": points} | docked for club, points in DEDUCTIONS.items()))
    board = api.board(**FOOTBALL, **paying(1000, prize((2, 7), 100)))

    run_jobs()
    assert wallets(api) == {}
    for _ in range(2):
        board.post("/periods/all-time/approve")
        run_jobs()

    published = [
        (int(row["position"]), row["club"], int(row["points"]), int(row["goal_difference"]))
        for row in rows("epl-2023-24-table.csv")
    ]
    assert [
        (row["rank"], row["user"]["username"], row["score"], row["tieBreakScore"])
        for row in board.rows("all-time")
    ] == published
    assert wallets(api) == {club: 1000 if rank == 1 else 100 for rank, club, _, _ in published[:7]}
    assert api.problems() == []


def test_football_month_by_month_in_london_agrees_with_a_count_of_its_own(api, time):
    api.field("goals")
    time.set("2023-08-01T00:00:00Z")
    board = api.board(**FOOTBALL, **MONTHLY, **paying(100), tiePolicy="duplicate")
    months = defaultdict(list)
    for side in results():
        months[f"{side[0]:%Y-%m}"].append(side)
    for sides in months.values():
        time.set(sides[-1][0])
        record(api, sides)
    time.set("2024-06-01T00:00:00Z")

    run_jobs()

    assert board.periods() == [(month, "archived") for month in months]
    resets = [at(period["start"]).astimezone(LONDON) for period in board.get("/periods").data[:-1]]
    assert {f"{reset:%d %H:%M %Z}" for reset in resets} == {"01 00:00 BST", "01 00:00 GMT"}
    winnings = Counter()
    for month, sides in months.items():
        points, goals = Counter(), Counter()
        for _, club, won, margin in sides:
            points[club] += won
            goals[club] += margin
        totals = {club: (points[club], goals[club]) for club in +points}
        ranks = {club: 1 + sum(other > total for other in totals.values()) for club, total in totals.items()}
        assert sorted(board.table(month)) == sorted((ranks[club], club, points[club]) for club in ranks), (
            month
        )
        winnings.update({club: 100 for club in ranks if ranks[club] == 1})
    assert wallets(api) == winnings
    assert api.problems() == []


def test_football_gives_the_published_table_from_wins_draws_and_deductions(api, time):
    time.set("2024-05-19T20:00:00Z")
    for metric in ("goals", "docked"):
        api.field(metric)
    measures = [
        {"name": "wins", "metric": "goals", "aggregate": "count", "minValue": 1},
        {"name": "draws", "metric": "goals", "aggregate": "count", "minValue": 0, "maxValue": 0},
        {"name": "deductions", "metric": "docked"},
    ]
    board = api.board(
        **FOOTBALL, rankingField=..., measures=measures, scoreFormula="3 * wins + draws - deductions"
    )
    record(api, results()[:380])
    record(api, results()[380:])
    api.events(*({"user": club, "metric": "docked", "value": docked} for club, docked in DEDUCTIONS.items()))
    published = [
        (int(row["position"]), row["club"], int(row["points"])) for row in rows("epl-2023-24-table.csv")
    ]
    assert board.table() == published

    time.advance(days=1)
    run_jobs()

    assert (board.table("all-time"), api.problems()) == (published, [])


def test_formula_one_drivers_as_teams_give_the_constructors_table(api, time):
    time.set("2021-12-12T20:00:00Z")
    results, totals = rows("f1-2021-results.csv"), Counter()
    board = api.board(startDate="2021-03-28", endDate="2021-12-12", teams={})
    for driver, constructor in {row["driver"]: row["constructor"] for row in results}.items():
        enter(board, driver, team=constructor)
    api.events(
        *(
            {
                "user": row["driver"],
                "value": float(row["points"]),
                "occurredAt": f"{row['race_date']}T15:00:00Z",
            }
            for row in results
        )
    )
    for row in results:
        totals[row["constructor"]] += Decimal(row["points"])

    time.advance(days=1)
    run_jobs()

    table = [(name, score) for _, name, score, _ in team_table(board, "all-time")]
    assert (table, [score for _, score in table[:3]]) == (totals.most_common(), [613.5, 585.5, 323.5])
