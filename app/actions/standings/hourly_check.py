"""The hourly recount."""

import logging

from bson import ObjectId

from app.boards.board import RECOUNT_EVERY, Board
from app.communities.community import Change, change
from app.journal.audit import Actor, audit
from app.standings.buckets import Tally
from app.standings.cleanup import clean_up
from app.standings.movement import note_ranks
from app.standings.rebalance import miscounted, rebalance
from app.standings.recount import recount
from app.standings.refresh import PendingRefresh
from app.standings.tables import live_tables
from app.storage.clock import clock
from app.storage.lanes import pass_barrier
from app.storage.transactions import in_order

log = logging.getLogger(__name__)


def recount_board(board_id: ObjectId, even_if_unchanged: bool = False) -> int:
    """Repair and report drift, note ranks for movement, and drop tables that are over. Returns the drift."""
    board = Board.one(id=board_id)
    with in_order():
        horizon = pass_barrier(board.community)
        has_changed = Tally.how_many(community=board.community, board=board.id, tick__gt=board.recounted_tick)
        is_counted = board.build_for is None and (has_changed or even_if_unchanged)
        drift = _recount_tables(board) if is_counted else 0
    clean_up(board.community, board.id)
    if not is_counted and not board.is_deleted:
        # A new version would make every process reload its caches, for each idle board, every hour.
        Board.objects(id=board.id).update(recount_at=clock.now() + RECOUNT_EVERY)
        return 0

    def finish(changing: Change) -> None:
        stored = Board.one(id=board.id)
        is_over = stored.is_deleted and stored.close_at is None
        has_rows = Tally.how_many(community=board.community, board=board.id)
        stored.recount_at = None if is_over and not has_rows else changing.now + RECOUNT_EVERY
        if is_counted:
            stored.recounted_tick, stored.noted_at = horizon, changing.now
        # Rows that an edit or a member's change was about to repair anyway are not drift.
        if drift and stored.terms == board.terms and not PendingRefresh.how_many(community=board.community):
            stored.drift += drift
            audit(Actor(board.community, "jobs", "system"), "standings.repair", board.id, rows=drift)
            log.warning("The recount of board %s repaired %d rows or buckets.", board.id, drift)
        stored.publish(changing)

    change(board.community, finish)
    return drift


def _recount_tables(board: Board) -> int:
    drift = 0
    for table in live_tables(board, clock.now()):
        drift += recount(table)
        if miscounted(board.community, table.id):
            rebalance(board.community, board.id, table.id, trust_tallies=False)
            drift += 1
        note_ranks(table)
    return drift
