"""Taking back the close of a period that an edit ended, for as long as nothing has come of it."""

from app.boards.board import Board
from app.results.archive import Revision
from app.results.payouts import Payout
from app.results.periods import Period
from app.rules.calendar import Span
from app.rules.instants import MILLISECOND
from app.rules.payouts import PayoutState


def undoable_period(board: Board) -> Span | None:
    """Its last frozen period, if an edit cut that short and nothing of it is released, corrected or drawn."""
    slot = board.timeline.at(board.frozen_until - MILLISECOND)
    if slot is None or not slot.is_cut_short or slot.era.terms.prizes.draws:
        return None
    period = Period.one(id=board.period_id(slot.span))
    released = [
        {"state": {"$nin": [PayoutState.HELD, PayoutState.CANCELLED]}},
        {"entitlement.credited": {"$exists": True}},
    ]
    is_acted_on = (period.revision or 0) > 1 or Payout.exists(
        community=board.community, period=period.id, __raw__={"$or": released}
    )
    return None if is_acted_on else slot.span


def reopen(board: Board, span: Span) -> list[Revision]:
    """In the edit's transaction, which then conflicts with whatever closes, approves or pays the period.

    Returns its revisions, whose rows are too many to discard here.
    """
    period = board.period_id(span)
    Period.objects(community=board.community, id=period).delete()
    Payout.objects(community=board.community, period=period).delete()
    revisions = list(Revision.each(community=board.community, period=period))
    Revision.objects(community=board.community, period=period).update(number=0, unset__moves_told=True)
    return revisions
