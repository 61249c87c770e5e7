"""Boards and members of awkward shapes."""

import time
from datetime import UTC, datetime, timedelta
from functools import partial
from statistics import median

from tests.bench import wrk
from tests.bench.boards import Filled, fill, yesterday
from tests.bench.closing import close
from tests.bench.report import Line, at_most, served
from tests.support.api import MONTHLY, paying, prize

HEAVY_EVENTS = 100_000
FILLING_SECONDS = 30
BOARDS, REPEATS = (10, 100, 1_000), 21


def fan_out(rig, large):
    filters = {"allowedTimeFilters": ["daily", "weekly", "yearly"]}
    fed = fill(rig, large.members // 100, **MONTHLY, **filters)
    plain = fill(rig, fed.members)
    for _ in range(4):
        fed.api.board(startDate=yesterday(), **MONTHLY, **filters)
    rig.run("jobs", "run")
    with rig.scheduler():
        figures = rig.compare(plain=plain.write, fed=fed.write)
    ratio = figures["plain"].rate / figures["fed"].rate
    work = "An event that feeds 5 boards with 3 time filters each"
    yield Line(work, f"{served(figures['fed'])}; costs {ratio:.2f} x one that feeds one table")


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


def many_boards(rig, _large):
    """The community has ever more boards, first of other metrics and then of the event's own."""
    for work, metric_of in (("feeds one of", "other{}".format), ("feeds all of", lambda _: "points")):
        api, made, times = rig.new_api(), 1, []
        api.board(startDate=yesterday())
        for wanted in BOARDS:
            for number in range(made, wanted):
                if (metric := metric_of(number)) != "points":
                    api.field(metric)
                api.board(startDate=yesterday(), rankingField=metric)
            made = wanted
            rig.run("jobs", "run")
            times.append(median(_milliseconds(partial(api.score, ann=1)) for _ in range(REPEATS)))
        figures = ", ".join(
            f"{each:.0f} ms with {count:,}" for count, each in zip(BOARDS, times, strict=True)
        )
        yield Line(f"One event that {work} the community's boards", figures)


def explanations(rig, large):
    filled, winners = fill(rig, large.members // 50), (large.members // 1_000, large.members // 100)
    live = [filled.api.board(startDate=yesterday(), **paying(prize((1, each), 10))) for each in winners]
    archived = [close(rig, filled, each)[0] for each in winners]
    for state, boards in (("open", live), ("archived", archived)):
        paths = (f"/periods/all-time/explain/m{number}" for number in range(1, 3 * REPEATS))
        rounds = [
            [_milliseconds(lambda b=board, p=path: b.get(p).data) for board in boards] for path in paths
        ]
        few, many = map(median, zip(*rounds, strict=True))
        figures = f"{few:.0f} ms with {winners[0]:,} winners, {many:.0f} ms with {winners[1]:,}"
        yield Line(f"An explanation in an {state} period", figures, at_most(many / few, 1.5, "the smaller"))


def _milliseconds(call):
    start = time.perf_counter()
    call()
    return (time.perf_counter() - start) * 1000
