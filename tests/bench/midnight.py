"""Many small boards that end at one instant."""

import time

from tests.bench.report import Line
from tests.support.api import paying
from tests.support.server import ending_in, wait_until

BOARDS, MEMBERS, PRIZES = 1_000, 20, (100, 50, 25)
MOST_SECONDS = 25
# The end is set before the boards are made, so a trial says how long that will take.
TRIAL_BOARDS, MARGIN = 50, 2


def a_crowd_at_midnight(rig, _large):
    with rig.scheduler():
        trial = _make_boards(*_with_metrics(rig, TRIAL_BOARDS), ending_in(86_400))
        api, metrics = _with_metrics(rig, BOARDS)
        midnight = int(time.time() + trial * MARGIN * BOARDS / TRIAL_BOARDS)
        _make_boards(api, metrics, ending_in(midnight + 0.5 - time.time()))
        assert time.time() < midnight, "The boards were not all made before their end."
        time.sleep(midnight - time.time())
        wait_until(lambda: rig.count("payouts", api, state="paid") == BOARDS * len(PRIZES), "the prizes")
        seconds = time.time() - midnight
    yield Line(
        f"{BOARDS:,} boards of one community that end at one instant",
        f"all paid {seconds:.1f} s after their grace",
        f"within {MOST_SECONDS} s: {'met' if seconds <= MOST_SECONDS else 'MISSED'}",
    )


def _with_metrics(rig, count):
    api = rig.new_api()
    return api, [api.field(f"points{number}")["field"] for number in range(count)]


def _make_boards(api, metrics, schedule):
    """Returns the seconds that it took."""
    start = time.perf_counter()
    for metric in metrics:
        api.board(rankingField=metric, graceMinutes=0, **paying(*PRIZES), **schedule)
        api.events(*({"user": f"m{n}", "metric": metric, "value": n + 1} for n in range(MEMBERS)))
    return time.perf_counter() - start
