"""Bringing standings up to date inside a lane."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from app.boards.board import Board
from app.boards.catalog import Catalog
from app.communities.members import Member, load_members
from app.ledger.events import Event, Late
from app.rules.scoring import can_append, fold
from app.rules.timeline import Slot
from app.standings.replay import Cell, fold_cells
from app.standings.row_writer import RowWriter
from app.standings.rows import Standing
from app.standings.tables import Table, period_table, view_tables
from app.storage.lanes import Transaction


class Step(NamedTuple):
    """What one event did to its entrant's row in one period."""

    table: Table
    before: Standing | None
    after: Standing | None


class Router:
    """Which periods and tables the events of one transaction fall in."""

    def __init__(self, catalog: Catalog, now: datetime) -> None:
        self.catalog, self._now = catalog, now
        self._slots: dict[object, Slot] = {}
        self._views: dict[object, tuple[datetime, list[Table]]] = {}
        self._tables: dict[tuple[str, datetime], list[Table]] = {}
        self._shared: dict[str, Table] = {}

    def lateness(self, metric: str, occurred_at: datetime, arrived_at: datetime) -> tuple[Late, ...]:
        return tuple(
            Late(board.id, board.period_id(slot.span))
            for board in self.catalog.fed_by(metric)
            if (slot := self._slot(board, occurred_at))
            and metric in slot.era.terms.metrics
            and board.is_late(slot.span, arrived_at)
        )

    def tables(self, event: Event) -> list[Table]:
        route = (event.metric, event.occurred_at)
        if route not in self._tables:
            self._tables[route] = [
                self._shared.setdefault(table.id, table)
                for board in self.catalog.fed_by(event.metric)
                for table in self._tables_fed(board, event.occurred_at)
                if event.metric in table.terms.metrics
            ]
        return self._tables[route]

    def _tables_fed(self, board: Board, occurred_at: datetime) -> Iterator[Table]:
        slot = self._slot(board, occurred_at)
        if slot and slot.span.end > board.frozen_until:
            yield period_table(board, slot)
        seen_at = max(self._now, occurred_at)
        if board.id not in self._views or self._views[board.id][0] != seen_at:
            self._views[board.id] = seen_at, view_tables(board, seen_at)
        yield from (table for table in self._views[board.id][1] if occurred_at in table.span)

    def _slot(self, board: Board, instant: datetime) -> Slot | None:
        """Only each board's last is kept: most events share it, and memory does not grow with the rest."""
        slot = self._slots.get(board.id)
        if slot and instant in slot.span:
            return slot
        if slot := board.timeline.at(instant):
            self._slots[board.id] = slot
        return slot


def apply_events(
    txn: Transaction, router: Router, events: Sequence[Event], members: Mapping[str, Member]
) -> list[list[Step]]:
    """Fold events that have just been appended into their tables. Returns each event's steps.

    `members` are those that the transaction has read already.
    """
    named = {event.entrant for event in events if any(table.terms.audience for table in router.tables(event))}
    members = {**members, **load_members(txn.community, named - members.keys())}
    moves = [
        (number, table, event.entrant, move, eligibility)
        for number, event in enumerate(events)
        for table in router.tables(event)
        if (move := table.move(event))
        and (eligibility := table.eligibility(members.get(event.entrant))).is_ranked
    ]
    writer = RowWriter(txn, router.catalog, {(table.id, entrant) for _, table, entrant, _, _ in moves})
    steps: list[list[Step]] = [[] for _ in events]
    out_of_order: list[tuple[int, Cell, Standing | None]] = []
    for number, table, entrant, move, eligibility in sorted(moves, key=lambda each: each[3].moment):
        before = writer.get(table.id, entrant)
        score = before.score if before else None
        if not can_append(table.terms.rule, score, move):
            out_of_order.append((number, (table, entrant), before))
            continue
        after = Standing.of(table, entrant, fold(table.terms.rule, [move], score), eligibility)
        writer.put(table.board, table.id, entrant, after)
        if table.period:
            steps[number].append(Step(table, before, after))
    refolded = _refold_onto(writer, [cell for _, cell, _ in out_of_order])
    for number, cell, before in out_of_order:
        if cell[0].period:
            steps[number].append(Step(cell[0], before, refolded[cell]))
    writer.save()
    return steps


def refold(txn: Transaction, catalog: Catalog, cells: Sequence[Cell]) -> int:
    """Set rows to what the ledger gives. Returns how many differed."""
    writer = RowWriter(txn, catalog, ((table.id, entrant) for table, entrant in cells))
    _refold_onto(writer, cells)
    return writer.save()


def _refold_onto(writer: RowWriter, cells: Sequence[Cell]) -> dict[Cell, Standing | None]:
    rows = fold_cells(cells)
    for (table, entrant), standing in rows.items():
        writer.put(table.board, table.id, entrant, standing)
    return rows
