"""The one way that standings change: a sheet of rows, written together with their bucket tallies."""

from collections.abc import Iterable

from bson import ObjectId
from pymongo import DeleteOne, InsertOne, ReplaceOne

from app.boards.catalog import Catalog
from app.rules.rounds import rounds_in
from app.standings.buckets import KeyChanges, cuts_to_tally, tally_changes
from app.standings.pending_places import request_places
from app.standings.rows import Standing, StandingDocument, load_rows, row_id
from app.storage.connection import Raw
from app.storage.documents import pack, replacing
from app.storage.lanes import Transaction


class RowWriter:
    """Some rows as one transaction found them and as it leaves them."""

    def __init__(self, txn: Transaction, catalog: Catalog, wanted: Iterable[tuple[str, str]]) -> None:
        self._txn, self._catalog = txn, catalog
        self._stored = load_rows(txn.community, wanted)
        self._written: dict[tuple[str, str], tuple[ObjectId, Standing | None]] = {}

    def get(self, table: str, entrant: str) -> Standing | None:
        written = self._written.get((table, entrant))
        return written[1] if written else self._stored.get((table, entrant))

    def put(self, board: ObjectId, table: str, entrant: str, standing: Standing | None) -> None:
        self._written[table, entrant] = (board, standing)

    def save(self) -> int:
        """Returns how many rows have changed."""
        writes: list[InsertOne[Raw] | ReplaceOne[Raw] | DeleteOne] = []
        changes: dict[str, KeyChanges] = {}
        unplaced: dict[str, ObjectId] = {}
        for (table, entrant), (board, new) in self._written.items():
            old = self._stored.get((table, entrant))
            if new == old:
                continue
            if _in_rounds(old) != _in_rounds(new):
                unplaced[table] = board
            where = {"_id": row_id(table, entrant), "community": self._txn.community}
            if new:
                document = {**where, "table": table, **pack(new)}
                writes.append(replacing(document) if old else InsertOne(document))
            else:
                writes.append(DeleteOne(where, hint="_id_"))
            if table not in changes:
                changes[table] = KeyChanges(board, cuts_to_tally(self._catalog.get(board), table))
            changes[table].replace(old.key if old else None, new.key if new else None)
        if writes:
            StandingDocument.collection().bulk_write(writes, ordered=False)
            tally_changes(self._txn, changes)
        for table, board in unplaced.items():
            request_places(self._txn, board, table)
        return len(writes)


def _in_rounds(row: Standing | None) -> object:
    """All of a row that decides places, or follows from them."""
    if row is None or not row.score.measures:
        return None
    return (
        (row.division, row.score.is_disqualified, rounds)
        if (rounds := rounds_in(row.score.measures))
        else None
    )
