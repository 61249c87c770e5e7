"""Format 1 indexed the rows that cannot win. Those can now be too many to count, so the others are."""

from contextlib import suppress

from pymongo.errors import OperationFailure

from app.boards.board import Board, Kind
from app.standings.rows import StandingDocument
from app.standings.tables import live_tables
from app.storage.clock import clock


def mark_eligible_rows() -> None:
    for board in Board.each(kind=Kind.CAMPAIGN):
        for table in live_tables(board, clock.now()):
            if table.terms.passes_prizes_down:
                unmarked = {
                    "community": board.community,
                    "table": table.id,
                    "is_excluded": {"$exists": False},
                }
                StandingDocument.collection().update_many(unmarked, {"$set": {"is_excluded": False}})
    with suppress(OperationFailure):  # Another node has dropped it, or it was never built.
        StandingDocument.collection().drop_index("community_1_table_1_is_excluded_1_key_1")
