"""How long a small community waits for its prize while others keep the jobs busy."""

import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

from tests.bench.boards import fill, yesterday
from tests.bench.report import Line
from tests.support.api import DAILY, paying, prize
from tests.support.receiver import receiving
from tests.support.server import ending_in, wait_until

WINNERS, BACKDATED_BOARDS, BACKDATED_DAYS = 20_000, 40, 60
SLOW_RECEIVERS, SLOW_SECONDS, SLOW_DELIVERIES = 8, 0.5, 200
ENDS_AFTER_SECONDS = (6, 9, 12, 15, 18)
MOST_SECONDS = 5


def behind_three_loads(rig, _large):
    large, backdated, slow, neighbour = fill(rig, WINNERS).api, rig.new_api(), rig.new_api(), rig.new_api()
    with ExitStack() as stack:
        _two_large_periods(large)
        _backdated_boards(backdated)
        _slow_receivers(slow, stack)
        told = {}
        receiver = stack.enter_context(receiving())
        receiver.status = lambda each: (
            told.setdefault(each.json["data"]["leaderboardId"], time.time()) and 204
        )
        neighbour.post("/v1/webhooks", {"url": receiver.url, "events": ["payout.paid"]})
        neighbour.score(ann=1)
        ends = dict(_board_ending_in(neighbour, seconds) for seconds in ENDS_AFTER_SECONDS)
        with rig.scheduler():
            wait_until(lambda: told.keys() == ends.keys(), "the neighbour's webhooks")
            left = {
                "large payouts": 2 * WINNERS - rig.count("payouts", large, state="paid"),
                "backdated boards": rig.count("boards", backdated, close_at={"$lte": datetime.now(UTC)}),
                "slow deliveries": rig.count("deliveries", slow, state="pending"),
            }
    waits = [told[board] - end for board, end in ends.items()]
    yield Line(
        "A neighbour of three busy communities, from its end until it is paid and told",
        f"{', '.join(f'{wait:.1f}' for wait in waits)} s; still to do: "
        + ", ".join(f"{count:,} {name}" for name, count in left.items()),
        f"within {MOST_SECONDS} s, under every load: "
        f"{'met' if max(waits) <= MOST_SECONDS and all(left.values()) else 'MISSED'}",
    )


def _two_large_periods(api):
    for _ in range(2):
        assert api.board(startDate=yesterday(), **paying(prize((1, WINNERS), 10))).post("/end").status == 200


def _backdated_boards(api):
    start = datetime.now(UTC).date() - timedelta(days=BACKDATED_DAYS)
    for _ in range(BACKDATED_BOARDS):
        api.board(startDate=str(start), **DAILY, **paying(10))


def _slow_receivers(api, stack):
    for _ in range(SLOW_RECEIVERS):
        receiver = stack.enter_context(receiving())
        receiver.status = lambda _: time.sleep(SLOW_SECONDS) or 204
        webhook = api.post("/v1/webhooks", {"url": receiver.url, "events": ["payout.paid"]}).data
        stack.callback(api.delete, f"/v1/webhooks/{webhook['_id']}")
    board = api.board(startDate=yesterday(), **paying(prize((1, SLOW_DELIVERIES), 10)))
    api.score(**{f"m{number}": number + 1 for number in range(SLOW_DELIVERIES)})
    assert board.post("/end").status == 200


def _board_ending_in(api, seconds):
    board = api.board(**paying(100), **ending_in(seconds), graceMinutes=0)
    return board.id, datetime.fromisoformat(board.get("/periods/all-time").data["end"]).timestamp()
