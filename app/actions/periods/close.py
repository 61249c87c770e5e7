"""Closing a period: freeze, pass the barrier, recount from the ledger, publish. Any step may be repeated."""

from contextlib import suppress
from functools import partial

from bson import ObjectId

from app.boards.board import Board
from app.communities.community import Change, change
from app.errors import ConflictError
from app.journal.outbox import announce
from app.results.accepted_imports import lacks_an_import, wait_for_imports
from app.results.archive import Revision
from app.results.archive_writer import attempt, publish
from app.results.awaited_reports import awaits_reports
from app.results.notices import period_archived
from app.results.periods import Period, PeriodState
from app.results.recent_winners import earlier_results
from app.rules.holds import Hold
from app.runs.undecided import awaits_runs
from app.standings.tables import Rulings
from app.storage.clock import clock
from app.storage.lanes import pass_barrier
from app.storage.transactions import in_order

MOST_FROZEN_AT_ONCE = 100


def close_next_period(community: ObjectId, board_id: ObjectId) -> Period | None:
    """Archive the board's oldest period, if it is due. None also if another worker gets there first."""
    frozen = {"community": community, "board": board_id, "state": PeriodState.CLOSING, "horizon__ne": None}
    period = Period.first(**frozen)
    if period is None:
        _freeze_due_periods(community, board_id)
        period = Period.first(**frozen)
    if period is None:
        return None
    table = period.table(Board.one(id=board_id))
    horizon = period.horizon or 0
    rulings = Rulings(
        period.frozen_at or period.end,
        voids_through=horizon,
        frozen_through=horizon,
        has_draw_ids=True,
        earlier_results=earlier_results(table),
    )
    with (
        in_order(),
        suppress(ConflictError),
        attempt(period, table.under(rulings, table.terms.prizes)) as revision,
    ):
        archived = change(community, partial(_publish, revision=revision))
        revision.number = archived.revision
        return archived
    return None


def _freeze_due_periods(community: ObjectId, board_id: ObjectId) -> None:
    """Boards that end together share this board's freeze and barriers."""
    due = {"community": community, "close_at__lte": clock.now()}
    if not Board.exists(id=board_id, **due):
        return
    # Once past the deadline and the barrier, all that came in time and may yet count is stored.
    pass_barrier(community)

    def freeze(changing: Change, most_others: int) -> list[ObjectId]:
        others = {"id__ne": board_id, "__raw__": {"$expr": {"$eq": ["$frozen_until", "$archived_until"]}}}
        boards = list(Board.each(id=board_id, **due))
        boards += Board.some(0, most_others, **others, **due) if most_others else []
        return [period for board in boards if (period := _freeze(changing, board))]

    try:
        periods = change(community, partial(freeze, most_others=MOST_FROZEN_AT_ONCE - 1))
    except Exception:  # If the fault is another board's, its own task reports it.
        periods = change(community, partial(freeze, most_others=0))
    if periods:
        # A horizon is read before its barrier. The first waits out whoever took the period to be open, so
        # that a void is either within the horizon or knows that it outdates the period.
        pass_barrier(community)
        Period.objects(id__in=periods, horizon=None).update(horizon=pass_barrier(community))


def _freeze(changing: Change, board: Board) -> ObjectId | None:
    slot = next(board.unarchived())
    if slot.span.end > board.frozen_until:
        if awaits_runs(board) or awaits_reports(board):
            return None
        if wait_for_imports(board, max(changing.now, board.close_at or changing.now)):
            return None
        period = Period.frozen(board, slot, changing.now)
        if lacks_an_import(board, slot):
            period.hold(Hold.UNFINISHED_IMPORT, changing.now)
        period.insert()
        board.frozen_until = slot.span.end
        board.publish(changing)
    return board.period_id(slot.span)


def _publish(changing: Change, revision: Revision) -> Period:
    period = publish(revision, 1)
    board = Board.one(id=period.board)
    board.archived_until = period.end
    board.publish(changing)
    announce(period.community, [period_archived(period, revision)])
    return period
