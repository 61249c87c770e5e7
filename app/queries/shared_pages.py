"""The one cache of pages: what many would see alike is made once, and again when it may have changed."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from app.boards.board import Board
from app.storage.clock import clock
from app.storage.lanes import lane_sequences
from app.storage.page_cache import PageCache

T = TypeVar("T")

_pages: PageCache[Any] = PageCache(most=1_000)


def shared_page(
    board: Board, version: int, key: Hashable, make: Callable[[], T], may_be_slow: bool = False
) -> T:
    """An edit to what may be seen makes a new `version` of the community, and so takes effect at once."""

    def stamp() -> object:
        return lane_sequences(board.community), clock.now().replace(microsecond=0)  # Periods end on seconds.

    page: T = _pages.get((board.id, version, key), stamp, make, may_be_slow)
    return page
