"""Requests against the floors, and a large board against a small one."""

from tests.bench import wrk
from tests.bench.boards import FLOOR_READ, FLOOR_WRITE, fill, open_boards, sign_in
from tests.bench.report import Line, at_least, at_most, served
from tests.bench.wrk import Load
from tests.support.public_board import address_of

# Batches take a second each, and those that the end of a round cuts off are not counted.
BATCH_SECONDS = 20
# By then most members have been seen by both workers, as they have a minute after opening a board.
WARMING_SECONDS = 15
EVENTS_A_SECOND = 100


def members_reading(rig, large):
    tokens = sign_in(rig, large)
    own_rank = Load(f"{large.board.path}/standings/me?radius=5", tokens=tokens)
    top = Load(f"{large.board.path}/standings?limit=100", tokens=tokens)
    refresh = Load(address_of(large.board), tokens=open_boards(large, tokens))
    rig.measure(own_rank, WARMING_SECONDS)
    with rig.scheduler():
        quiet = rig.compare(floor=FLOOR_READ, own_rank=own_rank, top=top, refresh=refresh)
        busy, arrived = {}, []
        for name, load in {"refresh": refresh, "own_rank": own_rank, "top": top}.items():
            with wrk.alongside(rig.address, large.write.using(pace=EVENTS_A_SECOND)) as writes:
                rig.measure(load, WARMING_SECONDS // 2)
                busy[name] = rig.measure(load, rig.seconds * rig.rounds)
            arrived.append(writes.rate)
    floor = quiet["floor"]
    meanwhile = f"while {min(arrived):.0f} events a second arrive"
    yield Line("Floor read", served(floor))
    yield _against(floor, "A member's own rank, 5 rows each side", quiet["own_rank"], 0.6)
    yield _against(floor, "A member's top 100", quiet["top"], 1.2)
    yield _against(floor, "A member's refresh of the public board, unchanged", quiet["refresh"], 0.9)
    yield _against(floor, f"The refresh {meanwhile}", busy["refresh"], 0.4)
    yield _against(floor, f"The own rank {meanwhile}", busy["own_rank"])
    yield _against(floor, f"The top 100 {meanwhile}", busy["top"])


def requests(rig, large):
    small = fill(rig, large.members // 100)
    with rig.scheduler():
        reads = rig.compare(
            floor=FLOOR_READ,
            own_rank=large.own_rank,
            any_page=large.any_page,
            small_any_page=small.any_page,
        )
        writes = rig.compare(floor=FLOOR_WRITE, write=large.write, small_write=small.write)
        events = rig.measure(large.batches, BATCH_SECONDS).rate * large.batches.events

    yield Line("Floor write", served(writes["floor"]))
    yield _against(writes["floor"], "One event a request", writes["write"], 0.8, "floor write")
    yield Line(
        "Batches of 1,000, four clients",
        f"{events:,.0f} events/s",
        at_least(events / writes["floor"].rate, 6, "floor write"),
    )
    yield _against(reads["floor"], "The rank of a member who is not in memory", reads["own_rank"], 0.2)
    for work, name in (("A page at any depth", "any_page"), ("A write", "write")):
        big, little = ((reads | writes)[each].median_ms for each in (name, f"small_{name}"))
        yield Line(
            f"{work}, {large.members:,} entrants against {small.members:,}",
            f"median {big:.1f} ms against {little:.1f} ms",
            at_most(big / little, 1.5, "the latency"),
        )


def _against(floor, work, figures, target=None, name="floor read"):
    ratio = figures.rate / floor.rate
    return Line(work, served(figures), at_least(ratio, target, name) if target else f"{ratio:.2f} x {name}")
