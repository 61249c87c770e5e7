"""What a board that is not yet saved would give on the community's events. The code of a close ranks them."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from msgspec import structs

from app.boards.board import Board
from app.boards.entries import count_entries
from app.boards.teams import Team, load_teams
from app.ledger.reading import recent_fields, time_of_event
from app.results.outcome import ranked_rows
from app.rules.calendar import Span
from app.rules.divisions import Division
from app.rules.instants import MILLISECOND
from app.rules.teams import TeamRow
from app.rules.timeline import Slot
from app.standings.divisions import divisions_of
from app.standings.ranking import Row
from app.standings.tables import Table, period_table

MOST_EVENTS = 10_000
ROWS_SHOWN = 5
RECENT_DAYS = 30


@dataclass(frozen=True)
class DraftStandings:
    table: Table
    rows: list[Row]
    """The best few."""
    entrants: int
    qualified: int
    days: int | None
    """If the board's latest period has no events, so many recent days stand in for it."""
    keeps_its_terms: bool
    """The period has ended and is yet to be paid, by the terms that it had then."""
    is_cut_short: bool
    """The table ends early, where `most_events` would be passed."""
    assumes_entries: bool
    """Nobody has entered yet, so all are taken to have."""
    ranks_together: bool
    """Nobody has a group yet, so all are taken to be in the first."""
    teams: list[tuple[Team, TeamRow]]
    """The best few."""
    most_events: int
    unknown_fields: list[tuple[str, str]]
    """Each metric and field that a measure reads, and that none of its recent events has."""

    @property
    def entrants_shown(self) -> list[str]:
        return [row.entrant for row in self.rows]


def draft_standings(board: Board, now: datetime) -> DraftStandings:
    slot = board.timeline.latest(now)
    is_recent = not (slot and slot.era.terms == board.terms and _time_of_event(board, slot, 0))
    # Recent days would show the events of a period in its grace under terms that will never apply to them.
    if closing := _closing(board, now) if is_recent else None:
        slot, is_recent = closing, False
    if slot is None or is_recent:
        slot = Slot(Span(now - timedelta(RECENT_DAYS), now + MILLISECOND), board.era)
    table = period_table(board, slot)
    if cut := _time_of_event(board, slot, MOST_EVENTS):
        table = replace(table, span=structs.replace(slot.span, end=cut))
    terms, has_entries = table.terms, count_entries(board.community, board=board.id) > 0
    assumes_entries = terms.needs_entry and not (has_entries or closing)
    if assumes_entries:
        terms = structs.replace(terms, needs_entry=False)
    has_groups = not is_recent and divisions_of(table) if terms.is_league else has_entries
    ranks_together = bool(terms.divisions and not has_groups)
    if ranks_together:
        terms = structs.replace(terms, divisions=None, prizes=terms.prizes_in(Division(0, 1).code))
    table = replace(table, terms=terms)
    teams: list[TeamRow] = []
    rows = [row for row in ranked_rows(table, on_teams=teams.extend) if row.is_ranked]
    named = load_teams(board.community, (row.team for row in teams[:ROWS_SHOWN]))
    return DraftStandings(
        table=table,
        rows=rows[:ROWS_SHOWN],
        entrants=len(rows),
        qualified=sum(row.score.is_qualified for row in rows),
        days=RECENT_DAYS if is_recent else None,
        keeps_its_terms=bool(closing),
        is_cut_short=bool(cut),
        assumes_entries=assumes_entries,
        ranks_together=ranks_together,
        teams=[(named[row.team], row) for row in teams[:ROWS_SHOWN]],
        most_events=MOST_EVENTS,
        unknown_fields=unknown_fields(board),
    )


def unknown_fields(board: Board) -> list[tuple[str, str]]:
    read = dict.fromkeys((each.metric, name) for each in board.terms.measures for name in each.fields)
    known = {metric: recent_fields(board.community, metric) for metric in {metric for metric, _ in read}}
    return [(metric, name) for metric, name in read if name not in known[metric]]


def _closing(board: Board, now: datetime) -> Slot | None:
    """The last period that has ended, if it is not yet archived and an edit has left it behind."""
    latest = board.timeline.latest(now)
    if latest and now in latest.span:
        latest = board.timeline.latest(latest.span.start - MILLISECOND)
    is_closing = latest and board.archived_until < latest.span.end and latest.era.terms != board.terms
    return latest if is_closing else None


def _time_of_event(board: Board, slot: Slot, index: int) -> datetime | None:
    return time_of_event(board.community, slot.era.terms.metrics, slot.span, index)
