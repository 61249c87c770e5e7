"""Finding and repairing rows that differ from the ledger, while writers carry on."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from heapq import merge
from itertools import groupby

from bson import ObjectId

from app.boards.board import Board
from app.boards.catalog import catalog
from app.standings.places import place_table
from app.standings.replay import fold_table
from app.standings.rows import rows_by_entrant
from app.standings.tables import Table, live_tables
from app.standings.updates import refold
from app.storage.lanes import Transaction, in_lane

# Both keep a repair's transaction short.
MOST_ROWS, MOST_EVENTS = 500, 20_000


def suspects(table: Table) -> Generator[list[str], None, None]:
    """Small groups of entrants whose rows seem wrong. A write in between can make a right one seem so."""
    both = merge(fold_table(table), rows_by_entrant(table.community, table.id), key=lambda row: row.entrant)
    group: list[str] = []
    events = 0
    for entrant, pair in groupby(both, key=lambda row: row.entrant):
        first, *others = pair
        if others != [first]:
            group.append(entrant)
            events += max(row.score.count for row in (first, *others))
        if len(group) >= MOST_ROWS or events >= MOST_EVENTS:
            yield group
            group, events = [], 0
    if group:
        yield group


def recount(table: Table) -> int:
    """Returns how many rows were repaired."""
    with closing(suspects(table)) as groups:
        repaired = sum(repair(table.community, [table], entrants) for entrants in groups)
    if table.terms.scoring.rounds:
        place_table(table.community, table.board, table.id)
    return repaired


def repair(community: ObjectId, tables: Iterable[Table], entrants: Sequence[str]) -> int:
    """Refold these entrants in those of `tables` that are still live, by their boards' latest terms."""
    wanted = {table.id: table.board for table in tables}

    def work(txn: Transaction) -> int:
        boards = catalog(community)
        cells = [
            (table, entrant)
            for board in filter(None, map(boards.get, set(wanted.values())))
            for table in live_tables(board, txn.now)
            if table.id in wanted
            for entrant in entrants
        ]
        return refold(txn, boards, cells)

    return in_lane(community, work)


def total_drift() -> int:
    """How many rows recounts have ever had to repair, in every community."""
    return int(Board.objects.sum("drift"))
