"""Making the standings of a new or edited board agree with the ledger."""

import logging
from datetime import datetime

from bson import ObjectId
from pymongo.errors import PyMongoError

from app.boards.board import Board
from app.communities.community import Change, change
from app.errors import UnavailableError
from app.ledger.reading import count_events
from app.standings.buckets import filled_tables
from app.standings.live_ranking import LiveRanking
from app.standings.recount import recount
from app.standings.tables import Table, live_tables
from app.storage.clock import clock
from app.storage.lanes import pass_barrier
from app.storage.transactions import in_order

ROWS_REBUILT_AT_ONCE = 5_000

log = logging.getLogger(__name__)


def build_board(board_id: ObjectId) -> None:
    board = Board.one(id=board_id)
    if board.build_for is not None:
        with in_order():
            pass_barrier(board.community)
            _rebuild(board)


def build_if_small(board: Board, most_events: int, only_since: datetime | None = None) -> Board:
    """Build now if that is quick, and otherwise leave it to the jobs.

    `only_since` vouches that the standings are right about all that occurred before it.
    """
    if board.build_for is None:
        return board
    try:
        with in_order():
            pass_barrier(board.community)
            if only_since and not count_events(board.community, list(board.fed_by), only_since, 1):
                return _mark_built(board)
            return _rebuild(board) if _is_small(board, most_events) else board
    except (PyMongoError, UnavailableError):
        log.warning("Board %s is saved, and its build is left to the jobs.", board.id, exc_info=True)
        return board


def _is_small(board: Board, most_events: int) -> bool:
    tables = live_tables(board, clock.now())
    events = sum(
        count_events(board.community, [metric], since, most_events + 1)
        for metric, since in _starts(tables).items()
    )
    filled = filled_tables(board.community, board.id)
    rows = sum(LiveRanking(table).page(0, 0).total for table in tables if table.id in filled)
    return events <= most_events and rows <= ROWS_REBUILT_AT_ONCE


def _rebuild(board: Board) -> Board:
    tables = live_tables(board, clock.now())
    filled = filled_tables(board.community, board.id)
    # A board may start years back, and most of its periods then have neither events nor rows.
    fed = {
        metric
        for metric, since in _starts(tables).items()
        if count_events(board.community, [metric], since, 1)
    }
    for table in tables:
        if table.id in filled or fed.intersection(table.terms.metrics):
            recount(table)
    return _mark_built(board)


def _starts(tables: list[Table]) -> dict[str, datetime]:
    """From when on each metric concerns these tables."""
    latest_first = sorted(tables, key=lambda table: table.span.start, reverse=True)
    return {metric: table.span.start for table in latest_first for metric in table.terms.metrics}


def _mark_built(board: Board) -> Board:
    def work(changing: Change) -> Board:
        stored = Board.one(id=board.id)
        if stored.build_for == board.build_for:
            stored.build_for = None
            stored.publish(changing)
        return stored

    return change(board.community, work)
