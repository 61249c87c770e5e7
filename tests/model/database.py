"""The little that no API does."""

import gc
from functools import cache

from cachetools import Cache

from app.maintenance.backup import back_up
from app.maintenance.restore import restore
from app.storage.connection import database
from app.storage.downtime import note_uptime
from tests.support.databases import empty_database


def back_up_to(path):
    back_up(path, lambda _: None)


def restore_from(path):
    """Every process is stopped for a restore, so none has anything cached afterwards."""
    empty_database()
    for each in _caches():
        each.clear()
    restore(path, lambda _: None)


def come_up():
    """As a web process does when it starts."""
    note_uptime()


def stay_up_until(instant):
    """In place of all the heartbeats until then."""
    database().uptime.update_many({}, {"$set": {"last_beat": instant}})


def fingerprint():
    """(collection, hash of its documents), but for the locks that even a read may take."""
    return {each for each in database().command("dbHash")["collections"].items() if each[0] != "lanes"}


@cache
def _caches():
    gc.unfreeze()
    found = [each for each in gc.get_objects() if issubclass(type(each), Cache)]
    gc.freeze()
    return found
