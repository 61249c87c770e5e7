"""What console and game boards share: they never end, and their events occur as they arrive."""

from collections.abc import Iterable
from datetime import datetime
from zlib import crc32

from app.boards.board import Board
from app.standings.ranking import LiveRanking
from app.standings.tables import period_table
from app.storage.lanes import LANES


def lane_of(name: str) -> int:
    """Writes that keep to one lane never overlap, and the ledger holds them in the order of their commits."""
    return crc32(name.encode()) % LANES


def open_instant(boards: Iterable[Board], now: datetime) -> datetime:
    """`now`, unless the clock lags so far that it lies before the open period of one of these boards."""
    return max([now, *(max(board.created_at, board.frozen_until) for board in boards)])


def open_ranking(board: Board, now: datetime) -> LiveRanking:
    return LiveRanking(period_table(board, next(board.timeline.onward(open_instant([board], now)))))
