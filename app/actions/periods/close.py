"""Closing a period: freeze, pass the barrier, recount from the ledger, publish. Any step may be repeated."""

from contextlib import suppress
from datetime import datetime
from functools import partial

from bson import ObjectId

from app.boards.board import Board, Kind
from app.communities.community import Change, change
from app.errors import ConflictError
from app.journal.outbox import announce
from app.results.archive import Revision
from app.results.archive_writer import attempt, publish
from app.results.notices import period_archived
from app.results.periods import Period, PeriodState
from app.runs.undecided import awaits_runs
from app.standings.tables import Rulings
from app.storage.clock import clock
from app.storage.lanes import pass_barrier
from app.storage.transactions import in_order


def close_next_period(community: ObjectId, board_id: ObjectId) -> Period | None:
    """Archive the board's oldest period, once its grace has passed and none of its runs is undecided.

    None also if another worker gets there first.
    """
    began = clock.now()
    due = Board.collection().find_one({"_id": board_id, "close_at": {"$lte": began}}, ["kind"])
    if due is None:
        return None
    if due["kind"] == Kind.RUN:
        # Once past the deadline and the barrier, every run that came in time for the week is stored.
        pass_barrier(community)
    frozen = change(community, partial(_freeze, board_id=board_id, began=began))
    if frozen is None:
        return None
    board, period = frozen
    table = period.table(board)
    with in_order(), suppress(ConflictError):
        horizon = pass_barrier(community)
        rulings = Rulings(status_at=period.frozen_at or period.end, voids_through=horizon)
        with attempt(period, table.under(rulings, table.terms.prizes)) as revision:
            return change(community, partial(_publish, revision=revision))
    return None


def _freeze(changing: Change, board_id: ObjectId, began: datetime) -> tuple[Board, Period] | None:
    board = Board.one(id=board_id)
    slot = next(board.unarchived(), None)
    if slot is None or board.close_at is None or changing.now < board.close_at:
        return None
    if slot.span.end <= board.frozen_until:
        return board, Period.one(id=board.period_id(slot.span))
    if board.kind is Kind.RUN and (began < board.close_at or awaits_runs(board)):
        return None
    period = Period.unfrozen(board, slot, changing.now)
    period.state, period.frozen_at = PeriodState.CLOSING, changing.now
    period.requires_approval, period.is_approved = board.requires_approval, not board.holds_payouts(slot)
    board.frozen_until = slot.span.end
    return board.publish(changing), period.insert()


def _publish(changing: Change, revision: Revision) -> Period:
    period = publish(revision, 1)
    board = Board.one(id=period.board)
    board.archived_until = period.end
    board.publish(changing)
    announce(period.community, [period_archived(period, revision)])
    return period
