"""A board's participants, activity and prize cost, period by period."""

from collections import defaultdict
from collections.abc import Sequence

from flask import Blueprint, Response

from app.queries.oversight.reports import PeriodReport, report
from app.rules.numbers import ZERO, Amount
from app.rules.rewards import Reward
from app.storage.clock import clock
from app.web.staff.contests.chart import bars_of, brief
from app.web.staff.lookups import board_of
from app.web.staff.pages import render
from app.web.staff.parameters import Paging

routes = Blueprint("reports", __name__)


class Year(Paging):
    limit = 12


@routes.get("/boards/<board_id>/report")
def show(board_id: str) -> Response:
    board, paging = board_of(board_id), Year()
    lines, total = report(board, paging.offset, paging.limit, clock.now())
    return render(
        "report.html",
        board=board,
        lines=lines,
        charts={title: bars_of(values) for title, values in _series(lines[::-1]).items()},
        cost=sum((line.cost for line in lines if line.period.revision), Reward()),
        brief=brief,
        paging=paging,
        total=total,
    )


def _series(lines: Sequence[PeriodReport]) -> dict[str, list[Amount]]:
    """Prizes of different kinds cannot be added up, so each kind that was won has a chart."""
    costs: defaultdict[str, list[Amount]] = defaultdict(lambda: [ZERO] * len(lines))
    for index, line in enumerate(lines):
        for unit, amount in _by_unit(line.cost).items():
            if amount:
                costs[f"Prize cost in {unit}"][index] = amount
    return {
        "Participants": [Amount.of(line.participants) for line in lines],
        "Events that counted": [Amount.of(line.events) for line in lines],
        **costs,
    }


def _by_unit(cost: Reward) -> dict[str, Amount]:
    return {
        **{cash.currency: cash.amount for cash in cost.cash},
        "coins": cost.coins,
        "XP": cost.xp,
        "things": Amount.of(len(cost.item_names) + len(cost.voucher_pools)),
    }
