"""A table: one span of one board, and the rule for what counts in it.

A board keeps a table for each period that is not yet archived, for each of its time filters, and for
each user field that it shows. The span is part of a table's id, so a reset moves no data.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import takewhile
from typing import NamedTuple

from bson import ObjectId
from msgspec import Struct, structs

from app.boards.board import Board
from app.boards.display import TimeFilter
from app.boards.entries import Entry
from app.communities.members import Membership, Status
from app.ledger.events import Cause, Event
from app.rules.audience import Eligibility
from app.rules.calendar import Anchor, Calendar, Frequency, Span
from app.rules.event_fields import NO_FIELDS
from app.rules.instants import EPOCH, FOREVER, MILLISECOND, to_millis
from app.rules.lapses import Lapse, best_place
from app.rules.measures import Move
from app.rules.prizes import Prize, PrizeList
from app.rules.timeline import Slot, Terms
from app.storage.documents import derived_id
from app.storage.format import FORMAT

FURTHEST_AHEAD = timedelta(minutes=5)
"""How far in the future an event may lie, to allow for its sender's clock."""


class Omission(StrEnum):
    """Why an event does not count."""

    VOIDED = "voided"
    LATE = "late"
    SPENDING = "spending"
    REPLACED = "replaced"
    BEFORE_ENTRY = "before-entry"


class Rulings(Struct, frozen=True):
    """What a revision of an archive takes into account. The defaults are those of live standings."""

    status_at: datetime = FOREVER
    voids_through: int = 2**63 - 1
    late_through: int = 0
    disqualified: frozenset[str] = frozenset()
    reinstated: frozenset[str] = frozenset()
    forfeited: frozenset[str] = frozenset()
    """Those whom a deadline took out of all prizes, as it did up to format 2. They keep their rank."""
    lapses: dict[str, tuple[Lapse, ...]] = {}
    """By entrant, what they did not claim in time, and so has passed down."""
    seats: dict[str, str] = {}
    """The league groups of those whom a correction brought in."""
    admitted: dict[str, datetime] = {}
    """Those who are ranked although their entry, role or tag came too late, and when that was ruled."""
    frozen_through: int = 2**63 - 1
    """Events from before the period, which a change starts from, are late if they arrived after this."""
    team_prizes: tuple[Prize, ...] | None = None
    """In place of those of the period's terms."""
    format: int = FORMAT
    """The stored format whose rules gave the result, so that an old archive recounts to the same rows."""
    has_draw_ids: bool = False
    """Up to format 2, a draw went by members' own ids. A correction of such a period still does."""
    earlier_results: tuple[ObjectId, ...] | None = None
    """The revisions whose winners are passed over, as the close found them."""
    later_winners: dict[str, str] = {}
    """Those who had won in a later period, with its label, by the time that prizes passed down."""
    only_prize: dict[str, int] = {}
    """With one prize each, what members held when prizes passed down: a draw's number, or 0 for a place.

    They can win no other, so that a deadline unseats no winner of a draw.
    """

    @property
    def unclaimed(self) -> frozenset[str]:
        return self.forfeited.union(self.lapses)

    def best_place(self, entrant: str, source: str) -> int:
        return best_place(self.lapses[entrant], source) if entrant in self.lapses else 1


class Entrant(NamedTuple):
    """Whoever scores, as one table takes them."""

    id: str
    eligibility: Eligibility = Eligibility.ELIGIBLE
    counts_from: datetime = EPOCH
    team: str | None = None
    division: str | None = None
    """Its code. None on a board without divisions, and until they have a seat in a league."""


@dataclass(frozen=True, eq=False)
class Table:
    id: str
    community: ObjectId
    board: ObjectId
    span: Span
    terms: Terms
    groups_at: datetime = FOREVER
    period: ObjectId | None = None
    """None for a time filter or a column, which is never archived."""
    frozen_at: datetime = FOREVER
    """When the board ends, after which late events no longer move its time filters."""
    is_ranked: bool = True
    rulings: Rulings = Rulings()  # noqa: RUF009
    reopened_at: datetime = EPOCH
    """An event that was late before this, when the period had another end, is late no more."""
    keeps_tickets: bool = False
    """Whether its draws store and reuse each holder's lowest ticket. A check of an archive never does."""

    def under(self, rulings: Rulings, prizes: PrizeList) -> "Table":
        teams = self.terms.teams
        if teams and rulings.team_prizes is not None:
            teams = structs.replace(teams, prizes=rulings.team_prizes)
        return replace(self, rulings=rulings, terms=structs.replace(self.terms, prizes=prizes, teams=teams))

    def omission(self, event: Event, entrant: Entrant) -> Omission | None:
        if event.void and event.void.sequence <= self.rulings.voids_through:
            return Omission.REPLACED if event.void.is_replacement else Omission.VOIDED
        if event.cause is Cause.SPENT:
            return Omission.SPENDING
        if (event.late or event.occurred_at < self.span.start) and self._is_late(event):
            return Omission.LATE
        return (
            Omission.BEFORE_ENTRY if event.occurred_at < max(entrant.counts_from, self.span.start) else None
        )

    def move(self, event: Event, entrant: Entrant) -> Move | None:
        """What an event does here, if anything."""
        if event.occurred_at >= self.span.end or event.metric not in self.terms.metrics:
            return None
        omission = self.omission(event, entrant)
        if omission and not (
            omission is Omission.BEFORE_ENTRY and event.metric in self.terms.scoring.looks_back
        ):
            return None
        moment = (to_millis(event.occurred_at), event.place or event.sequence)
        return Move(
            moment,
            event.metric,
            event.action,
            event.value,
            event.second,
            event.payload,
            event.breaks_ties,
            bool(omission),
            event.fields or NO_FIELDS,
        )

    def entrant(
        self, id: str, member: Membership | None, entry: Entry | None, seat: str | None = None
    ) -> Entrant:
        terms, is_admitted = self.terms, id in self.rulings.admitted
        if terms.audience is None:
            return Entrant(id)
        status = member.status_at(self.rulings.status_at) if member else Status.DELETED
        if member is None or status is Status.DELETED:
            return Entrant(id, Eligibility.DELETED)
        in_time = entry and entry.at(self.groups_at, self.span.start if self.period else None)
        counts_from = in_time.entered_at if in_time and terms.counts_from_entry else EPOCH
        # Who is admitted plays for the team, or in the division, that they had chosen by then.
        entry = in_time or (entry.at(self.rulings.admitted[id]) if entry and is_admitted else None)
        team = str(entry.team) if entry and entry.team and terms.teams else None
        chosen = (
            terms.divisions.named(entry.division) if terms.divisions and entry and entry.division else None
        )
        lacks_entry = (terms.needs_entry and not (entry or is_admitted)) or (
            terms.divisions and terms.divisions.names and not chosen
        )
        eligibility = terms.audience.judge(id, member.groups_at(self.groups_at), is_admitted)
        if id in self.rulings.disqualified:
            eligibility = Eligibility.DISQUALIFIED
        elif status is Status.SUSPENDED and id not in self.rulings.reinstated:
            eligibility = Eligibility.SUSPENDED
        elif eligibility.is_ranked and lacks_entry:
            eligibility = Eligibility.NOT_ENTERED
        elif eligibility.is_ranked and id in self.rulings.forfeited:
            eligibility = Eligibility.EXCLUDED_FROM_PRIZES
        return Entrant(
            id, eligibility, counts_from, team, chosen.code if chosen else seat or self.rulings.seats.get(id)
        )

    def _is_late(self, event: Event) -> bool:
        """A revision of an event that was in time comes in with the next correction, as a void does."""
        rulings = self.rulings
        if event.sequence <= rulings.late_through:
            return False
        if event.occurred_at < self.span.start:
            return event.sequence > (rulings.voids_through if event.replaces else rulings.frozen_through)
        if rulings.format > 2 and event.arrived_at < self.reopened_at:
            return False
        if self.period:
            marks = (mark for mark in event.late if mark.period == self.period)
        else:
            marks = (
                mark for mark in event.late if mark.board == self.board and event.arrived_at >= self.frozen_at
            )
        return any(not mark.revises or event.sequence > rulings.voids_through for mark in marks)


def period_table(board: Board, slot: Slot) -> Table:
    period = board.period_id(slot.span)
    groups_at = max(slot.span.end, slot.era.made_at)
    where = (str(period), board.community, board.id, slot.span)
    return Table(*where, slot.era.terms, groups_at, period, reopened_at=slot.era.made_at)


def filter_table(board: Board, time_filter: TimeFilter, instant: datetime) -> Table | None:
    """The view that holds `instant`, or the last one after the board's end; None before its start."""
    bounds, schedule = board.timeline.bounds(), board.terms.schedule
    if bounds is None or instant < bounds.start or not isinstance(schedule, Calendar):
        return None
    instant = min(instant, bounds.end - MILLISECOND)
    frequency = None if time_filter is TimeFilter.ALL_TIME else Frequency(time_filter)
    cycle = structs.replace(schedule, frequency=frequency, anchor=Anchor.CALENDAR, interval=1).cycle_at(
        instant
    )
    span = Span(max(cycle.start, bounds.start), min(cycle.end, bounds.end), cycle.label)
    slot = board.timeline.at(instant)
    if slot and (slot.span.start, slot.span.end) == (span.start, span.end):
        return period_table(board, slot)
    # A league's groups last one period, so a time filter ranks everyone together.
    divisions = None if board.terms.is_league else board.terms.divisions
    teams = board.terms.teams and structs.replace(board.terms.teams, prizes=())
    return Table(
        id=str(derived_id(board.id, time_filter, to_millis(span.start))),
        community=board.community,
        board=board.id,
        span=span,
        terms=structs.replace(board.terms, prizes=PrizeList(), teams=teams, divisions=divisions),
        groups_at=max(bounds.end, board.created_at),
        frozen_at=bounds.end,
    )


def column_table(board: Board, field: str) -> Table:
    """Every member's present value of a user field."""
    terms = Terms(board.terms.schedule, field)
    identifier = str(derived_id(board.id, "column", field))
    return Table(identifier, board.community, board.id, Span(EPOCH, FOREVER), terms, is_ranked=False)


def live_tables(board: Board, now: datetime) -> list[Table]:
    """Every table that is being kept up to date."""
    horizon = now + FURTHEST_AHEAD
    unfrozen = takewhile(lambda slot: slot.span.start <= horizon, board.timeline.onward(board.frozen_until))
    periods = [period_table(board, slot) for slot in unfrozen]
    tables = [*periods, *view_tables(board, now), *view_tables(board, horizon)]
    return list({table.id: table for table in tables}.values())


def view_tables(board: Board, instant: datetime) -> list[Table]:
    """The tables of its time filters and columns at `instant`."""
    if board.is_deleted:
        return []
    display = board.display
    filters = (filter_table(board, time_filter, instant) for time_filter in display.time_filters)
    columns = [column_table(board, field) for field in display.field_columns]
    return [table for table in filters if table and not table.period] + columns
