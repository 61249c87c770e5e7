"""Requests to a large board, and against a small one."""

from tests.bench import wrk
from tests.bench.boards import SIGNED_IN, fill, sign_in
from tests.bench.report import Line, at_most, served
from tests.bench.rig import WORKERS
from tests.bench.wrk import Load

# Batches take a second each, and those that the end of a round cuts off are not counted.
BATCH_SECONDS = 20
WARMING_SECONDS = 15
# Of each member at each worker. By then 99% have been seen there, as they have soon after opening a board.
WARMING_LOOKS = 5
EVENTS_A_SECOND = 100


def warm(rig, load):
    """By the number of requests, so that a slow machine does not go on to measure first looks."""
    left = WARMING_LOOKS * SIGNED_IN * WORKERS
    while left > 0:
        left -= rig.measure(load, seconds=3).requests


def members_reading(rig, large):
    tokens = sign_in(rig, large)
    own_rank = Load(f"{large.board.path}/standings/me?radius=5", tokens=tokens)
    top = Load(f"{large.board.path}/standings?limit=100", tokens=tokens)
    warm(rig, own_rank)
    with rig.scheduler():
        quiet = rig.compare(own_rank=own_rank, top=top)
        busy, arrived = {}, []
        for name, load in {"own_rank": own_rank, "top": top}.items():
            with wrk.alongside(rig.address, large.write.using(pace=EVENTS_A_SECOND)) as writes:
                rig.measure(load, WARMING_SECONDS // 2)
                busy[name] = rig.measure(load, rig.seconds * rig.rounds)
            arrived.append(writes.rate)
    for name, work in {
        "own_rank": "A member's own rank, 5 rows each side",
        "top": "A member's top 100",
    }.items():
        yield Line(work, served(quiet[name]))
        yield Line(f"The same while {min(arrived):.0f} events a second arrive", served(busy[name]))


def requests(rig, large):
    small = fill(rig, large.members // 100)
    with rig.scheduler():
        reads = rig.compare(
            own_rank=large.own_rank,
            any_page=large.any_page,
            small_any_page=small.any_page,
        )
        writes = rig.compare(write=large.write, small_write=small.write)
        events = rig.measure(large.batches, BATCH_SECONDS).rate * large.batches.events

    yield Line("One event a request", served(writes["write"]))
    yield Line("Batches of 1,000, four clients", f"{events:,.0f} events/s")
    yield Line("The rank of a member who is not in memory", served(reads["own_rank"]))
    for work, name in (("A page at any depth", "any_page"), ("A write", "write")):
        big, little = ((reads | writes)[each].median_ms for each in (name, f"small_{name}"))
        yield Line(
            f"{work}, {large.members:,} entrants against {small.members:,}",
            f"median {big:.1f} ms against {little:.1f} ms",
            at_most(big / little, 1.5, "the latency"),
        )
