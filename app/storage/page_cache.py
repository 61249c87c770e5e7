"""Values that are costly to make and that many read, such as a top page."""

import threading
import time
from collections.abc import Callable, Hashable
from typing import Generic, NamedTuple, TypeVar

from cachetools import LRUCache

from app.storage.coalescing import Coalescer

V = TypeVar("V")

OLDEST_SECONDS = 1
# A value that may be slow, and took longer than this to make, is kept for so many times as long as it took.
SLOW_SECONDS, KEPT_TIMES = 0.5, 10


class _Entry(NamedTuple, Generic[V]):
    value: V
    stamp: object
    confirmed_at: float
    cost: float


class PageCache(Generic[V]):
    """A lone reader always gets a current value. While one reader renews it, others get the last one,
    provided that it was current only a moment ago.
    """

    def __init__(self, most: int) -> None:
        self._entries: LRUCache[Hashable, _Entry[V]] = LRUCache(most)
        self._lock = threading.Lock()
        self._renewal = Coalescer(self._renew)

    def get(
        self, key: Hashable, stamp: Callable[[], object], make: Callable[[], V], may_be_slow: bool = False
    ) -> V:
        """`stamp` is cheap, and changes whenever what `make` would give does."""
        entry = self._entry(key)
        if (
            entry
            and may_be_slow
            and entry.cost > SLOW_SECONDS
            and time.monotonic() - entry.confirmed_at < KEPT_TIMES * entry.cost
        ):
            return entry.value
        if entry and self._renewal.is_busy(key) and time.monotonic() - entry.confirmed_at < OLDEST_SECONDS:
            return entry.value
        return self._renewal(key, (stamp, make))

    def _entry(self, key: Hashable) -> _Entry[V] | None:
        with self._lock:
            return self._entries.get(key)

    def _renew(self, key: Hashable, requests: list[tuple[Callable[[], object], Callable[[], V]]]) -> list[V]:
        stamp, make = requests[0]
        began, entry = time.monotonic(), self._entry(key)
        current = stamp()
        value = entry.value if entry and entry.stamp == current else make()
        with self._lock:
            self._entries[key] = _Entry(value, current, began, time.monotonic() - began)
        return [value] * len(requests)
