"""Buckets: runs of some hundreds of keys whose sizes are known, so that a rank counts within one bucket only.

The size of each bucket is a base, counted when the cuts were made, plus one tally of changes for each
lane, written with the rows. A table that has never been cut is a single bucket with no base.
"""

import struct
import threading
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence

from bson import ObjectId
from cachetools import LRUCache, cached
from mongoengine import BinaryField, BooleanField, IntField, ListField, ObjectIdField, StringField

from app.boards.board import Board
from app.storage.connection import Raw
from app.storage.documents import Stored, replacing, value_field
from app.storage.lanes import Transaction
from app.storage.transactions import detached, snapshot

BUCKET_ROWS = 500
UNCUT = "uncut"
BASE = -1
STEPS_KEPT = 48


class Cuts(Stored):
    """The keys at which the second and later buckets begin. They never change."""

    community: ObjectId = ObjectIdField(required=True)
    table: str = StringField(required=True)
    keys: tuple[str, ...] = value_field(tuple[str, ...], default=())

    meta = {"collection": "cuts", "indexes": [("community", "table")]}


class Tally(Stored):
    name = StringField(primary_key=True)
    community = ObjectIdField(required=True)
    board = ObjectIdField(required=True)
    table = StringField(required=True)
    cuts = StringField(required=True)
    lane = IntField(required=True)
    """The lane whose changes these are, or `BASE`. Readers use the cuts that have a base."""
    counts = BinaryField(required=True)
    tick = IntField()
    is_crowded = BooleanField()
    changes = IntField()
    """How many steps this lane has ever made."""
    latest = ListField()
    """The last of them, from which processes bring the rows that they keep up to date."""

    meta = {
        "collection": "tallies",
        "indexes": [
            ("community", "table"),
            ("community", "board"),
            {"fields": ["is_crowded"], "partialFilterExpression": {"is_crowded": True}},
        ],
    }


class KeyChanges:
    """The keys that have entered and left one table."""

    def __init__(self, board: ObjectId, cuts: Sequence[str]) -> None:
        self.board, self.cuts = board, cuts
        self.steps: list[tuple[str, int]] = []

    def replace(self, old: str | None, new: str | None) -> None:
        steps = ((old, -1), (new, 1)) if old != new else ((new, 0),)
        self.steps += [(key, step) for key, step in steps if key is not None]


def cuts_to_tally(board: Board | None, table: str) -> list[str]:
    return [cuts for each, cuts in (board.cuts if board else ()) if each == table] or [UNCUT]


@cached(LRUCache(maxsize=500_000, getsizeof=lambda keys: len(keys) + 1), lock=threading.Lock())
def cut_keys(cuts: str) -> tuple[str, ...]:
    if cuts == UNCUT:
        return ()
    with detached():
        return Cuts.one(id=ObjectId(cuts)).keys


def bucket_rows(buckets: int) -> int:
    """How large a bucket should be. In a huge table they grow, which keeps the tallies small."""
    return max(BUCKET_ROWS, buckets // 4)


def bucket_of(keys: Sequence[str], key: str) -> int:
    return bisect_right(keys, key)


def tally_changes(txn: Transaction, changes: Mapping[str, KeyChanges]) -> None:
    """Add to this lane's tallies, which no other running transaction can be writing."""
    names = {_name(table, cuts, txn.lane): (table, cuts) for table in changes for cuts in changes[table].cuts}
    query = {"community": txn.community, "_id": {"$in": list(names)}}
    found = Tally.collection().find(query, hint="_id_", batch_size=len(names) + 1)
    held = {tally["_id"]: tally for tally in found}
    writes = []
    for name, (table, cuts) in names.items():
        keys = cut_keys(cuts)
        counts = list(unpack_counts(held[name]["counts"])) if name in held else [0] * (len(keys) + 1)
        for key, step in changes[table].steps:
            counts[bucket_of(keys, key)] += step
        tally = tally_document(txn.community, changes[table].board, table, cuts, txn.lane, counts)
        tally |= {"tick": txn.tick, "is_crowded": max(counts) > bucket_rows(len(counts)) // 2}
        steps, earlier = changes[table].steps, held.get(name, {})
        tally["changes"] = earlier.get("changes", 0) + len(steps)
        if keys:  # A table of one bucket is quick to read again.
            tally["latest"] = [*earlier.get("latest", ()), *steps[-STEPS_KEPT:]][-STEPS_KEPT:]
        writes.append(replacing(tally))
    Tally.collection().bulk_write(writes)


def tally_document(
    community: ObjectId, board: ObjectId, table: str, cuts: str, lane: int, counts: Sequence[int]
) -> Raw:
    return {
        "_id": _name(table, cuts, lane),
        "community": community,
        "board": board,
        "table": table,
        "cuts": cuts,
        "lane": lane,
        "counts": struct.pack(f"<{len(counts)}i", *counts),
    }


def read_tallies(community: ObjectId, table: str) -> list[Raw]:
    return Tally.collection().find({"community": community, "table": table}).to_list()


def read_size(community: ObjectId, table: str) -> int:
    """How many rows a table ranks."""
    with snapshot():
        tallies = read_tallies(community, table)
    return sum(bucket_sizes(tallies, current_cuts(tallies)))


def filled_tables(community: ObjectId, board: ObjectId) -> set[str]:
    """The tables of a board that have ever held a row, and are not yet swept away."""
    return set(Tally.collection().distinct("table", {"community": community, "board": board}))


def current_cuts(tallies: Iterable[Raw]) -> str:
    return next((tally["cuts"] for tally in tallies if tally["lane"] == BASE), UNCUT)


def bucket_sizes(tallies: Iterable[Raw], cuts: str) -> list[int]:
    parts = [unpack_counts(tally["counts"]) for tally in tallies if tally["cuts"] == cuts]
    return list(map(sum, zip(*parts, strict=True))) if parts else [0] * (len(cut_keys(cuts)) + 1)


def unpack_counts(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // 4}i", packed)


def _name(table: str, cuts: str, lane: int) -> str:
    return f"{table}/{cuts}/{lane}"
