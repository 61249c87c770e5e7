"""Rate limits that all processes share."""

import threading
from dataclasses import dataclass
from datetime import datetime
from math import ceil

from cachetools import LRUCache
from mongoengine import DateTimeField, IntField, StringField
from pymongo import ReturnDocument
from pymongo.collection import Collection
from pymongo.read_concern import ReadConcern
from pymongo.write_concern import WriteConcern

from app.errors import RateLimitedError
from app.settings import Rate
from app.storage.clock import clock
from app.storage.connection import Raw
from app.storage.documents import Stored
from app.storage.transactions import detached

# A process draws a hundredth of the quota at a time, so a busy caller does not cost a write per request.
DRAWS_PER_WINDOW = 100


class Quota(Stored):
    name: str = StringField(primary_key=True)
    used: int = IntField(required=True)
    until: datetime = DateTimeField(required=True)

    meta = {"collection": "quotas", "indexes": [{"fields": ["until"], "expireAfterSeconds": 3600}]}


@dataclass
class _Drawn:
    left: int
    until: datetime
    owed: int = 0


_drawn: LRUCache[str, _Drawn] = LRUCache(maxsize=50_000)
_lock = threading.Lock()


def spend(name: str, rate: Rate) -> None:
    """Use up one of the `rate.count` tries in a window that begins with the first of them."""
    now = clock.now()
    with _lock:
        if (drawn := _drawn.get(name)) and drawn.until > now and drawn.left > 0:
            drawn.left -= 1
            return
        # Most callers are members who ask a few times a minute, so the first share is drawn only if used up.
        if not (drawn and drawn.until > now) and (share := rate.count // DRAWS_PER_WINDOW) > 1:
            _drawn[name] = _Drawn(share - 1, now + rate.window, owed=share)
            return
        owed = drawn.owed if drawn and drawn.until > now else 0
        if drawn:
            drawn.owed = 0
    fresh = _draw(name, rate, now, owed)
    if fresh.left <= 0:
        raise _used_up(rate, fresh.until, now)
    with _lock:
        drawn = _drawn.get(name)
        kept = drawn.left if drawn and drawn.until == fresh.until else 0
        _drawn[name] = _Drawn(kept + fresh.left - 1, fresh.until)


def check(name: str, rate: Rate) -> None:
    """Refuse as `spend` would, but use nothing up."""
    now = clock.now()
    if quota := _quotas().find_one({"_id": name, "used": {"$gte": rate.count}, "until": {"$gt": now}}):
        raise _used_up(rate, quota["until"], now)


def forget(name: str) -> None:
    Quota.collection().delete_one({"_id": name})


def _used_up(rate: Rate, until: datetime, now: datetime) -> RateLimitedError:
    wait = max(1, ceil((until - now).total_seconds()))
    limit = f"{rate.count} in {rate.window.total_seconds():.0f} seconds"
    return RateLimitedError(f"The limit of {limit} is used up. Try again in {wait} seconds.", wait)


def _draw(name: str, rate: Rate, now: datetime, owed: int) -> _Drawn:
    wanted = max(1, rate.count // DRAWS_PER_WINDOW)
    is_running = {"$gt": ["$until", now]}
    renewed = {
        "used": {"$add": [{"$cond": [is_running, "$used", 0]}, owed + wanted]},
        "until": {"$cond": [is_running, "$until", now + rate.window]},
    }
    with detached():
        quota = _quotas().find_one_and_update(
            {"_id": name}, [{"$set": renewed}], upsert=True, return_document=ReturnDocument.AFTER
        )
    assert quota is not None
    return _Drawn(min(wanted, rate.count - (quota["used"] - wanted)), quota["until"])


def _quotas() -> Collection[Raw]:
    """A count that a failover loses costs little, so none waits for a majority."""
    return Quota.collection().with_options(write_concern=WriteConcern(w=1), read_concern=ReadConcern("local"))
