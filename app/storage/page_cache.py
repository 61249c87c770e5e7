"""Values that are costly to make and that many read, such as a top page."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, NamedTuple, TypeVar

from cachetools import LRUCache

from app.storage.coalescing import Coalescer

V = TypeVar("V")


class _Page(NamedTuple, Generic[V]):
    value: V
    stamp: object


class PageCache(Generic[V]):
    """Readers who arrive while a value is being made share the next, so none gets one older than they are."""

    def __init__(self, most: int) -> None:
        self._entries: LRUCache[Hashable, _Page[V]] = LRUCache(most)
        self._lock = threading.Lock()
        self._renewal = Coalescer(self._renew)

    def get(self, key: Hashable, stamp: object, make: Callable[[], V]) -> V:
        """`stamp` changes whenever what `make` would give does."""
        entry = self._entry(key)
        if entry and entry.stamp == stamp:
            return entry.value
        return self._renewal(key, (stamp, make))

    def get_alone(self, key: Hashable, stamp: object, make: Callable[[], V]) -> V:
        """For a `make` that gives the value at its caller's stamp, and so can serve no other."""
        entry = self._entry(key)
        return (entry if entry and entry.stamp == stamp else self._make(key, stamp, make)).value

    def _entry(self, key: Hashable) -> _Page[V] | None:
        with self._lock:
            return self._entries.get(key)

    def _renew(self, key: Hashable, requests: list[tuple[object, Callable[[], V]]]) -> list[V]:
        entry = self._entry(key)
        if entry is None or any(entry.stamp != stamp for stamp, _ in requests):
            entry = self._make(key, *requests[-1])
        return [entry.value] * len(requests)

    def _make(self, key: Hashable, stamp: object, make: Callable[[], V]) -> _Page[V]:
        entry = _Page(make(), stamp)
        with self._lock:
            self._entries[key] = entry
        return entry
