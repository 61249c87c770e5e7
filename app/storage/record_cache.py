"""Small records that requests name by key, such as members."""

import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Generic, TypeVar

from cachetools import LRUCache

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class RecordCache(Generic[K, V]):
    def __init__(self, most: int) -> None:
        self._entries: LRUCache[K, tuple[object, V]] = LRUCache(most)
        self._lock = threading.Lock()

    def get(self, keys: Iterable[K], stamp: object, read: Callable[[list[K]], Mapping[K, V]]) -> dict[K, V]:
        """It reads together those that are not kept at this `stamp`, and leaves out the unknown."""
        found, missing = {}, []
        with self._lock:
            for key in keys:
                if (kept := self._entries.get(key)) and kept[0] == stamp:
                    found[key] = kept[1]
                else:
                    missing.append(key)
        if missing:
            fresh = read(missing)
            with self._lock:
                self._entries.update((key, (stamp, record)) for key, record in fresh.items())
            found.update(fresh)
        return found
