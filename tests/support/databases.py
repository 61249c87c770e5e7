from urllib.parse import urlsplit

import pytest
from bson import ObjectId

from app.maintenance.migrate import Format, stored_kinds
from app.maintenance.restore import restore
from app.storage.clock import clock


def empty_database():
    for kind in stored_kinds():
        if kind is not Format:
            kind.collection().delete_many({})


def restore_at(path, instant):
    """With the clock stopped, so that payouts' histories come out the same each time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clock, "now", lambda: instant)
        restore(path, lambda _: None)


def another_database(uri):
    """The address of a new database on the same server."""
    return urlsplit(uri)._replace(path=f"/laurel-{ObjectId()}").geturl()
