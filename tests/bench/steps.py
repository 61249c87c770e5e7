"""Measures with steps, and a series of rounds, each against a plain board."""

import random
import time
from datetime import UTC, datetime

from app.storage.batches import batches
from tests.bench.boards import fill, yesterday
from tests.bench.contests import FEW_EVENTS, FEW_MEMBERS, costs
from tests.bench.report import Line, at_most
from tests.support.contests import measured, send
from tests.support.server import wait_until

STEPS = measured(where="stake >= 1", each="value / stake", per="day", best=5)
EVENT = '{"user":"{member}","metric":"points","value":{value},"id":"{id}","fields":{"stake":2}}'
SERIES = measured(
    round={"field": "race", "order": "lowest"}, each="pick(place, 25, 18, 15, 12, 10, 8, 6, 4, 2, 1)"
)
ROUNDS, MOST_SECONDS = 20, 5


def writes(rig, _large):
    plain = fill(rig, FEW_MEMBERS)
    light, heavy = (_with_history(rig, events) for events in (FEW_EVENTS, 10 * FEW_EVENTS))
    with rig.scheduler():
        rates = rig.compare(plain=plain.write, light=light, heavy=heavy)
    yield costs("A write with `where`, `each`, `per` and `best`", rates["light"], rates["plain"], 2, "plain")
    yield costs(
        "The same, for members with ten times the events", rates["heavy"], rates["light"], 1.5, "the fewer"
    )


def a_series(rig, large):
    size = large.members // 100
    plain, series = _raced(rig, size), _raced(rig, size, **SERIES)
    with rig.scheduler():
        send(series.api, "m0", 0, race="warm-up")  # The scheduler takes seconds to start.
        wait_until(lambda: _is_current(series))
        start = time.perf_counter()
        send(series.api, "newcomer", 0, race=1)
        wait_until(lambda: series.get("/standings/newcomer").status == 200)
        shown = time.perf_counter() - start
        wait_until(lambda: _is_current(series))
        settled = time.perf_counter() - start
    yield Line(
        f"A new first place in a series of {ROUNDS} rounds and {size:,} entrants",
        f"shown after {shown:.1f} s; every row after {settled:.1f} s",
        f"within {MOST_SECONDS} s: {'met' if shown <= MOST_SECONDS else 'MISSED'}",
    )
    plain_close, series_close = (_closed(rig, board) for board in (plain, series))
    yield Line(
        "Its close",
        f"{series_close.seconds:.1f} s, {series_close.megabytes:.0f} MB; plain {plain_close.seconds:.1f} s",
        at_most(series_close.seconds / plain_close.seconds, 3, "plain"),
    )


def _with_history(rig, events):
    filled = fill(rig, FEW_MEMBERS)
    filled.board.edit(True, measures=STEPS["measures"], scoreFormula="m")
    history = ({"user": f"m{n % FEW_MEMBERS + 1}", "value": n} for n in range(FEW_MEMBERS * events))
    for batch in batches((each | {"fields": {"stake": 2}} for each in history), 1_000):
        filled.api.events(*batch)
    return filled.write.using(event=EVENT)


def _raced(rig, size, **settings):
    api, times, file = rig.new_api(), random.Random(size), rig.folder / "races.csv"
    with file.open("w") as rows:
        rows.write("user,metric,value,race\n")
        for race in range(1, ROUNDS + 1):
            rows.writelines(f"m{n},points,{times.randint(1, 10**6)},{race}\n" for n in range(size))
    options = ("--create-users", "--field", "race=race", "--occurred-at", datetime.now(UTC).isoformat())
    rig.run("import", str(file), "--community", api.community, *options)
    board = api.board(startDate=yesterday(), **settings)
    rig.run("jobs", "run")
    assert board.get("/standings").meta["total"] == size
    return board


def _is_current(board):
    return board.get("/standings").meta.get("isCurrent", True)


def _closed(rig, board):
    assert board.post("/end").status == 200
    return rig.run("jobs", "run")
