"""Requests against the floors, and a large board against a small one."""

from tests.bench.boards import FLOOR_READ, FLOOR_WRITE, fill
from tests.bench.report import Line, at_least, at_most, served

# Batches take a second each, and those that the end of a round cuts off are not counted.
BATCH_SECONDS = 20


def requests(rig, large):
    small = fill(rig, large.members // 100)
    with rig.scheduler():
        reads = rig.compare(
            floor=FLOOR_READ,
            top=large.top,
            own_rank=large.own_rank,
            small_own_rank=small.own_rank,
            any_page=large.any_page,
            small_any_page=small.any_page,
        )
        writes = rig.compare(floor=FLOOR_WRITE, write=large.write, small_write=small.write)
        events = rig.measure(large.batches, BATCH_SECONDS).rate * large.batches.events

    def against(floor, name, figures, target):
        return served(figures), at_least(figures.rate / floor.rate, target, name)

    yield Line("Floor read", served(reads["floor"]))
    yield Line("Floor write", served(writes["floor"]))
    yield Line("One event a request", *against(writes["floor"], "floor write", writes["write"], 0.4))
    yield Line(
        "Batches of 1,000, four clients",
        f"{events:,.0f} events/s",
        at_least(events / writes["floor"].rate, 2.5, "floor write"),
    )
    yield Line("Top 100", *against(reads["floor"], "floor read", reads["top"], 2))
    yield Line("Own rank, 5 rows each side", *against(reads["floor"], "floor read", reads["own_rank"], 0.2))
    for work, name in (("Own rank", "own_rank"), ("A page at any depth", "any_page"), ("A write", "write")):
        big, little = ((reads | writes)[each].median_ms for each in (name, f"small_{name}"))
        yield Line(
            f"{work}, {large.members:,} entrants against {small.members:,}",
            f"median {big:.1f} ms against {little:.1f} ms",
            at_most(big / little, 1.5, "the latency"),
        )
