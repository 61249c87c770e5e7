"""Bringing standings up to date inside a lane."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from app.boards.catalog import Catalog
from app.communities.members import Member
from app.ledger.events import Event
from app.rules.rounds import Places
from app.rules.scoring import Scorecard
from app.standings.entrants import Cell, load_entrants
from app.standings.replay import fold_cells
from app.standings.routing import Router
from app.standings.row_writer import RowWriter
from app.standings.rows import Standing
from app.standings.tables import Table
from app.storage.lanes import Transaction


class Step(NamedTuple):
    """What one event did to its entrant's row in one period."""

    table: Table
    before: Standing | None
    after: Standing | None


class Applied(NamedTuple):
    steps: list[list[Step]]
    """For each event."""
    unsure: set[str]
    """Entrants whose rows follow from events that leave no mark on them, and so may miss another lane's."""
    has_rounds: bool


def apply_events(
    txn: Transaction,
    router: Router,
    events: Sequence[Event],
    members: Mapping[str, Member],
    replaced: Sequence[Event] = (),
) -> Applied:
    """Fold events that have just been appended into their tables, and take out those that they replace.

    `members` are those that the transaction has read already.
    """
    fed = [
        (number, (table, each.entrant)) for number, each in enumerate(events) for table in router.tables(each)
    ]
    entrants = load_entrants({cell for _, cell in fed}, members)
    moves = [
        (move, number, cell)
        for number, cell in fed
        if (entrant := entrants[cell]).eligibility.is_ranked
        and (move := cell[0].move(events[number], entrant))
    ]
    to_replay = {(table, event.entrant) for event in replaced for table in router.tables(event)}
    cells = {cell for _, _, cell in moves} | to_replay
    writer = RowWriter(txn, router.catalog, ((table.id, id) for table, id in cells))
    steps: list[list[Step]] = [[] for _ in events]
    out_of_order: list[tuple[int, Cell, Standing | None]] = []
    for move, number, cell in sorted(moves, key=lambda each: each[0].moment):
        table, id = cell
        before = writer.get(table.id, id)
        card = Scorecard(table.terms.scoring, before.score if before else None)
        if cell in to_replay or not card.add_in_place(move):
            to_replay.add(cell)
            out_of_order.append((number, cell, before))
            continue
        after = Standing.of(table, entrants[cell], card.score)
        writer.put(table.board, table.id, id, after)
        if table.period:
            steps[number].append(Step(table, before, after))
    replayed = _replay_onto(writer, list(to_replay))
    for number, cell, before in out_of_order:
        if cell[0].period:
            steps[number].append(Step(cell[0], before, replayed[cell]))
    writer.save()
    unsure = {each.entrant for each in replaced} | {id for move, _, (_, id) in moves if move.is_early}
    return Applied(steps, unsure, any(table.terms.scoring.rounds for table, _ in cells))


def refold(txn: Transaction, catalog: Catalog, cells: Sequence[Cell], places: Places | None = None) -> int:
    """Set rows to what the ledger gives. Returns how many differed."""
    writer = RowWriter(txn, catalog, ((table.id, entrant) for table, entrant in cells))
    _replay_onto(writer, cells, places)
    return writer.save()


def _replay_onto(
    writer: RowWriter, cells: Sequence[Cell], places: Places | None = None
) -> dict[Cell, Standing | None]:
    rows = fold_cells(cells, places)
    for (table, entrant), standing in rows.items():
        writer.put(table.board, table.id, entrant, standing)
    return rows
