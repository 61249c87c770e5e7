"""Many small boards that end at one instant."""

import time

from app.storage.batches import batches
from tests.bench.report import Line
from tests.support.api import paying
from tests.support.server import ending_in, wait_until

BOARDS, MEMBERS, PRIZES = 1_000, 20, (100, 50, 25)
MOST_SECONDS = 25
# Their end is fixed before the boards are made, so a trial says how long that will take.
TRIAL_BOARDS, MARGIN = 50, 1.6
EVENTS_AT_ONCE = 1_000


def a_crowd_at_midnight(rig, _large):
    api = rig.new_api()
    metrics = [api.field(f"points{number}")["field"] for number in range(BOARDS)]
    with rig.scheduler():
        allowed = _seconds_to_make_one(api) * BOARDS * MARGIN
        midnight = int(time.time() + allowed)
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


def _seconds_to_make_one(api):
    """In the same community, since that grows with its fields. The trial's boards never close."""
    metrics = [api.field(f"trial{number}")["field"] for number in range(TRIAL_BOARDS)]
    start = time.perf_counter()
    boards = _make_boards(api, metrics, ending_in(86_400))
    seconds = time.perf_counter() - start
    for board in boards:
        assert api.delete(board.path).status < 300
    return seconds / TRIAL_BOARDS


def _make_boards(api, metrics, schedule):
    boards = [api.board(rankingField=each, graceMinutes=0, **paying(*PRIZES), **schedule) for each in metrics]
    events = ({"user": f"m{n}", "metric": each, "value": n + 1} for each in metrics for n in range(MEMBERS))
    for some in batches(events, EVENTS_AT_ONCE):
        assert api.events(*some)["rejected"] == []
    return boards
