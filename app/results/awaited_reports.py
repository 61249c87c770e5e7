"""A period does not close, and so pays nothing, while a report that came in time for it awaits review."""

from app.boards.board import Board
from app.ledger.self_reports import WAITING_BY_METRIC, ReportState, SelfReport
from app.rules.instants import EPOCH


def awaits_reports(board: Board) -> bool:
    """Whether that holds for the board's oldest period, if it has yet to freeze."""
    slot = next(board.unarchived(), None) if board.campaign else None
    if slot is None or slot.span.end <= board.frozen_until:
        return False
    span, terms = slot.span, slot.era.terms

    def awaits(metric: str) -> bool:
        since = EPOCH if metric in terms.scoring.looks_back else span.start
        query = {
            "community": board.community,
            "state": ReportState.PENDING,
            "metric": metric,
            "occurred_at": {"$gte": since, "$lt": span.end},
            "sent_at": {"$lt": board.deadline(span)},
        }
        return SelfReport.collection().find_one(query, ["_id"], hint=WAITING_BY_METRIC) is not None

    return any(map(awaits, terms.metrics))
