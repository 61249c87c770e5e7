"""What a board that is not yet saved would give on the community's events. The code of a close ranks them."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from msgspec import structs

from app.boards.board import Board
from app.boards.entries import count_entries
from app.ledger.reading import time_of_event
from app.results.outcome import ranked_rows
from app.rules.calendar import Span
from app.rules.instants import MILLISECOND
from app.rules.timeline import Slot
from app.standings.ranking import Row
from app.standings.tables import Table, period_table

MOST_EVENTS = 10_000
ROWS_SHOWN = 8
RECENT_DAYS = 30


@dataclass(frozen=True)
class Trial:
    table: Table
    rows: list[Row]
    """The best few."""
    entrants: int
    qualified: int
    days: int | None
    """If the board's latest period has no events, so many recent days stand in for it."""
    is_cut_short: bool
    """The table ends early, where `most_events` would be passed."""
    assumes_entries: bool
    """Nobody has entered yet, so all are taken to have."""
    most_events: int

    @property
    def entrants_shown(self) -> list[str]:
        return [row.entrant for row in self.rows]


def trial(board: Board, now: datetime) -> Trial:
    slot = board.timeline.latest(now)
    is_recent = not (slot and slot.era.terms == board.terms and _time_of_event(board, slot.span, 0))
    if slot is None or is_recent:
        slot = Slot(Span(now - timedelta(RECENT_DAYS), now + MILLISECOND), board.era)
    table = period_table(board, slot)
    if cut := _time_of_event(board, slot.span, MOST_EVENTS):
        table = replace(table, span=structs.replace(slot.span, end=cut))
    assumes_entries = board.terms.needs_entry and not count_entries(board.community, board=board.id)
    if assumes_entries:
        table = replace(table, terms=structs.replace(table.terms, needs_entry=False))
    rows, days = list(ranked_rows(table)), RECENT_DAYS if is_recent else None
    qualified = sum(row.score.is_qualified for row in rows)
    return Trial(
        table, rows[:ROWS_SHOWN], len(rows), qualified, days, bool(cut), assumes_entries, MOST_EVENTS
    )


def _time_of_event(board: Board, span: Span, index: int) -> datetime | None:
    return time_of_event(board.community, board.terms.metrics, span, index)
