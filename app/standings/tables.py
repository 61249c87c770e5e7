"""A table: one span of one board, and the rule for what counts in it.

A board keeps a table for each period that is not yet archived, for each of its time filters, and for
each user field that it shows. The span is part of a table's id, so a reset moves no data.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import takewhile

from bson import ObjectId
from msgspec import Struct, structs

from app.boards.board import Board
from app.boards.display import TimeFilter
from app.communities.members import Membership, Status
from app.ledger.events import Cause, Event
from app.rules.audience import Eligibility
from app.rules.calendar import Anchor, Calendar, Frequency, Span
from app.rules.instants import EPOCH, FOREVER, MILLISECOND, to_millis
from app.rules.prizes import PrizeList
from app.rules.scoring import Move
from app.rules.timeline import Slot, Terms
from app.storage.documents import derived_id

FURTHEST_AHEAD = timedelta(minutes=5)
"""How far in the future an event may lie, to allow for its sender's clock."""


class Omission(StrEnum):
    """Why an event does not count."""

    VOIDED = "voided"
    LATE = "late"
    SPENDING = "spending"


class Rulings(Struct, frozen=True):
    """What a revision of an archive takes into account. The defaults are those of live standings."""

    status_at: datetime = FOREVER
    voids_through: int = 2**63 - 1
    late_through: int = 0
    disqualified: frozenset[str] = frozenset()
    reinstated: frozenset[str] = frozenset()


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

    def under(self, rulings: Rulings, prizes: PrizeList) -> "Table":
        return replace(self, rulings=rulings, terms=structs.replace(self.terms, prizes=prizes))

    def omission(self, event: Event) -> Omission | None:
        if event.void and event.void.sequence <= self.rulings.voids_through:
            return Omission.VOIDED
        if event.cause is Cause.SPENT:
            return Omission.SPENDING
        if event.late and event.sequence > self.rulings.late_through and self._is_late(event):
            return Omission.LATE
        return None

    def move(self, event: Event) -> Move | None:
        """What an event does here, if anything."""
        if event.occurred_at not in self.span or self.omission(event):
            return None
        moment = (to_millis(event.occurred_at), event.sequence)
        if event.metric == self.terms.metric:
            return Move(moment, event.action, event.value, event.second, event.payload, event.breaks_ties)
        return (
            Move(moment, event.action, None, event.value) if event.metric == self.terms.tie_metric else None
        )

    def eligibility(self, member: Membership | None) -> Eligibility:
        if self.terms.audience is None:
            return Eligibility.ELIGIBLE
        status = member.status_at(self.rulings.status_at) if member else Status.DELETED
        if member is None or status is Status.DELETED:
            return Eligibility.DELETED
        entrant = member.entrant
        if entrant in self.rulings.disqualified:
            return Eligibility.DISQUALIFIED
        if status is Status.SUSPENDED and entrant not in self.rulings.reinstated:
            return Eligibility.SUSPENDED
        return self.terms.audience.judge(entrant, member.groups_at(self.groups_at))

    def _is_late(self, event: Event) -> bool:
        if self.period:
            return any(mark.period == self.period for mark in event.late)
        return event.arrived_at >= self.frozen_at and any(mark.board == self.board for mark in event.late)


def period_table(board: Board, slot: Slot) -> Table:
    period = board.period_id(slot.span)
    groups_at = max(slot.span.end, slot.era.made_at)
    return Table(str(period), board.community, board.id, slot.span, slot.era.terms, groups_at, period)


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
    return Table(
        id=str(derived_id(board.id, time_filter, to_millis(span.start))),
        community=board.community,
        board=board.id,
        span=span,
        terms=structs.replace(board.terms, prizes=PrizeList()),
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
    if board.campaign is None or board.is_deleted:
        return []
    display = board.campaign.display
    filters = (filter_table(board, time_filter, instant) for time_filter in display.time_filters)
    columns = [column_table(board, field) for field in display.field_columns]
    return [table for table in filters if table and not table.period] + columns
