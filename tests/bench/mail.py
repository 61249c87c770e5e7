"""Many winners' messages, and what they cost a neighbour."""

import time
from datetime import datetime

import psutil

from tests.bench.boards import yesterday
from tests.bench.neighbours import MOST_SECONDS
from tests.bench.report import Line, at_most
from tests.support.access import turn_on
from tests.support.api import paying, prize
from tests.support.server import ending_in, wait_until

WINNERS, AT_ONCE = 10_000, 1_000
NEIGHBOUR = "neighbour@example.com"
ENDS_AFTER_SECONDS = 2


def many_winners(rig, _large, winners=WINNERS):
    server = rig.mail_server
    *_, small_peak = _send_all(rig, winners // 10)
    seconds, waits, peak = _send_all(rig, winners)
    server.received.clear()
    yield Line(
        f"{winners:,} winners paid and mailed",
        f"{seconds:.0f} s, {peak:.0f} MB",
        at_most(peak / small_peak, 1.25, "the memory for a tenth of them"),
    )
    yield Line(
        "A neighbour meanwhile, from its end until its winner has the message",
        f"longest of {len(waits)}: {max(waits, default=0):.1f} s",
        f"within {MOST_SECONDS} s: {'met' if waits and max(waits) <= MOST_SECONDS else 'MISSED'}",
    )


def _send_all(rig, winners):
    """Returns the seconds that it took, the neighbour's waits, and the peak memory of the jobs in MB."""
    large, neighbour = _community(rig, winners), rig.new_api()
    turn_on(neighbour, "sendMemberMail")
    neighbour.user("ann", email=NEIGHBOUR)
    neighbour.score(ann=1)
    began, waits, peak = time.perf_counter(), [], 0
    with rig.scheduler() as jobs:
        wait_until(lambda: rig.count("mail", large), "the first message")
        while rig.count("mail", large, state="delivered") < winners:
            assert not rig.count("mail", large, state="failed"), "Messages were refused."
            waits.append(_neighbours_wait(neighbour, rig.mail_server))
            peak = max(peak, psutil.Process(jobs.pid).memory_info().rss)
        peak = max(peak, psutil.Process(jobs.pid).memory_info().rss)
    return time.perf_counter() - began, waits, peak / 2**20


def _community(rig, winners):
    api = rig.new_api()
    turn_on(api, "sendMemberMail")
    board = api.board(startDate=yesterday(), **paying(prize((1, winners), 10)))
    for first in range(0, winners, AT_ONCE):
        names = [f"m{number}" for number in range(first, min(first + AT_ONCE, winners))]
        api.put(
            "/v1/users", {"users": [{"username": each, "email": f"{each}@example.com"} for each in names]}
        )
        api.score(**dict.fromkeys(names, 1))
    assert board.post("/end").status == 200
    return api


def _neighbours_wait(api, server):
    before = len(server.to(NEIGHBOUR))
    board = api.board(**paying(100), **ending_in(ENDS_AFTER_SECONDS), graceMinutes=0)
    end = datetime.fromisoformat(board.get("/periods/all-time").data["end"]).timestamp()
    wait_until(lambda: len(server.to(NEIGHBOUR)) > before, "the neighbour's message")
    return time.time() - end
