"""What a summary is made of: a few facts, and lists, indexes and files that are read a part at a time."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple, TypeVar
from zlib import crc32

import msgspec

from app.storage.documents import from_json_bytes, to_json_bytes

T = TypeVar("T")

ITEMS_IN_A_PART, KEYS_IN_A_PART, BYTES_IN_A_PART = 100, 10, 2**20

Store = Callable[[str, int, bytes], object]
Load = Callable[[str, Sequence[int]], Iterable[bytes]]
"""The parts with these numbers, which ascend."""


class Age(NamedTuple):
    """Of a stored summary of a live table."""

    made_at: datetime | None
    """None until the first is made."""
    is_current: bool


class Writer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._facts: dict[str, object] = {}

    @property
    def facts(self) -> bytes:
        return to_json_bytes(self._facts)

    def fact(self, name: str, value: object) -> None:
        """Every reader loads all facts, so they must not grow with the table."""
        self._facts[name] = value

    def items(self, name: str, items: Iterable[object]) -> None:
        with self.appending(name) as append:
            for item in items:
                append(item)

    @contextmanager
    def appending(self, name: str) -> Iterator[Callable[[object], None]]:
        """`items`, for lists that are filled side by side."""
        waiting: list[object] = []
        total = 0

        def flush() -> None:
            nonlocal total
            self._store(name, total // ITEMS_IN_A_PART, to_json_bytes(waiting))
            total += len(waiting)
            waiting.clear()

        def append(item: object) -> None:
            waiting.append(item)
            if len(waiting) == ITEMS_IN_A_PART:
                flush()

        yield append
        if waiting:
            flush()
        self.fact(name, total)

    def index(self, name: str, values: Mapping[str, object]) -> None:
        parts: list[dict[str, object]] = [{} for _ in range(len(values) // KEYS_IN_A_PART + 1)]
        for key, value in values.items():
            parts[_part_of(key, len(parts))][key] = value
        for index, part in enumerate(parts):
            self._store(name, index, to_json_bytes(part))
        self.fact(name, len(parts))

    def file(self, name: str, file: IO[bytes]) -> None:
        """It closes the file."""
        with file:
            file.seek(0)
            parts = 0
            for parts, block in enumerate(iter(partial(file.read, BYTES_IN_A_PART), b""), 1):
                self._store(name, parts - 1, block)
        self.fact(name, parts)


@dataclass(frozen=True)
class Summary:
    """Each method reads what the writer's of the same name wrote."""

    facts: bytes
    load: Load
    age: Age | None = None
    """None where it cannot be out of date."""

    def fact(self, name: str, kind: Any) -> Any:
        """None if there is no such fact."""
        return from_json_bytes(self._facts[name], kind) if name in self._facts else None

    def items(self, name: str, kind: type[T], offset: int, limit: int) -> tuple[list[T], int]:
        """Some of them, and how many there are."""
        total = self.fact(name, int) or 0
        if not (wanted := range(total)[offset : offset + limit]):
            return [], total
        parts = self.load(name, range(wanted[0] // ITEMS_IN_A_PART, wanted[-1] // ITEMS_IN_A_PART + 1))
        items = list(chain.from_iterable(from_json_bytes(part, list[msgspec.Raw]) for part in parts))
        return [from_json_bytes(each, kind) for each in items[offset % ITEMS_IN_A_PART :][:limit]], total

    def every(self, name: str, kind: type[T]) -> list[T]:
        return self.items(name, kind, 0, sys.maxsize)[0]

    def index(self, name: str, kind: type[T], key: str) -> T | None:
        return self.indexed(name, kind, [key]).get(key)

    def indexed(self, name: str, kind: type[T], keys: Iterable[str]) -> dict[str, T]:
        """Those of the keys that an index has, in one query."""
        count, wanted, values = self.fact(name, int), set(keys), dict[str, msgspec.Raw]()
        for part in self.load(name, sorted({_part_of(key, count) for key in wanted})) if wanted else ():
            values |= from_json_bytes(part, dict[str, msgspec.Raw])
        return {key: from_json_bytes(values[key], kind) for key in wanted if key in values}

    def file(self, name: str) -> IO[bytes]:
        file = SpooledTemporaryFile(8 * BYTES_IN_A_PART)  # noqa: SIM115
        file.writelines(self.load(name, range(self.fact(name, int))))
        return file

    @cached_property
    def _facts(self) -> dict[str, msgspec.Raw]:
        return from_json_bytes(self.facts, dict[str, msgspec.Raw])


def _part_of(key: str, parts: int) -> int:
    return crc32(key.encode()) % parts
