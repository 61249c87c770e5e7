"""Sessions. Each is bound to its block, so that every read and write inside takes part in it.

On shards, a transaction or a snapshot begins at the latest time that this process or its router has heard of.
So work begins by reading its community's state, or with `hear_from_every_shard`, and then sees every
acknowledged write, whichever router it went through.
"""

import random
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from itertools import count
from typing import Any, NamedTuple, TypeVar

from bson import Timestamp
from pymongo.client_session import ClientSession
from pymongo.errors import PyMongoError
from pymongo.read_concern import ReadConcern
from pymongo.write_concern import WriteConcern

from app.errors import UnavailableError
from app.storage.abandoned import LOOK_EVERY_SECONDS, attended, end_abandoned
from app.storage.connection import client, database
from app.storage.format import check_format
from app.storage.outages import ends_only_this_attempt

T = TypeVar("T")

PATIENCE_SECONDS, LONGEST_QUEUE_SECONDS = 10, 1
# It outlasts a transaction that Laurel cannot end: MongoDB enforces its limit of 12 s up to 6 s late.
LONGEST_CONFLICT_SECONDS = 20
_SNAPSHOT = ReadConcern("snapshot")
_MAJORITY = WriteConcern("majority", wtimeout=PATIENCE_SECONDS * 1000)

is_transacting = ContextVar("is_transacting", default=False)
_session = ContextVar[ClientSession | None]("session", default=None)
_beginnings: dict[object, float] = {}


def transact(
    work: Callable[[], T],
    guard: Callable[[], AbstractContextManager[object]] = nullcontext,
    takes_lane: bool = False,
) -> T:
    """Run `work` in a transaction, again after each conflict, until it has reached a majority.

    Each attempt, with its commit, runs inside a new `guard`. A lane names the stored format, so work that
    begins by taking one need not ask for it.
    """
    with _in_hand() as began:
        for attempt in count():
            try:
                with guard(), _bound(for_transaction=True) as session, attended(session):
                    session.start_transaction(_SNAPSHOT, _MAJORITY)
                    if not takes_lane:
                        check_format()
                    result = work()
                    _commit(session)
                    return result
            except Exception as error:
                if not ends_only_this_attempt(error):
                    raise
            waited = time.monotonic() - began
            if waited > LONGEST_CONFLICT_SECONDS:
                break
            if waited > LOOK_EVERY_SECONDS:
                end_abandoned()
            time.sleep(random.uniform(0, min(0.002 * 1.5**attempt, 0.03)))
    raise UnavailableError("The database is too busy to take this write. Send it again shortly.")


def age_of_oldest_write() -> float:
    """In seconds since its first attempt, among the transactions that this process has in hand."""
    now = time.monotonic()
    return now - min(_beginnings.copy().values(), default=now)


@contextmanager
def _in_hand() -> Iterator[float]:
    _beginnings[key := object()] = began = time.monotonic()
    try:
        yield began
    finally:
        del _beginnings[key]


@contextmanager
def queued(queue: threading.Lock) -> Iterator[None]:
    """A guard for transactions that would conflict. Waiting here is cheaper than trying again."""
    # Past the wait, the database itself keeps writers apart, or says that it is away.
    is_first = queue.acquire(timeout=LONGEST_QUEUE_SECONDS)
    try:
        yield
    finally:
        if is_first:
            queue.release()


def snapshot() -> AbstractContextManager[ClientSession]:
    """Reads in this block see one moment. Inner blocks share it."""
    session = _session.get()
    return nullcontext(session) if session and session.options.snapshot else _bound(snapshot=True)


def hear_from_every_shard() -> None:
    database().command("dbStats")  # A router asks them all, and each reply carries its time.


def in_order() -> AbstractContextManager[ClientSession]:
    """Reads in this block see all that came before its writes, on whichever shard."""
    return _bound(causal_consistency=True)


def detached() -> AbstractContextManager[ClientSession]:
    """Work in this block is no part of the transaction or snapshot around it."""
    return _bound(causal_consistency=False)


def is_in_session() -> bool:
    return _session.get() is not None


class Progress(NamedTuple):
    """How much of the database's history a session has seen."""

    cluster_time: Mapping[str, Any] | None = None
    operation_time: Timestamp | None = None


def progress() -> Progress | None:
    """None in a transaction or a snapshot, whose view no other session can have."""
    if (ours := _session.get()) is None:
        return Progress()
    is_private = ours.in_transaction or ours.options.snapshot
    return None if is_private else Progress(ours.cluster_time, ours.operation_time)


@contextmanager
def following(other: Progress) -> Iterator[None]:
    """Reads in this block see all that another session had, which may be another process's."""
    with in_order() as ours:
        if other.cluster_time and other.operation_time:
            ours.advance_cluster_time(other.cluster_time)
            ours.advance_operation_time(other.operation_time)
        yield


@contextmanager
def _bound(for_transaction: bool = False, **options: Any) -> Iterator[ClientSession]:
    with client().start_session(**options).bind() as session:
        outer = is_transacting.set(for_transaction)
        outer_session = _session.set(session)
        try:
            yield session
        finally:
            _session.reset(outer_session)
            is_transacting.reset(outer)


def _commit(session: ClientSession) -> None:
    """A commit whose outcome is unknown is safe to repeat, and only the commit may be repeated."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return session.commit_transaction()
        except PyMongoError as error:
            if not error.has_error_label("UnknownTransactionCommitResult") or time.monotonic() > deadline:
                raise
        time.sleep(0.05)
