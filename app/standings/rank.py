"""Keys into positions, and positions into rows. Positions count from 0."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from bson import ObjectId

from app.standings.bands import band_of, band_sizes, current_cuts, cut_keys, read_tallies
from app.standings.rows import BY_KEY, EXCLUDED_BY_KEY, Standing, StandingDocument
from app.storage.connection import Raw
from app.storage.documents import unpack


class Ranks:
    """One table at one moment: make it and use it inside one snapshot or transaction."""

    def __init__(self, community: ObjectId, table: str) -> None:
        self._community, self._table = community, table
        self.tallies = read_tallies(community, table)
        self.cuts = current_cuts(self.tallies)
        self.sizes = band_sizes(self.tallies, self.cuts)
        self.first_keys = ("", *cut_keys(self.cuts))

    @property
    def total(self) -> int:
        return self._starts[-1]

    def before(self, key: str) -> int:
        """How many rows come before `key`, which need not be stored."""
        band = band_of(self.first_keys, key) - 1
        return self._starts[band] + self.count(self.first_keys[band], key)

    def excluded_before(self, key: str) -> int:
        query = self._between("", key) | {"is_excluded": True}
        return StandingDocument.collection().count_documents(query, hint=EXCLUDED_BY_KEY)

    def at(self, position: int, limit: int) -> list[Standing]:
        if position >= self.total:
            return []
        band = bisect_right(self._starts, position) - 1
        return self._rows(self._between(self.first_keys[band]), 1, limit, skip=position - self._starts[band])

    def onward(self, key: str, limit: int) -> list[Standing]:
        return self._rows(self._between(key), 1, limit)

    def above(self, key: str, limit: int) -> list[Standing]:
        return self._rows(self._between("", key), -1, limit)[::-1]

    def count(self, start: str, end: str | None) -> int:
        return StandingDocument.collection().count_documents(self._between(start, end), hint=BY_KEY)

    def key_after(self, start: str, end: str | None, rows: int) -> str | None:
        """The key that lies `rows` rows on from `start`, if that is before `end`."""
        found = StandingDocument.collection().find_one(
            self._between(start, end), {"_id": False, "key": True}, sort=[("key", 1)], skip=rows, hint=BY_KEY
        )
        return found["key"] if found else None

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate(self.sizes, initial=0))

    def _between(self, start: str, end: str | None = None) -> Raw:
        keys = {"$gte": start} if end is None else {"$gte": start, "$lt": end}
        return {"community": self._community, "table": self._table, "key": keys}

    def _rows(self, query: Raw, direction: int, limit: int, skip: int = 0) -> list[Standing]:
        if limit <= 0:
            return []
        found = StandingDocument.collection().find(
            query, sort=[("key", direction)], skip=skip, limit=limit, hint=BY_KEY, batch_size=limit + 1
        )
        return unpack(found.to_list(), list[Standing])
