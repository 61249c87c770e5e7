"""Small records that requests name by key, such as members."""

import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Generic, TypeVar

from cachetools import LRUCache

V = TypeVar("V")


class RecordCache(Generic[V]):
    def __init__(self, most: int) -> None:
        self._entries: LRUCache[str, tuple[object, V]] = LRUCache(most)
        self._lock = threading.Lock()

    def get(
        self, keys: Iterable[str], stamp: object, read: Callable[[list[str]], Mapping[str, V]]
    ) -> dict[str, V]:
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
