from functools import cache
from urllib.parse import urlsplit

import pytest
from bson import ObjectId
from pymongo import DeleteMany

from app.actions.payouts.vouchers import confirm_unused
from app.journal.audit import Actor
from app.maintenance.migrate import Format, stored_kinds
from app.maintenance.restore import restore
from app.results.vouchers import Voucher, VoucherPool
from app.storage.clock import clock
from app.storage.connection import client

_stored_kinds = cache(stored_kinds)


def empty_database():
    names = [kind.collection().full_name for kind in _stored_kinds() if kind is not Format]
    client().bulk_write([DeleteMany({}, namespace=name) for name in names])


def restore_at(path, instant):
    """With the clock stopped, so that payouts' histories come out the same each time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clock, "now", lambda: instant)
        restore(path, lambda _: None)


def confirm_free_codes():
    """What staff do after a restore, if no code has been given since the backup."""
    for pool in list(VoucherPool.each()):
        free = [each.code for each in Voucher.each(community=pool.community, pool=pool.name, payout=None)]
        confirm_unused(Actor.operator(pool.community), pool.name, free)


def another_database(uri):
    """The address of a new database on the same server."""
    return urlsplit(uri)._replace(path=f"/laurel-{ObjectId()}").geturl()


def every_document():
    """But for what any request may touch."""
    kinds = (kind for kind in _stored_kinds() if kind._get_collection_name() not in ("lanes", "credentials"))
    return {kind.__name__: kind.collection().find().to_list() for kind in kinds}
