"""Keys into positions, and positions into rows. Positions count from 0."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain

from bson import ObjectId

from app.standings.buckets import bucket_of, bucket_sizes, current_cuts, cut_keys, read_tallies
from app.standings.rows import BY_KEY, ELIGIBLE_BY_KEY, Standing, StandingDocument
from app.storage.batches import batches
from app.storage.connection import Raw
from app.storage.documents import unpack
from app.storage.transactions import is_transacting

# MongoDB takes a thousand stages in one pipeline.
MOST_PARTS = 300


class Positions:
    """One table at one moment: make it and use it inside one snapshot or transaction."""

    def __init__(self, community: ObjectId, table: str) -> None:
        self._community, self._table = community, table
        self.prefix = ""
        """What every key begins with."""
        self.tallies = read_tallies(community, table)
        self.cuts = current_cuts(self.tallies)
        self.sizes = bucket_sizes(self.tallies, self.cuts)
        self.cut_keys = cut_keys(self.cuts)
        self.first_keys = ("", *self.cut_keys)
        self._starts = list(accumulate(self.sizes, initial=0))
        self.total = self._starts[-1]

    def start_of(self, bucket: int) -> int:
        return self._starts[bucket]

    def before(self, key: str) -> int:
        """How many rows come before `key`, which need not be stored."""
        return self.of_keys([key])[0]

    def of_keys(self, keys: Sequence[str]) -> list[int]:
        """`before` for each key, in one query."""
        buckets = [bucket_of(self.first_keys, key) - 1 for key in keys]
        counts = _union(
            [
                {"$match": self._between(self.first_keys[bucket], key)},
                {"$group": {"_id": {"$literal": key}, "rows": {"$sum": 1}}},
            ]
            for key, bucket in dict(zip(keys, buckets, strict=True)).items()
        )
        within_bucket = {each["_id"]: each["rows"] for each in counts}
        return [
            self._starts[bucket] + within_bucket.get(key, 0)
            for key, bucket in zip(keys, buckets, strict=True)
        ]

    def eligible_before(self, key: str, at_most: int | None = None) -> int:
        query, limit = (
            self._between(self.prefix, key) | {"is_excluded": False},
            {"limit": at_most} if at_most else {},
        )
        return StandingDocument.collection().count_documents(query, hint=ELIGIBLE_BY_KEY, **limit)  # type: ignore[arg-type]

    def key_of_eligible(self, ahead: int, start: str = "") -> str | None:
        """Of the row that may win, and has so many ahead of it that may, from `start` on."""
        found = StandingDocument.collection().find_one(
            self._between(start or self.prefix, f"{self.prefix}~" if self.prefix else None)
            | {"is_excluded": False},
            {"_id": False, "key": True},
            sort=[("key", 1)],
            skip=ahead,
            hint=ELIGIBLE_BY_KEY,
        )
        return found["key"] if found else None

    def at(self, position: int, limit: int) -> list[Standing]:
        return self.runs([range(position, position + limit)])[0]

    def runs(self, wanted: Sequence[range]) -> list[list[Standing]]:
        """The rows at each run of positions, in one query."""
        runs = [range(run.start, min(run.stop, self._starts[-1])) for run in wanted]
        stored = {each["key"]: each for each in _union(self._run(run) for run in set(runs) if run)}
        # A union promises no order, but keys sort as positions do.
        rows = unpack([stored[key] for key in sorted(stored)], list[Standing])
        at = dict(zip(sorted(set(chain(*runs))), rows, strict=False))
        return [[at[position] for position in run if position in at] for run in runs]

    def count(self, start: str, end: str | None) -> int:
        return StandingDocument.collection().count_documents(self._between(start, end), hint=BY_KEY)

    def key_after(self, start: str, end: str | None, rows: int) -> str | None:
        """The key that lies `rows` rows on from `start`, if that is before `end`."""
        found = StandingDocument.collection().find_one(
            self._between(start, end), {"_id": False, "key": True}, sort=[("key", 1)], skip=rows, hint=BY_KEY
        )
        return found["key"] if found else None

    def _between(self, start: str, end: str | None = None) -> Raw:
        keys = {"$gte": start} if end is None else {"$gte": start, "$lt": end}
        return {"community": self._community, "table": self._table, "key": keys}

    def _run(self, positions: range) -> list[Raw]:
        """It sets out from the nearer edge of a bucket, above the run or below it."""
        first, after = (
            bisect_right(self._starts, positions.start) - 1,
            bisect_left(self._starts, positions.stop),
        )
        down, up = positions.start - self._starts[first], self._starts[after] - positions.stop
        if down <= up:
            keys, direction = self._between(self.first_keys[first]), 1
        else:
            keys, direction = self._between("", *self.first_keys[after : after + 1]), -1
        return [
            {"$match": keys},
            {"$sort": {"key": direction}},
            {"$skip": min(down, up)},
            {"$limit": len(positions)},
        ]


def _union(parts: Iterable[list[Raw]]) -> list[Raw]:
    standings = StandingDocument.collection()
    found: list[Raw] = []
    # MongoDB refuses $unionWith inside a transaction.
    for first, *others in batches(parts, 1 if is_transacting.get() else MOST_PARTS):
        unions = [{"$unionWith": {"coll": standings.name, "pipeline": part}} for part in others]
        found += standings.aggregate([*first, *unions], batchSize=100_000)
    return found
