"""Lanes and the barrier.

Snapshot isolation alone would let a writer commit into a period that has just been frozen, or miss
a board that has just been made. So every scoring transaction first writes to one of its community's
lanes. Whoever has since written to each lane in turn knows that all earlier transactions are over,
and that all later ones see what was committed before.
"""

import os
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count, islice, repeat
from typing import TypeVar
from zlib import crc32

import pymongo
from bson import ObjectId
from mongoengine import IntField, ObjectIdField
from pymongo import ReturnDocument, UpdateOne
from pymongo.errors import ExecutionTimeout
from pymongo.write_concern import WriteConcern

from app.rules.instants import from_millis
from app.storage.abandoned import end_abandoned, ending_abandoned
from app.storage.clock import clock
from app.storage.connection import Raw
from app.storage.documents import Stored
from app.storage.format import FORMAT, refuse_newer
from app.storage.transactions import LONGEST_CONFLICT_SECONDS, queued, transact

T = TypeVar("T")

LANES = 4
TICKS_PER_MILLISECOND = 1_000_000
TICKS_PER_TRANSACTION = 100_000
# Enough for an ordinary commit that is under way.
GLANCE_MS = 200

_queues = [[threading.Lock() for _ in range(LANES)] for _ in range(16)]


class Lane(Stored):
    community: ObjectId = ObjectIdField(required=True)
    number: int = IntField(required=True)
    sequence: int = IntField(default=0)
    """The database's time in nanoseconds at the last turn. It only ever grows."""
    edits: int = IntField(default=0)
    """How many of its turns have called `mark_edit`."""
    format: int = IntField(default=FORMAT)
    """The stored format. An upgrade raises it before it changes anything, which stops older processes."""

    meta = {"collection": "lanes", "indexes": [{"fields": ["community", "number"], "unique": True}]}


@dataclass
class Transaction:
    """One transaction's hold on a lane."""

    community: ObjectId
    lane: int
    tick: int
    now: datetime
    has_edited: bool = field(default=False, init=False)
    _issued: int = field(default=0, init=False)

    def next_sequence(self) -> int:
        """A number that is unique in the community and follows the order of arrival."""
        self._issued += 1
        if self._issued * LANES >= TICKS_PER_TRANSACTION:
            raise OverflowError("Too many events for one transaction.")
        return self.tick - TICKS_PER_TRANSACTION + self._issued * LANES + self.lane


_current = ContextVar[Transaction | None]("lane", default=None)


def lane_of(name: str) -> int:
    """Writes that keep to one lane never overlap, and the ledger holds them in the order of their commits."""
    return crc32(name.encode()) % LANES


def open_lanes(community: ObjectId) -> None:
    for number in range(LANES):
        Lane(community=community, number=number).insert()


def in_lane(community: ObjectId, work: Callable[[Transaction], T], lane: int | None = None) -> T:
    """Run `work` in a transaction that holds `lane` or, without one, whichever is free."""
    choices = (choice % LANES for choice in count(os.getpid())) if lane is None else repeat(lane)
    number = 0

    def choose() -> AbstractContextManager[None]:
        nonlocal number
        queues = _queues[hash(community) % len(_queues)]
        candidates = list(islice(choices, LANES + 1))
        number = next((each for each in candidates if not queues[each].locked()), candidates[0])
        return queued(queues[number])

    def attempt() -> T:
        txn = take_lane(community, number)
        outer = _current.set(txn)
        try:
            result = work(txn)
        finally:
            _current.reset(outer)
        if txn.has_edited:
            Lane.collection().update_one({"community": community, "number": number}, {"$inc": {"edits": 1}})
        return result

    return transact(attempt, choose, takes_lane=True)


def mark_edit() -> None:
    """Whatever stores a member, entry, payout or team's name calls this, so that every process forgets it."""
    if (txn := _current.get()) is None:
        raise RuntimeError("Members, entries and payouts change only within `in_lane`.")
    txn.has_edited = True


def pass_barrier(community: ObjectId) -> int:
    """Wait out every transaction that holds a lane.

    Returns a horizon: every sequence number up to it is committed or never will be.
    """
    horizon = max(lane_sequences(community))
    # Each is a write of its own: one transaction that waited for all lanes at once would starve under load.
    with ending_abandoned(), pymongo.timeout(LONGEST_CONFLICT_SECONDS):
        Lane.collection().bulk_write([UpdateOne(*each) for each in _moves_past(community, horizon)])
    return horizon


def try_barrier(community: ObjectId) -> int | None:
    """For a read, which must answer whoever holds a lane. None if the barrier cannot be passed just now.

    Call it within `in_order`, where the next read waits for a majority to have these writes.
    """
    horizon = max(lane_sequences(community))
    lanes = Lane.collection().with_options(write_concern=WriteConcern(w=1))
    try:
        for lane, move in _moves_past(community, horizon):
            lanes.find_one_and_update(lane, move, maxTimeMS=GLANCE_MS)
    except ExecutionTimeout:
        end_abandoned()
        return None
    return horizon


def _moves_past(community: ObjectId, horizon: int) -> list[tuple[Raw, list[Raw]]]:
    past_horizon = [{"$set": {"sequence": {"$add": [{"$max": ["$sequence", horizon]}, LANES]}}}]
    return [({"community": community, "number": number}, past_horizon) for number in range(LANES)]


def lane_sequences(community: ObjectId) -> tuple[int, ...]:
    """A value that changes whenever a score or a member of the community does."""
    return tuple(sorted(lane["sequence"] for lane in Lane.collection().find({"community": community})))


def take_lane(community: ObjectId, number: int) -> Transaction:
    """Hold a lane for the rest of the caller's transaction, which then overlaps no other in that lane."""
    database_time = {"$multiply": [{"$toLong": "$$NOW"}, TICKS_PER_MILLISECOND]}
    turn: Raw = {"sequence": {"$add": [{"$max": ["$sequence", database_time]}, TICKS_PER_TRANSACTION]}}
    lane = Lane.collection().find_one_and_update(
        {"community": community, "number": number},
        [{"$set": turn}],
        return_document=ReturnDocument.AFTER,
    )
    if lane is None:
        raise LookupError(f"Community {community} has no lanes.")
    refuse_newer(lane.get("format", FORMAT))
    tick = lane["sequence"]
    return Transaction(community, number, tick, clock.at(from_millis(tick // TICKS_PER_MILLISECOND)))


def rehearsal(community: ObjectId) -> Transaction:
    """For the part of an action that only decides, when it is run for a preview. It holds no lane."""
    return Transaction(community, 0, 0, clock.now())
