"""Filling an empty database from a backup.

What was unpaid in the copy may have been paid since, to a system that the restore does not roll back.
So nothing that had ended by the time of the restore is paid until someone approves it.
"""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bson import ObjectId

from app.actions.payouts.payment import BATCH
from app.boards.board import BEFORE_ANY_PERIOD, Board
from app.communities.community import Change, Community, change
from app.errors import ConflictError
from app.journal.audit import Actor, audit
from app.maintenance.migrate import Format, check_known, stored_kinds, upgrade
from app.maintenance.migrations.fence import allow_format_1_writes
from app.results.payouts import Payout, lock_period, save_payouts
from app.results.periods import Period, PeriodState
from app.rules.calendar import Span
from app.rules.holds import Hold
from app.rules.instants import iso
from app.rules.payouts import RELEASED, UNPAID
from app.storage.clock import clock
from app.storage.connection import database
from app.storage.dumps import Heading, check_dump, read_dump
from app.storage.format import FORMAT
from app.storage.heartbeats import Heartbeat
from app.storage.transactions import transact

# The quickest job looks for work every second.
JOBS_SILENT_FOR = timedelta(seconds=10)


class Restored(NamedTuple):
    heading: Heading
    documents: int
    held_payouts: int


def restore(path: Path, progress: Callable[[int], None]) -> Restored:
    heading = check_dump(path)
    check_known(heading.format, "The backup")
    restorer = _claim_database()
    documents = 0
    for batch in read_dump(path):
        database()[batch.collection].insert_many(batch.documents, ordered=False)
        progress(documents := documents + len(batch.documents))
    upgrade(heading.format)
    held = sum(_hold_prizes(each.id, heading) for each in list(Community.each("id")))
    if not Format.objects(restorer=restorer).update(unset__restorer=True):
        raise ConflictError("Another restore has taken this database over.")
    return Restored(heading, documents, held)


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
    allow_format_1_writes()
    for kind in stored_kinds():
        if kind is not Format:
            kind.collection().delete_many({})
    return restorer


def _hold_prizes(community: ObjectId, heading: Heading) -> int:
    for board in Board.collection().distinct("_id", {"community": community, "close_at": {"$ne": None}}):
        change(community, partial(_pause_until_now, board_id=board))
    unpaid = Payout.collection().distinct("period", {"state": {"$in": UNPAID}, "community": community})
    for unfinished in ({"id__in": unpaid}, {"state": PeriodState.CLOSING}, {"payouts_stale_since__ne": None}):
        Period.objects(community=community, **unfinished).update(is_approved=False)
    held = 0
    for period in unpaid:
        while some := transact(partial(_hold_some, period)):
            held += some
    audit(Actor.operator(community), "database.restore", community, takenAt=iso(heading.taken_at), held=held)
    return held


def _pause_until_now(changing: Change, board_id: ObjectId) -> None:
    board = Board.one(id=board_id)
    board.pauses = (*board.pauses, Span(BEFORE_ANY_PERIOD, changing.now))
    board.publish(changing)


def _hold_some(period_id: ObjectId) -> int:
    period, now = lock_period(period_id), clock.now()
    payouts = Payout.some(0, BATCH, state__in=RELEASED, community=period.community, period=period.id)
    for payout in payouts:
        payout.record(
            payout.account.held(Hold.RESTORED), "held", now, reason="The database was restored from a backup."
        )
    save_payouts(period, payouts)
    return len(payouts)
