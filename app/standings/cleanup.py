"""Dropping the rows of tables that nobody reads any more: archived periods, past days, deleted boards."""

from datetime import datetime
from functools import partial

from bson import ObjectId

from app.boards.board import Board
from app.boards.catalog import catalog
from app.communities.community import Change, change
from app.standings.buckets import Cuts, Tally, filled_tables
from app.standings.movement import RankNote
from app.standings.rebalance import set_cuts
from app.standings.row_writer import RowWriter
from app.standings.rows import rows_by_entrant
from app.standings.tables import live_tables
from app.storage.clock import clock
from app.storage.lanes import Transaction, in_lane, pass_barrier
from app.storage.transactions import in_order

ROWS_AT_ONCE = 1_000


def clean_up(community: ObjectId, board: ObjectId) -> None:
    for table in filled_tables(community, board) - _in_use(catalog(community).get(board), clock.now()):
        while in_lane(community, partial(_drop_rows, board=board, table=table)):
            pass
        with in_order():
            pass_barrier(community)
        change(community, partial(_forget, board=board, table=table))


def _in_use(board: Board | None, now: datetime) -> set[str]:
    if board is None:
        return set()
    being_closed = next(board.unarchived(), None)
    return {table.id for table in live_tables(board, now)} | (
        {str(board.period_id(being_closed.span))} if being_closed else set()
    )


def _drop_rows(txn: Transaction, board: ObjectId, table: str) -> int:
    """Through a sheet, so that the tallies are right should an edit bring the table back."""
    boards = catalog(txn.community)
    if table in _in_use(boards.get(board), txn.now):
        return 0
    entrants = [row.entrant for row in rows_by_entrant(txn.community, table, ROWS_AT_ONCE)]
    writer = RowWriter(txn, boards, ((table, entrant) for entrant in entrants))
    for entrant in entrants:
        writer.put(board, table, entrant, None)
    return writer.save()


def _forget(changing: Change, board: ObjectId, table: str) -> None:
    stored = Board.one(id=board)
    is_retired = stored.is_deleted and stored.close_at is None
    if table in _in_use(None if is_retired else stored, changing.now):
        return
    if list(rows_by_entrant(changing.community, table, 1)):
        return
    for document in (Tally, Cuts, RankNote):
        document.objects(community=changing.community, table=table).delete()
    set_cuts(changing, stored, table, [])
