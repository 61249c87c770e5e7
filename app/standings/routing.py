"""Which periods and tables an event falls in."""

from collections.abc import Iterator
from datetime import datetime

from app.boards.board import Board
from app.boards.catalog import Catalog
from app.ledger.events import Event, Late
from app.rules.timeline import Slot
from app.standings.tables import Table, live_tables, period_table, view_tables


class Router:
    """For the events of one transaction."""

    def __init__(self, catalog: Catalog, now: datetime) -> None:
        self.catalog, self._now = catalog, now
        self._last_late: tuple[object, tuple[Late, ...]] = None, ()
        self._slots: dict[object, Slot] = {}
        self._views: dict[object, tuple[datetime, list[Table]]] = {}
        self._tables: dict[tuple[str, datetime], list[Table]] = {}
        self._live: dict[object, list[Table]] = {}
        self._shared: dict[str, Table] = {}
        self._periods: dict[object, Table] = {}

    def lateness(self, metric: str, occurred_at: datetime, arrived_at: datetime) -> tuple[Late, ...]:
        if self._last_late[0] != (asked := (metric, occurred_at, arrived_at)):
            deleted = (each for each in self.catalog.once_fed_by(metric) if occurred_at < each.frozen_until)
            self._last_late = (
                asked,
                tuple(
                    Late(board.id, board.period_id(slot.span))
                    for board in (*self.catalog.fed_by(metric), *deleted)
                    if (slot := self._slot(board, occurred_at))
                    and metric in slot.era.terms.metrics
                    and board.is_late(slot.span, arrived_at)
                ),
            )
        return self._last_late[1]

    def tables(self, event: Event) -> list[Table]:
        route = (event.metric, event.occurred_at)
        if route not in self._tables:
            self._tables[route] = [
                self._shared.setdefault(table.id, table)
                for board in self.catalog.fed_by(event.metric)
                for table in (*self._tables_fed(board, event.occurred_at), *self._tables_after(board, event))
                if event.metric in table.terms.metrics
            ]
        return self._tables[route]

    def _tables_fed(self, board: Board, occurred_at: datetime) -> Iterator[Table]:
        slot = self._slot(board, occurred_at)
        if slot and slot.span.end > board.frozen_until:
            if (period := (board.id, slot.span.start)) not in self._periods:
                self._periods[period] = period_table(board, slot)
            yield self._periods[period]
        seen_at = max(self._now, occurred_at)
        if board.id not in self._views or self._views[board.id][0] != seen_at:
            self._views[board.id] = seen_at, view_tables(board, seen_at)
        yield from (table for table in self._views[board.id][1] if occurred_at in table.span)

    def _tables_after(self, board: Board, event: Event) -> list[Table]:
        """Those that begin later, and may measure a change from it."""
        if event.metric not in board.looks_back:
            return []
        if board.id not in self._live:
            self._live[board.id] = live_tables(board, self._now)
        later = (table for table in self._live[board.id] if event.occurred_at < table.span.start)
        return [table for table in later if event.metric in table.terms.scoring.looks_back]

    def _slot(self, board: Board, instant: datetime) -> Slot | None:
        """Only each board's last is kept: most events share it, and memory does not grow with the rest."""
        slot = self._slots.get(board.id)
        if slot and instant in slot.span:
            return slot
        if slot := board.timeline.at(instant):
            self._slots[board.id] = slot
        return slot
