"""Closed periods that the ledger has changed under. Every void and replacement comes through here."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from operator import attrgetter

from bson import ObjectId
from msgspec import structs

from app.boards.board import Board
from app.boards.catalog import catalog
from app.ledger.events import Event
from app.ledger.reading import events_by_entrant
from app.results.archive import find_revision
from app.results.periods import Period
from app.rules.calendar import Span
from app.rules.measures import Total
from app.rules.timeline import Slot
from app.standings.entrants import load_entrants
from app.standings.tables import Entrant, Rulings, Table, period_table
from app.storage.lanes import Transaction

_time_of = attrgetter("occurred_at")


def outdate_periods(txn: Transaction, events: Sequence[Event]) -> dict[ObjectId, list[Period]]:
    """Mark the frozen periods that count these events, or would. Returns each event's.

    They are the events that the transaction takes out of the ledger, as they were, and those that it
    brings in for a period that has frozen.
    """
    outdated = defaultdict(list)
    for period, counted in periods_counting(txn.community, events):
        period.last_change = max(period.last_change or 0, txn.tick)
        if counted:
            period.outdate(txn.tick, txn.now)
        period.save()
        for event in counted:
            outdated[event.id].append(period)
    return dict(outdated)


def periods_counting(
    community: ObjectId, events: Sequence[Event], except_for: Collection[ObjectId] = ()
) -> Iterator[tuple[Period, list[Event]]]:
    """Each frozen period that the events fall in, and those of them that a plain correction would count."""
    in_time_order = sorted((each for each in events if not each.void), key=_time_of)
    boards = catalog(community).ever_fed_by({each.metric for each in in_time_order}) if in_time_order else []
    for board in boards:
        own = [each for each in in_time_order if each.metric in board.metrics]
        found: defaultdict[ObjectId, list[Event]] = defaultdict(list)
        for slot, some in (*_within_periods(board, own), *_before_periods(board, own)):
            if some := [each for each in some if each.metric in slot.era.terms.metrics]:
                found[board.period_id(slot.span)] += some
        wanted = [each for each in found if each not in except_for]
        for period in list(Period.each("end", id__in=wanted)) if wanted else ():
            table, some = _as_if_corrected(board, period), found[period.id]
            entrants = load_entrants({(table, each.entrant) for each in some})
            ranked = {id: entrant for (_, id), entrant in entrants.items() if entrant.eligibility.is_ranked}
            yield (
                period,
                [each for each in some if each.entrant in ranked and table.move(each, ranked[each.entrant])],
            )


def _as_if_corrected(board: Board, period: Period) -> Table:
    table = period.table(board)
    if period.revision:
        rulings = structs.replace(find_revision(period).rulings, voids_through=Rulings().voids_through)
    else:
        rulings = Rulings(period.frozen_at or period.end)
    return table.under(rulings, table.terms.prizes)


def _within_periods(board: Board, events: list[Event]) -> Iterator[tuple[Slot, list[Event]]]:
    first = 0
    while first < len(events) and events[first].occurred_at < board.frozen_until:
        slot = next(board.timeline.onward(events[first].occurred_at), None)
        if slot is None or slot.span.end > board.frozen_until:
            return
        start, first = (bisect_left(events, each, key=_time_of) for each in (slot.span.start, slot.span.end))
        yield slot, events[start:first]


def _before_periods(board: Board, events: list[Event]) -> Iterator[tuple[Slot, list[Event]]]:
    """A change is measured from an entrant's last event before the period, however long before."""
    for event in events:
        if event.occurred_at < board.frozen_until and event.metric in board.ever_looked_back:
            yield from ((slot, [event]) for slot in _measured_from(board, event))


def _measured_from(board: Board, event: Event) -> Iterator[Slot]:
    since = Span(event.occurred_at, board.frozen_until)
    with closing(events_by_entrant(board.community, [event.metric], since, [event.entrant])) as history:
        for later in (each for each in history if each.order > event.order):
            slot = board.timeline.at(later.occurred_at)
            if slot and event.occurred_at < slot.span.start:
                yield slot
            if slot and _is_starting_point(period_table(board, slot), later):
                return


def _is_starting_point(table: Table, event: Event) -> bool:
    """Whether later periods measure from this event, and so from none before it."""
    move = table.move(event, Entrant(event.entrant))
    changes = (each for each in table.terms.measures if each.looks_back)
    return move is not None and not any(
        each.limit_on(Total(), move) for each in changes if each.metric == event.metric
    )
