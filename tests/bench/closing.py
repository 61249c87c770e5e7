"""Closing: one large period, and what that does to requests."""

import time
from datetime import UTC, datetime

import requests

from tests.bench import wrk
from tests.bench.boards import fill, yesterday
from tests.bench.report import Line, at_most
from tests.support.api import paying, prize

MOST_MEGABYTES = 500
MOST_SECONDS_FOR_A_MILLION = 69


def one_large_period(rig, large):
    medium, winners = fill(rig, large.members // 10), large.members // 100
    board, cost = close(rig, large, winners)
    _, alone = close(rig, large, winners, on_one_core=True)
    _, medium_cost = close(rig, medium, winners)
    verdicts = [f"under {MOST_MEGABYTES} MB: {'met' if cost.megabytes < MOST_MEGABYTES else 'MISSED'}"]
    if large.members >= 10**6:  # In a smaller close, starting the processes weighs too much.
        most = MOST_SECONDS_FOR_A_MILLION * large.members / 10**6
        verdicts.insert(0, f"within {most:.0f} s: {'met' if cost.seconds <= most else 'MISSED'}")
    yield Line(
        f"Recount, archive and pay the top {winners:,} of {large.members:,}",
        f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB in all its processes",
        "; ".join(verdicts),
    )
    yield Line(
        "The same in one process on one core, with MongoDB on any",
        f"{alone.seconds:.1f} s, {alone.megabytes:.0f} MB; {alone.seconds / cost.seconds:.2f} x the time",
    )
    yield Line(
        f"The shared close against one of {medium.members:,}",
        f"{medium_cost.seconds:.1f} s, {medium_cost.megabytes:.0f} MB for the smaller",
        at_most(cost.seconds / medium_cost.seconds, 12, "the time"),
    )
    yield Line("Storage with indexes, in bytes for each", _bytes_each(rig))
    yield Line(f"CSV export of {large.members:,} rows", f"{_export(rig, board, large.members):.0f} s")


def requests_meanwhile(rig, large):
    def p99_during(work):
        with (
            wrk.alongside(rig.address, large.own_rank.using(connections=2)) as reads,
            wrk.alongside(rig.address, large.write.using(connections=2)) as writes,
        ):
            start = time.perf_counter()
            work()
        seconds = time.perf_counter() - start
        return f"own rank p99 {reads.p99_ms:.0f} ms, write p99 {writes.p99_ms:.0f} ms, over {seconds:.0f} s"

    recount = {"recount_at": datetime.now(UTC)}
    yield Line("Two readers and two writers, no job running", p99_during(lambda: time.sleep(10)))
    yield Line("The same while the large period closes", p99_during(lambda: close(rig, large, 1_000)))
    rig.database.boards.update_one({"slug": large.board.created["slug"]}, {"$set": recount})
    yield Line("The same while the large board is recounted", p99_during(lambda: rig.run("jobs", "run")))


def close(rig, filled, winners, on_one_core=False, **settings):
    """A second board on the same events, so that the first stays live."""
    board = filled.api.board(startDate=yesterday(), **paying(prize((1, winners), 10)) | settings)
    assert board.post("/end").status == 200
    cost = rig.run("jobs", "run", on_one_core=on_one_core)
    (period,) = board.get("/periods").data
    assert period["entrants"] == filled.members
    assert board.get("/periods/all-time/payouts?state=paid").meta["total"] == winners
    return board, cost


def _bytes_each(rig):
    rig.database.client.admin.command("fsync")
    kinds = {"member": "members", "event": "events", "standing": "standings", "archived row": "archive_rows"}
    sizes = {
        kind: rig.database[name].aggregate([{"$collStats": {"storageStats": {}}}]).next()["storageStats"]
        for kind, name in kinds.items()
    }
    return "; ".join(
        f"{kind} {size['totalSize'] / size['count']:.0f} on disk, {size['size'] / size['count']:.0f} unpacked"
        for kind, size in sizes.items()
    )


def _export(rig, board, rows):
    start = time.perf_counter()
    with requests.Session() as session:
        session.trust_env = False
        reply = session.get(
            f"{rig.address}{board.path}/periods/all-time/standings.csv",
            headers={"Authorization": f"Bearer {board.api.token}"},
            stream=True,
        )
        assert sum(chunk.count(b"\n") for chunk in reply.iter_content(2**16)) == rows + 1
    return time.perf_counter() - start
