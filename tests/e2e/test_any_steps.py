"""Events shuffled, repeated, replaced and voided under every step, against a naive calculation."""

import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from itertools import accumulate

import pytest

from tests.support.api import run_jobs

START, ZONE = datetime(2026, 10, 1, 5, tzinfo=UTC), timedelta(hours=-5)
USERS, BOARDS = "abcde", 14
CONDITIONS = {
    "value > -3 and size < 4": lambda event: "size" in event and event["value"] > -3 and event["size"] < 4,
    "race != 'SPA'": lambda event: "race" in event and event["race"].lower() != "spa",
}
FORMULAS = {
    "value / size": lambda event: Fraction(event["value"], event["size"]) if event["size"] else None,
    "pick(place, 12, 10, 8)": lambda event: (12, 10, 8, 0, 0)[event["place"] - 1],
    "value + finishers - place": lambda event: event["value"] + event["finishers"] - event["place"],
}
MARKS = {"lowest": lambda e: e["value"], "highest": lambda e: -e["value"], "earliest": lambda e: e["at"]}
PARTS = {
    "day": lambda event: (event["at"] + ZONE).date(),
    "week": lambda event: (event["at"] + ZONE).isocalendar()[:2],
    "month": lambda event: (event["at"] + ZONE).month,
    "race": lambda event: event["race"].lower(),
}
AGGREGATES = {
    "sum": sum,
    "count": len,
    "max": max,
    "min": min,
    "average": lambda numbers: Fraction(sum(numbers), len(numbers)),
    "first": lambda numbers: numbers[0],
    "last": lambda numbers: numbers[-1],
    "lowPoint": lambda numbers: min(accumulate(numbers)),
    "drawdown": lambda numbers: max(
        100 * Fraction(peak - each) / peak if peak > 0 else 0
        for peak, each in zip(accumulate(numbers, max), numbers, strict=True)
    ),
}


def any_measure(chance):
    has_rounds, per = chance.random() < 0.5, chance.choice([None, None, *PARTS])
    steps = {
        "where": chance.choice([None, *CONDITIONS]),
        "firstEvents": chance.choice([None, None, 6]),
        "round": {"field": "race", "order": chance.choice([*MARKS])} if has_rounds else None,
        "each": chance.choice([None, *FORMULAS][: None if has_rounds else 2]),
        "per": per,
        "perAggregate": per and chance.choice([None, None, None, *AGGREGATES]),
        "cap": per and chance.choice([None, 7]),
        "best": chance.choice([None, 1, 3]),
        "aggregate": chance.choice(["sum"] * 4 + [*AGGREGATES]),
    }
    return {name: each for name, each in steps.items() if each}


def passing(steps, events):
    """One member's, up to `firstEvents`."""
    needs = {"race"} if "round" in steps or steps.get("per") == "race" else set()
    needs |= {"size"} if steps.get("each") == "value / size" else set()
    found = [
        each for each in events if needs <= each.keys() and CONDITIONS.get(steps.get("where"), bool)(each)
    ]
    if "round" not in steps and "each" in steps:
        found = [each for each in found if FORMULAS[steps["each"]](each) is not None]
    return found[: steps.get("firstEvents")]


def with_places(steps, events):
    mark, rounds = MARKS[steps["round"]["order"]], defaultdict(dict)
    for each in events:
        best = rounds[each["race"].lower()]
        best[each["user"]] = min(best.get(each["user"], each), each, key=mark)
    return [
        each | {"place": 1 + sum(mark(other) < mark(each) for other in best.values()), "finishers": len(best)}
        for best in rounds.values()
        for each in best.values()
    ]


def naive_score(steps, is_lowest, events):
    parts = defaultdict(list)
    for each in sorted(events, key=lambda each: each["at"]):
        if (number := FORMULAS.get(steps.get("each"), lambda event: event["value"])(each)) is not None:
            parts[PARTS[steps["per"]](each) if "per" in steps else each["id"]].append(
                round(Fraction(number), 9)
            )
    within = AGGREGATES[steps.get("perAggregate", "sum")]
    numbers = [min(round(Fraction(within(each)), 9), steps.get("cap", 10**9)) for each in parts.values()]
    best = sorted(range(len(numbers)), key=lambda at: numbers[at] * (1 if is_lowest else -1))
    kept = [numbers[at] for at in sorted(best[: steps.get("best")])]
    if not kept:
        return 0 if steps["aggregate"] in ("sum", "count") else None
    return round(Fraction(AGGREGATES[steps["aggregate"]](kept)), 9)


def naive_scores(steps, is_lowest, events):
    events = sorted(events, key=lambda each: each["at"])
    events = [each for user in USERS for each in passing(steps, [e for e in events if e["user"] == user])]
    events = with_places(steps, events) if "round" in steps else events
    own = {user: [each for each in events if each["user"] == user] for user in USERS}
    scores = {user: naive_score(steps, is_lowest, its) for user, its in own.items() if its}
    return {user: score for user, score in scores.items() if score is not None}


def wire(event, **more):
    fields = {name: event[name] for name in ("race", "size") if name in event}
    action = "subtract" if event["value"] < 0 else "add"
    content = {"value": abs(event["value"]), "action": action, "occurredAt": event["at"].isoformat()}
    return {"user": event["user"], "id": event["id"], "fields": fields, **content, **more}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_live_standings_archive_and_explanation_equal_a_naive_calculation(api, time, seed):
    chance = random.Random(seed)
    for user in USERS:
        api.user(user)
    time.set("2026-11-10T00:00:00Z")
    rules = [(any_measure(chance), chance.random() < 0.3) for _ in range(BOARDS)]
    boards = [
        api.board(
            rankingField=...,
            measures=[{"name": "m", "metric": "points"} | steps],
            scoreFormula="m",
            rankOrder="lowest" if is_lowest else "highest",
            timeZone=-300,
        )
        for steps, is_lowest in rules
    ]
    days = chance.sample(range(39), 9)
    times = iter(
        chance.sample([START + timedelta(day, 3_600 * hour) for day in days for hour in range(24)], 99)
    )

    def event(id):
        fields = {
            "race": chance.choice(["Spa", "spa", "Monza", "Imola", "Zolder"]),
            "size": chance.randint(0, 4),
        }
        fields = {name: each for name, each in fields.items() if chance.random() < 0.9}
        return {
            "id": id,
            "user": chance.choice(USERS),
            "value": chance.randint(-5, 10),
            "at": next(times),
        } | fields

    events = {id: event(id) for id in range(45)}
    in_order = sorted(events.values(), key=lambda each: each["at"])
    # The last third comes in order, and so is added to rows that have been stored.
    shuffled = [*in_order[:30], *chance.sample(in_order[:30], 6)]
    chance.shuffle(shuffled)
    sending = [wire(each) for each in (*shuffled, *in_order[30:])]
    while sending:
        count = chance.randint(2, 9)
        assert api.events(*sending[:count])["rejected"] == []
        del sending[:count]

    def check(period=None):
        for board, (steps, is_lowest) in zip(boards, rules, strict=True):
            expected, table = naive_scores(steps, is_lowest, events.values()), board.table(period)
            assert {user: Fraction(score) for _, user, score in table} == expected, steps
            assert [row[2] for row in table] == sorted((row[2] for row in table), reverse=not is_lowest)
            for rank, user, score in chance.sample(table, min(len(table), 1)):
                told = board.get(f"/periods/all-time/explain/{user}?limit=100").data
                last = max(told["counted"] + told["notCounted"], key=lambda line: line["occurredAt"])
                assert (told["rank"], told["score"], last["scoreAfter"]) == (rank, score, score), steps

    check()
    voided = chance.sample(list(events), 3)
    for id in voided:
        api.post(f"/v1/events/{api.get(f'/v1/events?id={id}').data[0]['_id']}/void", {"reason": "Wrong"})
        del events[id]
    for id in [voided[0], *chance.choices(list(events), k=3)]:
        events[id] = event(id)
        assert api.events(wire(events[id], replace=True))["replaced"] == 1
    check()
    run_jobs()
    assert api.problems() == []
    for board in boards:
        board.post("/end")
    run_jobs()
    check("all-time")
    assert api.problems() == []
