"""Leases keep workers off each other's tasks. Nothing's correctness rests on one."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from bson import ObjectId
from mongoengine import DateTimeField, IntField, ObjectIdField, StringField
from pymongo import ReturnDocument, UpdateOne
from pymongo.collection import Collection
from pymongo.errors import BulkWriteError, DuplicateKeyError, PyMongoError
from pymongo.read_concern import ReadConcern
from pymongo.write_concern import WriteConcern

from app.storage.clock import clock, wait_is_over
from app.storage.connection import Raw
from app.storage.documents import Stored

TERM = timedelta(seconds=15)
LONGEST_DELAY = timedelta(minutes=5)


class Lease(Stored):
    """A task that a worker holds or, with an `error`, one that is put back until later."""

    task: str = StringField(primary_key=True)
    holder: ObjectId = ObjectIdField()
    until: datetime = DateTimeField(required=True)
    failures: int = IntField(default=0)
    error: str | None = StringField()

    meta = {"collection": "leases", "indexes": [{"fields": ["until"], "expireAfterSeconds": 86_400}]}


@contextmanager
def lease(task: str) -> Iterator[bool]:
    """Yields whether the task is now this worker's. An exception puts it back with a growing delay."""
    mine = {"_id": task, "holder": ObjectId()}
    claimed = _claim(mine)
    if claimed is None:
        yield False
        return
    finished = threading.Event()
    renewal = threading.Thread(target=_renew, args=(mine, finished), daemon=True)
    renewal.start()
    try:
        yield True
    except Exception as error:
        delay = min(timedelta(seconds=2 ** min(claimed.get("failures", 0) + 1, 10)), LONGEST_DELAY)
        put_back = {"until": clock.now() + delay, "error": repr(error), "holder": None}
        _leases().update_one(mine, {"$set": put_back, "$inc": {"failures": 1}})
        raise
    else:
        _leases().delete_one(mine)
    finally:
        finished.set()


@contextmanager
def brief_leases(tasks: Sequence[str]) -> Iterator[list[str]]:
    """Yields those that are now this worker's, for one term. A task whose last try failed never is."""
    holder, now = ObjectId(), clock.now()
    free, held = {"failures": None} | _lapsed(now), {"$set": {"holder": holder, "until": now + TERM}}
    with suppress(BulkWriteError):
        claims = [UpdateOne({"_id": task} | free, held, upsert=True) for task in tasks]
        _leases().bulk_write(claims, ordered=False)
    mine = {"_id": {"$in": tasks}, "holder": holder}
    try:
        yield _leases().distinct("_id", mine)
    finally:
        _leases().delete_many(mine)


def put_back_tasks() -> set[str]:
    return set(_leases().distinct("_id", {"error": {"$ne": None}, "$nor": [_lapsed(clock.now())]}))


def failing_tasks() -> dict[str, str]:
    """The last error of each task whose last try failed."""
    return {each["_id"]: each.get("error", "") for each in _leases().find({"failures": {"$gt": 0}})}


def _claim(mine: Raw) -> Raw | None:
    now = clock.now()
    with suppress(DuplicateKeyError):
        return _leases().find_one_and_update(
            {"_id": mine["_id"]} | _lapsed(now),
            {"$set": {"holder": mine["holder"], "until": now + TERM}, "$unset": {"error": ""}},
            upsert=True,
            return_document=ReturnDocument.AFTER,
        )
    return None


def _lapsed(now: datetime) -> Raw:
    held = {"error": None} | wait_is_over("until", now, TERM)
    return {"$or": [held, wait_is_over("until", now, LONGEST_DELAY)]}


def _renew(mine: Raw, finished: threading.Event) -> None:
    while not finished.wait(TERM.total_seconds() / 3):
        with suppress(PyMongoError):
            _leases().update_one(mine, {"$set": {"until": clock.now() + TERM}})


def _leases() -> Collection[Raw]:
    return Lease.collection().with_options(write_concern=WriteConcern(w=1), read_concern=ReadConcern("local"))
