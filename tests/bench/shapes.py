"""Boards and members of awkward shapes."""

import time
from datetime import UTC, datetime, timedelta

from tests.bench import wrk
from tests.bench.boards import FLOOR_WRITE, Filled, fill, yesterday
from tests.bench.report import Line, served
from tests.support.api import MONTHLY, paying, prize

HEAVY_EVENTS = 100_000
FILLING_SECONDS = 30


def fan_out(rig, large):
    filters = {"allowedTimeFilters": ["daily", "weekly", "yearly"]}
    fed = fill(rig, large.members // 100, **MONTHLY, **filters)
    for _ in range(4):
        fed.api.board(startDate=yesterday(), **MONTHLY, **filters)
    rig.run("jobs", "run")
    with rig.scheduler():
        figures = rig.compare(floor=FLOOR_WRITE, write=fed.write)
    ratio = figures["write"].rate / figures["floor"].rate
    work = "An event that feeds 5 boards with 3 time filters each"
    yield Line(work, f"{served(figures['write'])}; {ratio:.2f} x floor write")


def a_period_filling_fast(rig, large):
    api = rig.new_api()
    fresh = Filled(api.board(startDate=yesterday()), large.members)
    api.events(*({"user": f"m{number}", "value": number} for number in range(1, 1_001)))
    reader = fresh.own_rank.using(members=1_000, connections=2)
    with rig.scheduler(), wrk.alongside(rig.address, reader) as reads:
        rig.measure(fresh.batches, FILLING_SECONDS)
    entrants = fresh.board.get("/standings").meta["total"]
    yield Line(f"Own rank while a new period fills to {entrants:,} in {FILLING_SECONDS} s", served(reads))


def everybody_tied(rig, large):
    tied = fill(rig, large.members // 10, highest=1, tiePolicy="split", **paying(prize((1, 10), 100)))
    figures = rig.compare(own_rank=tied.own_rank, any_page=tied.any_page)
    work = f"{tied.members:,} entrants with one score and joint ranks"
    yield Line(f"{work}: own rank", served(figures["own_rank"]))
    yield Line(f"{work}: any page", served(figures["any_page"]))


def a_heavy_member(rig, _large):
    api = rig.new_api()
    board = api.board(startDate=yesterday())
    for _ in range(HEAVY_EVENTS // 1_000):
        api.events(*[{"user": "heavy", "value": 1}] * 1_000)
    earlier = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
    event = api.get("/v1/events?limit=1").data[0]["_id"]
    calls = {
        "a write": lambda: api.score(heavy=1),
        "a backdated write": lambda: api.score(at=earlier, heavy=1),
        "own rank": lambda: board.get("/standings/heavy").data,
        "a void": lambda: api.post(f"/v1/events/{event}/void", {"reason": "A test"}).data,
        "a backdated overwrite": lambda: api.events(
            {"user": "heavy", "value": 5, "action": "overwrite", "occurredAt": earlier}
        ),
        "an explanation": lambda: board.get("/periods/all-time/explain/heavy").data,
    }
    times = ", ".join(f"{name} {_milliseconds(call):,.0f} ms" for name, call in calls.items())
    yield Line(f"One member with {HEAVY_EVENTS:,} events", times)


def _milliseconds(call):
    start = time.perf_counter()
    call()
    return (time.perf_counter() - start) * 1000
