"""Runs at a steady rate. Each needs its own signature, so these come from Python and not from wrk."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles

from tests.bench.report import Line
from tests.support.runs import Player, answered, take_runs

PLAYERS, RUNS_A_SECOND, SECONDS = 200, 25, 40
MOST_MILLISECONDS = 50


def runs(rig, _large):
    api, chance = rig.new_api(), random.Random(0)
    take_runs(api)
    players = [Player(api, f"player{number}") for number in range(PLAYERS)]
    senders = chance.choices(players, k=RUNS_A_SECOND * SECONDS)
    bodies = [player.play(chance.randint(1, 10**6)) for player in senders]

    def send(number):
        time.sleep(max(0, start + number / RUNS_A_SECOND - time.perf_counter()))
        began = time.perf_counter()
        answered(senders[number].send(bodies[number]))
        return (time.perf_counter() - began) * 1000

    with rig.scheduler(), ThreadPoolExecutor(8) as threads:
        start = time.perf_counter() + 3  # The scheduler's own start is no part of a steady load.
        times = list(threads.map(send, range(len(bodies))))
    p99 = quantiles(times, n=100)[-1]
    yield Line(
        f"`POST /v1/runs`, {RUNS_A_SECOND} a second, timed at the client",
        f"median {median(times):.0f} ms, p99 {p99:.0f} ms",
        f"p99 at most {MOST_MILLISECONDS} ms: {'met' if p99 <= MOST_MILLISECONDS else 'MISSED'}",
    )
