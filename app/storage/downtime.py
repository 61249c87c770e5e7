"""When no web process was running, so that nobody could reach Laurel."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from mongoengine import DateTimeField, StringField
from pymongo.errors import PyMongoError

from app.rules.calendar import Span
from app.rules.instants import FOREVER
from app.storage.clock import clock
from app.storage.documents import Stored, pack, value_field

HEARTBEAT = timedelta(seconds=5)
LONGEST_GAP = 4 * HEARTBEAT
OUTAGES_KEPT = 1_000
_NAME = "web"

log = logging.getLogger(__name__)


class Uptime(Stored):
    name: str = StringField(primary_key=True)
    last_beat: datetime = DateTimeField(required=True)
    outages: tuple[Span, ...] = value_field(tuple[Span, ...], default=())

    meta = {"collection": "uptime"}


def outages(now: datetime) -> list[Span]:
    """One that goes on has no end. There are none where no web process has ever run."""
    if (uptime := Uptime.first(name=_NAME)) is None:
        return []
    is_down = now - uptime.last_beat > LONGEST_GAP
    return [*uptime.outages, *([Span(uptime.last_beat, FOREVER)] if is_down else [])]


def note_uptime() -> None:
    now, collection = clock.now(), Uptime.collection()
    if (uptime := Uptime.first(name=_NAME)) is None:
        collection.update_one({"_id": _NAME}, {"$setOnInsert": {"last_beat": now}}, upsert=True)
    elif (gap := now - uptime.last_beat) >= HEARTBEAT:
        ended = pack([Span(uptime.last_beat, now)] if gap > LONGEST_GAP else [])
        collection.update_one(
            {"_id": _NAME, "last_beat": uptime.last_beat},  # Of several processes, one notes the outage.
            {"$set": {"last_beat": now}, "$push": {"outages": {"$each": ended, "$slice": -OUTAGES_KEPT}}},
        )


@contextmanager
def noting_uptime() -> Iterator[None]:
    stopping = threading.Event()

    def keep_beating() -> None:
        while not stopping.is_set():
            try:
                note_uptime()
            except PyMongoError as error:
                log.warning("The uptime was not stored: %s", error)
            stopping.wait(HEARTBEAT.total_seconds())

    threading.Thread(target=keep_beating, name="uptime", daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
