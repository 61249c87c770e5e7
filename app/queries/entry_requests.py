"""The one queue of entry requests that wait for staff."""

from collections.abc import Iterator
from datetime import datetime

from bson import ObjectId

from app.boards.board import Board
from app.boards.entries import Entry
from app.boards.entry_requests import count_requests, list_requests, oldest_requests
from app.rules.instants import EPOCH, FOREVER


def period_start(board: Board, now: datetime) -> datetime:
    """Of the open period, or else the last. A request from before it has taken effect."""
    slot = board.timeline.latest(board.open_instant(now))
    return slot.span.start if slot else EPOCH


def waiting_since(board: Board, now: datetime) -> datetime:
    """Requests from before this no longer wait: they have taken effect, or lapsed with the board."""
    return FOREVER if board.is_deleted or board.timeline.has_ended(now) else period_start(board, now)


def count_waiting_requests(now: datetime, community: ObjectId | None = None) -> int:
    """Without a community, in them all."""
    return sum(
        count_requests(board.community, {board.id: waiting_since(board, now)})
        for board, _ in _boards_with_requests(community)
    )


def waiting_requests(
    community: ObjectId, now: datetime, offset: int, limit: int, only: Board | None = None
) -> tuple[list[Entry], int]:
    """A page of the entries that have one, oldest request first, and how many there are."""
    boards = [only] if only else [board for board, _ in _boards_with_requests(community)]
    since = {board.id: waiting_since(board, now) for board in boards}
    return list_requests(community, since, offset, limit), count_requests(community, since)


def boards_with_spent_requests(now: datetime) -> list[Board]:
    """Those that still store a request which no longer waits."""
    return [board for board, oldest in _boards_with_requests(None) if oldest < waiting_since(board, now)]


def _boards_with_requests(community: ObjectId | None) -> Iterator[tuple[Board, datetime]]:
    """Each with the time of its oldest."""
    oldest = oldest_requests(community)
    return ((board, oldest[board.id]) for board in (Board.each(id__in=list(oldest)) if oldest else ()))
