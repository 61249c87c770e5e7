"""Refolding entrants after a change that is not an event: a role, a suspension, a void.

A writer in another lane may have judged them as they were. So the change commits with a note, the
barrier waits those writers out, and only then are the rows refolded. A job finishes notes left by a crash.
"""

from collections.abc import Collection
from datetime import datetime

from bson import ObjectId
from mongoengine import DateTimeField, ObjectIdField

from app.boards.catalog import catalog
from app.ledger.reading import metrics_of
from app.standings.places import place_small_tables
from app.standings.recount import MOST_ROWS, repair
from app.standings.tables import Table, live_tables
from app.storage.batches import batches
from app.storage.clock import clock
from app.storage.documents import Stored, value_field
from app.storage.lanes import Transaction, pass_barrier
from app.storage.transactions import in_order


class PendingRefresh(Stored):
    community: ObjectId = ObjectIdField(required=True)
    entrants: tuple[str, ...] = value_field(tuple[str, ...], required=True)
    groups: tuple[str, ...] = value_field(tuple[str, ...], default=())
    """If only roles and tags changed: which. Boards that name none of them are left alone."""
    board: ObjectId | None = ObjectIdField()
    """If only this board is concerned."""
    at: datetime = DateTimeField(required=True)

    meta = {"collection": "unsettled", "indexes": ["at"]}


def request_refresh(
    txn: Transaction, entrants: Collection[str], groups: Collection[str] = (), board: ObjectId | None = None
) -> PendingRefresh:
    note = PendingRefresh(
        community=txn.community, entrants=tuple(entrants), groups=tuple(groups), board=board, at=txn.now
    )
    return note.insert()


def refresh(note: PendingRefresh | None) -> None:
    if note is None:
        return
    with in_order():
        pass_barrier(note.community)
        boards = catalog(note.community)
        metrics = metrics_of(note.community, boards.metrics, note.entrants)
    now = clock.now()
    tables = [
        table
        for board in {board.id: board for metric in metrics for board in boards.fed_by(metric)}.values()
        if note.board in (None, board.id)
        for table in live_tables(board, now)
        if metrics.intersection(table.terms.metrics) and _concerns(table, note.groups)
    ]
    for some_entrants in batches(note.entrants, MOST_ROWS):
        for some_tables in batches(tables, MOST_ROWS // len(some_entrants)):
            repair(note.community, some_tables, some_entrants)
    PendingRefresh.objects(id=note.id).delete()
    if any(table.terms.scoring.rounds for table in tables):
        place_small_tables(note.community)


def _concerns(table: Table, groups: Collection[str]) -> bool:
    audience = table.terms.audience
    return not groups or (audience is not None and not audience.groups.isdisjoint(groups))
