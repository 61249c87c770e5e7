"""What a process keeps for its readers. None of it is older than the request."""

import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from datetime import datetime, timedelta
from itertools import islice
from typing import Any, TypeVar

from cachetools import LRUCache, cached

from app.boards.board import Board
from app.communities.state import State, state_of
from app.rules.instants import EPOCH, FOREVER
from app.standings.tables import view_tables
from app.storage.clock import clock
from app.storage.page_cache import PageCache
from app.storage.record_cache import RecordCache

S = TypeVar("S", bound=Hashable)
T = TypeVar("T")

_pages: PageCache[Any] = PageCache(most=1_000)
_records: RecordCache[Any, Any] = RecordCache(most=50_000)
_own_parts: PageCache[str] = PageCache(most=10_000)


def shared_page(board: Board, state: State | None, key: Hashable, make: Callable[[], T]) -> T:
    """Kept until any write to the community. `make` reads the database, and serves all who are waiting."""
    state = state_of(board.community, state)
    # The caller's board may be older than the state.
    key = board.id, board.version, state.version, state.edits, key
    page: T = _pages.get(key, (state.lanes, next_change(board, clock.now())), make)
    return page


def shared_part(board: Board, state: State, key: Hashable, make: Callable[[], T], shows: object = None) -> T:
    """Kept while scores arrive, for as long as what it `shows` of them stays equal."""
    stamp = state.version, state.edits, next_change(board, clock.now()), shows
    part: T = _pages.get_alone((board.id, key), stamp, make)
    return part


def own_part(board: Board, state: State, key: Hashable, draw: Callable[[], str], shows: object) -> str:
    """As `shared_part`, for one member's, of which there are many more."""
    return _own_parts.get_alone((board.id, key), (state.version, state.edits, shows), draw)


def own_records(
    state: State,
    scope: S,
    entrants: Iterable[str],
    read: Callable[[list[tuple[S, str]]], Mapping[tuple[S, str], T]],
) -> dict[str, T]:
    """By entrant, something small that no score changes, such as an entry. Only what `read` gives is kept."""
    keys = [(scope, each) for each in entrants]
    found = _records.get(keys, (state.version, state.edits), read)
    return {entrant: record for (_, entrant), record in found.items()}


def next_change(board: Board, now: datetime) -> datetime:
    """Until when time alone changes nothing that the board shows."""
    return next((each for each in _changes(board, int(now.timestamp()) // 60) if each > now), FOREVER)


@cached(
    LRUCache(maxsize=1_000),
    key=lambda board, minutes: (board.id.binary, board.version, minutes),
    lock=threading.Lock(),
)
def _changes(board: Board, minutes: int) -> list[datetime]:
    """The instants that matter from that minute on."""
    minute = EPOCH + timedelta(minutes=minutes)
    slots = islice(board.timeline.onward(minute), 2)
    spans = [*(slot.span for slot in slots), *(table.span for table in view_tables(board, minute))]
    closes_at = board.campaign.entry_rules.closes_at if board.campaign else None
    instants = {closes_at or FOREVER, *(each for span in spans for each in (span.start, span.end))}
    return sorted(instants)
