"""The one queue of entry requests that wait for staff."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from bson import ObjectId
from msgspec import structs

from app.boards.board import Board
from app.boards.entries import Entry
from app.boards.entry_requests import count_requests, list_requests, oldest_requests
from app.results.reopening import undoable_period
from app.rules.instants import EPOCH, FOREVER


def period_start(board: Board, now: datetime) -> datetime:
    """Of the open period, or else the last. A request from before it has taken effect."""
    slot = board.timeline.latest(board.open_instant(now))
    return slot.span.start if slot else EPOCH


def waiting_since(board: Board, now: datetime) -> datetime:
    """Requests from before this no longer wait: they have taken effect, or lapsed with the board."""
    return FOREVER if board.is_deleted or board.timeline.has_ended(now) else period_start(board, now)


def stored_since(board: Board, now: datetime) -> datetime:
    """As `waiting_since`, but those that lapsed with the board are kept while an edit can undo its end."""
    since = waiting_since(board, now)
    if since < FOREVER or board.is_deleted:
        return since
    last = board.timeline.latest(board.open_instant(now))
    may_run_on = last and (last.span.end > board.frozen_until or undoable_period(board))
    return period_start(board, now) if may_run_on else since


def without_lapsed_requests(entries: Sequence[Entry], now: datetime) -> list[Entry]:
    """For showing them."""
    asked = list({entry.board for entry in entries if entry.request})
    ended = {each.id for each in (Board.each(id__in=asked) if asked else ()) if each.timeline.has_ended(now)}
    return [structs.replace(each, request=None) if each.board in ended else each for each in entries]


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
    """Those that still store a request which will never wait again."""
    return [board for board, oldest in _boards_with_requests(None) if oldest < stored_since(board, now)]


def _boards_with_requests(community: ObjectId | None) -> Iterator[tuple[Board, datetime]]:
    """Each with the time of its oldest."""
    oldest = oldest_requests(community)
    return ((board, oldest[board.id]) for board in (Board.each(id__in=list(oldest)) if oldest else ()))
