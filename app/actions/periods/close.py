"""Closing a period: freeze, pass the barrier, recount from the ledger, publish. Any step may be repeated."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial

from bson import ObjectId

from app.boards.board import Board, publish_progress
from app.communities.community import Change, change
from app.errors import ConflictError
from app.journal.outbox import announce
from app.ledger.reading import count_events
from app.ledger.self_reports import count_waiting
from app.results.accepted_imports import lacks_an_import, unfinished_imports, wait_for_imports
from app.results.archive import Revision
from app.results.archive_writer import attempt, publish
from app.results.awaited_reports import awaits_reports
from app.results.notices import period_archived
from app.results.periods import Period, PeriodState
from app.results.recent_winners import earlier_results
from app.rules.holds import Hold
from app.runs.undecided import awaits_runs
from app.standings.tables import Rulings, Table
from app.storage.clock import clock
from app.storage.lanes import pass_barrier
from app.storage.transactions import in_order

MOST_FROZEN_AT_ONCE = 100
# A period with this many events is closed alone, so that no other waits for it.
EVENTS_TO_CLOSE_ALONE = 1_000


def close_next_period(community: ObjectId, board_id: ObjectId) -> Period | None:
    """Archive the board's oldest period, if it is due. None also if another worker gets there first."""
    return next((period for _, period in _close(community, [board_id])), None)


def close_together(community: ObjectId, board_ids: Sequence[ObjectId]) -> list[ObjectId]:
    """The same for those whose periods are small. Returns the boards that then have nothing due."""
    now, closed = clock.now(), _close(community, board_ids, only_small=True)
    return [board.id for board, _ in closed if board.close_at is None or now < board.close_at]


def _close(
    community: ObjectId, board_ids: Sequence[ObjectId], only_small: bool = False
) -> list[tuple[Board, Period]]:
    """They are published in one transaction, so either all are or none."""
    periods = _frozen_periods(community, board_ids)
    boards = _boards_of(periods)
    tables = [(period, period.table(boards[period.board])) for period in periods]
    with in_order(), suppress(ConflictError), ExitStack() as attempts:
        revisions = [
            attempts.enter_context(attempt(period, _as_frozen(period, table)))
            for period, table in tables
            if not only_small or _is_small(period, table)
        ]
        closed = change(community, partial(_publish, revisions=revisions)) if revisions else []
        for revision in revisions:
            revision.number = 1
        return closed
    return []


def _frozen_periods(community: ObjectId, board_ids: Sequence[ObjectId]) -> list[Period]:
    """A board has at most one."""
    frozen = {"community": community, "board__in": board_ids, "state": PeriodState.CLOSING}
    periods = list(Period.each(**frozen, horizon__ne=None))
    if unfrozen := [each for each in board_ids if all(period.board != each for period in periods)]:
        _freeze_due_periods(community, unfrozen[0])
        return list(Period.each(**frozen, horizon__ne=None))
    return periods


def _boards_of(periods: Sequence[Period]) -> dict[ObjectId, Board]:
    return {board.id: board for board in Board.each(id__in=[period.board for period in periods])}


def _is_small(period: Period, table: Table) -> bool:
    """Unique fields are read for the whole community."""
    events = count_events(table.community, table.terms.metrics, period.start, EVENTS_TO_CLOSE_ALONE)
    return events < EVENTS_TO_CLOSE_ALONE and not period.claim_terms.unique_fields


def _as_frozen(period: Period, table: Table) -> Table:
    horizon = period.horizon or 0
    rulings = Rulings(
        period.frozen_at or period.end,
        voids_through=horizon,
        frozen_through=horizon,
        has_draw_ids=True,
        earlier_results=earlier_results(table),
    )
    return table.under(rulings, table.terms.prizes)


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
        return _freeze(changing, boards) if boards else []

    try:
        periods = change(community, partial(freeze, most_others=MOST_FROZEN_AT_ONCE - 1))
    except Exception:  # If the fault is another board's, its own task reports it.
        periods = change(community, partial(freeze, most_others=0))
    if periods:
        # A horizon is read before its barrier. The first waits out whoever took the period to be open, so
        # that a void is either within the horizon or knows that it outdates the period.
        pass_barrier(community)
        Period.objects(id__in=periods, horizon=None).update(horizon=pass_barrier(community))


def _freeze(changing: Change, boards: list[Board]) -> list[ObjectId]:
    """Returns the oldest period of each that need not wait, even if it was frozen before."""
    now, oldest = changing.now, [(board, next(board.unarchived())) for board in boards]
    imports = unfinished_imports(changing.community, min(slot.span.end for _, slot in oldest))
    has_reports = count_waiting(changing.community) > 0
    periods, moved = [], []
    for board, slot in oldest:
        if (
            slot.span.end <= board.frozen_until
            or awaits_runs(board)
            or (has_reports and awaits_reports(board))
        ):
            continue
        if imports and wait_for_imports(board, max(now, board.close_at or now)):
            continue
        periods.append(period := Period.frozen(board, slot, now))
        if lacks_an_import(board, slot, imports):
            period.hold(Hold.UNFINISHED_IMPORT, now)
        board.frozen_until = slot.span.end
        moved.append(board)
    if periods:
        Period.collection().insert_many([period.to_mongo() for period in periods])
        publish_progress(changing, moved)
    return [board.period_id(slot.span) for board, slot in oldest if slot.span.end <= board.frozen_until]


def _publish(changing: Change, revisions: Sequence[Revision]) -> list[tuple[Board, Period]]:
    periods = [publish(revision, 1) for revision in revisions]
    boards = _boards_of(periods)
    for period, revision in zip(periods, revisions, strict=True):
        if period.horizon != revision.rulings.frozen_through:
            raise ConflictError("An edit has undone this end, and the period has frozen anew.")
        boards[period.board].archived_until = period.end
    publish_progress(changing, boards.values())
    announce(changing.community, list(map(period_archived, periods, revisions)))
    return [(boards[period.board], period) for period in periods]
