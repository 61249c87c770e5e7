"""Events shuffled, repeated, replaced and voided, against a calculation of the test's own."""

import random
from datetime import UTC, datetime, timedelta
from fractions import Fraction

import pytest

from tests.support.api import run_jobs

START = datetime(2026, 10, 1, tzinfo=UTC)
ZONE = timedelta(hours=-5)
LIMITS = {"minValue": -3, "maxValue": 8, "firstEvents": 4}
AGGREGATES = ("sum", "count", "days", "max", "min", "average", "first", "last", "change")
MEASURES = [
    *({"aggregate": each} | limits for each in AGGREGATES for limits in ({}, LIMITS)),
    {"aggregate": "sum", "dailyCap": 6},
    {"aggregate": "sum", "dailyCap": 6} | LIMITS,
]


def naive(measure, events):
    """`events` are (time, value) in order."""
    low, high = measure.get("minValue", -99), measure.get("maxValue", 99)
    allowed = [(at, value) for at, value in events if low <= value <= high]
    before = [value for at, value in allowed if at < START - ZONE]
    counted = [(at, value) for at, value in allowed if at >= START - ZONE][: measure.get("firstEvents")]
    if not counted:
        return None
    values, days = [value for _, value in counted], {}
    for at, value in counted:
        days[(at + ZONE).date()] = days.get((at + ZONE).date(), 0) + value
    return {
        "sum": sum(min(total, measure.get("dailyCap", 999)) for total in days.values()),
        "count": len(values),
        "days": len(days),
        "max": max(values),
        "min": min(values),
        "average": Fraction(sum(values), len(values)),
        "first": values[0],
        "last": values[-1],
        "change": values[-1] - (before[-1] if before else values[0]),
    }[measure["aggregate"]]


def naive_table(measure, events):
    """A third of the measure, and the earliest to reach a score first."""
    rows = []
    for user in {each["user"] for each in events}:
        own = sorted((each["at"], each["value"]) for each in events if each["user"] == user)
        if (result := naive(measure, own)) is not None:
            empty = 0 if measure["aggregate"] in ("sum", "count", "days") else None
            history = [(at, naive(measure, own[: index + 1])) for index, (at, _) in enumerate(own)]
            history = [
                (START.replace(year=2000), empty),
                *((at, empty if so_far is None else so_far) for at, so_far in history),
            ]
            changes = [at for (_, was), (at, now) in zip(history, history[1:], strict=False) if was != now]  # noqa: RUF007
            rows.append((-Fraction(result) / 3, max(changes, default=history[0][0]), user))
    return [(rank, user, round(-score, 9)) for rank, (score, _, user) in enumerate(sorted(rows), 1)]


def wire(event, **more):
    action = "subtract" if event["value"] < 0 else "add"
    content = {"value": abs(event["value"]), "action": action, "occurredAt": event["at"].isoformat()}
    return {"user": event["user"], "id": event["id"], **content, **more}


@pytest.mark.parametrize("seed", [1, 2])
def test_live_standings_archive_and_explanation_equal_a_naive_calculation(api, time, seed):
    chance, users = random.Random(seed), ["a", "b", "c", "d"]
    for user in users:
        api.user(user)
    time.set("2026-10-05T00:00:00Z")
    boards = [
        api.board(
            rankingField=...,
            measures=[{"name": "m", "metric": "points"} | each],
            scoreFormula="m / 3",
            timeZone=-300,
        )
        for each in MEASURES
    ]
    minutes = iter(chance.sample(range(-1_000, 5_000), 100))

    def event(id):
        at = START + timedelta(minutes=next(minutes))
        return {"id": id, "user": chance.choice(users), "value": chance.randint(-5, 10), "at": at}

    events = {id: event(id) for id in range(36)}
    sending = [wire(each) for each in [*events.values(), *chance.sample(list(events.values()), 8)]]
    chance.shuffle(sending)
    while sending:
        assert (
            api.events(*(sending.pop() for _ in range(min(len(sending), chance.randint(1, 6)))))["rejected"]
            == []
        )
    voided = chance.sample(list(events), 4)
    for id in voided:
        api.post(f"/v1/events/{api.get(f'/v1/events?id={id}').data[0]['_id']}/void", {"reason": "Wrong"})
        del events[id]
    for id in [voided[0], *chance.choices(list(events), k=6)]:
        events[id] = event(id)
        assert api.events(wire(events[id], replace=True))["replaced"] == 1
    expected = [naive_table(measure, list(events.values())) for measure in MEASURES]

    assert [board.table() for board in boards] == expected
    run_jobs()
    assert api.problems() == []
    for board in boards:
        board.post("/end")
    run_jobs()
    assert [board.table("all-time") for board in boards] == expected
    for board, table in zip(boards, expected, strict=True):
        rank, user, score = chance.choice(table)
        explanation = board.get(f"/periods/all-time/explain/{user}").data
        assert (explanation["rank"], explanation["score"], explanation["counted"][-1]["scoreAfter"]) == (
            rank,
            score,
            score,
        )
