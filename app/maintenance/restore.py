"""Filling an empty database from a backup.

Anything may have happened since the copy was taken, and the world outside is not rolled back: prizes paid,
codes given, seeds published, ids issued. So none of those is given again without a person's word.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bson import ObjectId

from app.actions.payouts.payment import BATCH
from app.boards.board import Board
from app.boards.draws import DrawKey
from app.communities.community import Community
from app.communities.links import Link, Purpose
from app.communities.member_numbers import skip_numbers
from app.errors import ConflictError
from app.journal.audit import Actor, audit
from app.maintenance.migrate import Format, check_known, stored_kinds, upgrade
from app.results.payout_writer import save_payouts
from app.results.payouts import Payout, lock_period
from app.results.periods import Period
from app.results.vouchers import VoucherPool
from app.rules.holds import Hold
from app.rules.instants import iso, to_millis
from app.rules.payouts import UNPAID
from app.storage.clock import clock
from app.storage.connection import database
from app.storage.dumps import Heading, check_dump, read_dump
from app.storage.format import FORMAT
from app.storage.heartbeats import Heartbeat
from app.storage.lanes import Transaction, in_lane

# The quickest job looks for work every second.
JOBS_SILENT_FOR = timedelta(seconds=10)
# The backup may come from a machine whose clock was ahead.
CLOCK_MARGIN = timedelta(hours=1)


class Restored(NamedTuple):
    heading: Heading
    documents: int
    held_payouts: int
    codes_set_aside: int


def restore(path: Path, progress: Callable[[int], None]) -> Restored:
    heading = check_dump(path)
    check_known(heading.format, "The backup")
    restorer = _claim_database()
    documents = 0
    for batch in read_dump(path):
        database()[batch.collection].insert_many(batch.documents, ordered=False)
        progress(documents := documents + len(batch.documents))
    upgrade(heading.format)
    held = sum(_allow_for_lost_time(each, heading) for each in list(Community.each("id")))
    set_aside = sum(pool.set_aside for pool in VoucherPool.each())
    if not Format.objects(restorer=restorer).update(unset__restorer=True):
        raise ConflictError("Another restore has taken this database over.")
    return Restored(heading, documents, held, set_aside)


def _claim_database() -> ObjectId:
    """Until the mark is lifted no other command opens it, and another restore may start it afresh."""
    if not Format.one().restorer:
        if Community.first():
            raise ConflictError(
                "The database is not empty. Restore into a new one: "
                "set LAUREL_DATA_DIR to a new folder, or LAUREL_MONGODB_URI to a new database."
            )
        if Heartbeat.first(at__gt=clock.now() - JOBS_SILENT_FOR):
            raise ConflictError("Jobs are running on this database. Stop them, and restore 10 seconds later.")
    Format.objects.update(version=FORMAT, restorer=(restorer := ObjectId()))
    for kind in stored_kinds():
        if kind is not Format:
            kind.collection().delete_many({})
    return restorer


def _allow_for_lost_time(community: Community, heading: Heading) -> int:
    """Returns how many payouts it holds."""
    now = clock.now()
    _mark_restored(community, now)
    skip_numbers(community.id, max(now - heading.taken_at, timedelta()) + CLOCK_MARGIN)
    for key in list(DrawKey.each(community=community.id)):
        key.renew(Board.one(id=key.id).frozen_until, now)
        key.save()
    for pool in list(VoucherPool.each(community=community.id)):
        pool.set_all_aside()
        pool.save()
    Link.objects(community=community.id, purpose=Purpose.SIGN_IN).delete()  # Each may have had its one use.
    held = _hold_prizes(community.id)
    details = {"takenAt": iso(heading.taken_at), "held": held}
    audit(Actor.operator(community.id), "database.restore", community.id, **details)
    return held


def _mark_restored(community: Community, now: datetime) -> None:
    """Browsers keep pages under their version. Changes take over a millisecond, so none has had this one."""
    marks = {"restored_at": now, "version": max(community.version + 1, to_millis(now))}
    community.update(**marks)
    Board.objects(community=community.id).update(**marks)


def _hold_prizes(community: ObjectId) -> int:
    # Those that are paid in full too, since a correction that is made again would pay again.
    Period.collection().update_many(
        {"community": community}, {"$addToSet": {"holds": Hold.RESTORED}, "$set": {"is_approved": False}}
    )
    held = 0
    for period in Payout.collection().distinct("period", {"state": {"$in": UNPAID}, "community": community}):
        while some := in_lane(community, partial(_hold_some, period)):
            held += some
    return held


def _hold_some(period_id: ObjectId, _: Transaction) -> int:
    """One that is held for another reason may have been approved and paid, so it gets this one too."""
    period, now = lock_period(period_id), clock.now()
    unmarked = {"state": {"$in": UNPAID}, "entitlement.holds": {"$ne": Hold.RESTORED}}
    payouts = Payout.some(0, BATCH, community=period.community, period=period.id, __raw__=unmarked)
    for payout in payouts:
        payout.record(
            payout.entitlement.held(Hold.RESTORED),
            "held",
            now,
            reason="The database was restored from a backup.",
        )
    save_payouts(period, payouts)
    return len(payouts)
