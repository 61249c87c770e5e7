"""Ending the transactions of processes that have died or hung.

MongoDB does not notice that a client is gone, and keeps what it has written locked until the transaction's
lifetime is over. So whoever is kept waiting ends those that have fallen silent. That is always safe: nothing
of such a transaction is stored, and an owner who was only slow runs it again.
"""

import logging
import re
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

import pymongo
from bson import Binary
from pymongo.client_session import ClientSession
from pymongo.errors import OperationFailure, PyMongoError
from pymongo.read_concern import ReadConcern

from app.storage.connection import Raw, client, client_mark, database, is_sharded

SILENCE_SECONDS = 3
LOOK_EVERY_SECONDS, LONGEST_LOOK_SECONDS = 0.5, 2

log = logging.getLogger(__name__)

Progress = tuple[UUID, frozenset[tuple[int, int]]]
"""A session, with the number of its transaction and the time that each shard has spent on that."""

_ours: set[UUID] = set()
_silent_since: dict[Progress, float] = {}
_looking = threading.Lock()
_next_look = 0.0


@contextmanager
def attended(session: ClientSession) -> Iterator[None]:
    """This process knows that its own transactions are not abandoned, however slow they are."""
    _ours.add(identifier := session.session_id["id"].as_uuid())
    try:
        yield
    finally:
        _ours.discard(identifier)


def end_abandoned() -> None:
    """Call it again and again while waiting. Where the server refuses, the wait is only longer."""
    global _next_look
    if time.monotonic() < _next_look or not _looking.acquire(blocking=False):
        return
    try:
        with (
            suppress(PyMongoError),
            pymongo.timeout(LONGEST_LOOK_SECONDS),
            client().start_session() as session,
        ):
            _end_silent(session)
    finally:
        _next_look = time.monotonic() + LOOK_EVERY_SECONDS
        _looking.release()


@contextmanager
def ending_abandoned() -> Iterator[None]:
    """For a write outside a transaction, which waits inside the server."""
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(LOOK_EVERY_SECONDS):
            end_abandoned()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _end_silent(session: ClientSession) -> None:
    global _silent_since
    asked = time.monotonic()
    found = _progress(session)
    _silent_since = {each: _silent_since.get(each, time.monotonic()) for each in found}
    if silent := [id for (id, _), since in _silent_since.items() if asked - since >= SILENCE_SECONDS]:
        client().admin.command(
            "killSessions", [{"id": Binary.from_uuid(id)} for id in silent], session=session
        )
        log.warning("Ended %d transactions of processes that have died or hung.", len(silent))


def _progress(session: ClientSession) -> list[Progress]:
    """Of the transactions that other Laurel processes have open on this database."""
    try:
        operations = _operations(session, on_router=False)
    except OperationFailure:
        if not is_sharded():
            raise
        # Without the privilege `inprog`, a router shows only what passes through it.
        operations = _operations(session, on_router=True)
    parts = defaultdict(set)
    for each in operations:
        transaction = each["transaction"]
        parts[each["lsid"]["id"]].add(
            (transaction["parameters"]["txnNumber"], transaction["timeActiveMicros"])
        )
    return [(id, frozenset(each)) for id, each in parts.items() if id not in _ours]


def _operations(session: ClientSession, on_router: bool) -> list[Raw]:
    marked = {"clientMetadata.platform": {"$regex": re.escape(client_mark(database()))}}
    stages: list[Raw] = [
        {"$currentOp": {"idleSessions": True, "localOps": on_router}},
        {"$match": marked | {"transaction.timeActiveMicros": {"$exists": True}}},
        {"$project": {"lsid": True, "transaction": True}},
    ]
    return client().admin.with_options(read_concern=ReadConcern()).aggregate(stages, session).to_list()
