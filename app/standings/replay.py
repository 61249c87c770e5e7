"""Standings as the ledger alone gives them. Repairs, recounts, archives and explanations all come here."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import TypeVar

from app.communities.listing import has_fewer_members
from app.ledger.events import Event
from app.ledger.reading import (
    EntrantRange,
    count_entrants_events,
    count_events,
    count_events_within,
    entrant_ranges,
    events_before,
    events_by_entrant,
    last_events_before,
)
from app.rules.calendar import Span
from app.rules.instants import EPOCH
from app.rules.measures import Move, Total
from app.rules.rounds import PlaceOf, Places, Result, as_held, placed, results_of
from app.rules.scoring import Score, fold, history
from app.standings.entrants import Cell, load_entrants
from app.standings.rows import Standing, load_rows
from app.standings.tables import Entrant, Table
from app.storage.child_processes import shared

T = TypeVar("T")

EVENTS_AT_ONCE = 5_000
# With fewer events, child processes would take longer to start than they save.
SHARED_FROM = 50_000
EVENTS_IN_RANGE = 10_000
MOST_ENTRANTS_PER_EVENT = 4

_entrant_of = attrgetter("entrant")
_may_share = True


def replay_alone() -> None:
    """From now on this process starts no child processes, however large a table is."""
    global _may_share
    _may_share = False


def moves_of(
    table: Table, entrant: Entrant, events: Iterable[Event], place_of: PlaceOf | None
) -> Iterable[Move]:
    """Without `place_of`, no result in a round has a place."""
    moves, rounds = filter(None, (table.move(event, entrant) for event in events)), table.terms.scoring.rounds
    return placed(rounds, list(moves), place_of or as_held(rounds, {})) if rounds else moves


def score_of(
    table: Table, entrant: Entrant, events: Iterable[Event], place_of: PlaceOf | None = None
) -> Score | None:
    return fold(table.terms.scoring, moves_of(table, entrant, events, place_of))


def results_in_rounds(table: Table, entrant: Entrant, events: Iterable[Event]) -> Iterable[Result]:
    """Those by which they take places."""
    scoring, events = table.terms.scoring, list(events)
    if scoring.knocks_out_of_rounds and not scoring.takes_places(score_of(table, entrant, events)):
        return ()
    return results_of(scoring.rounds, [move for each in events if (move := table.move(each, entrant))])


def results_by_entrant(table: Table) -> Iterator[tuple[Entrant, list[Result]]]:
    return _for_everyone(table, partial(_results, table), tuple[Entrant, list[Result]])


def places_from_ledger(table: Table) -> Places | None:
    """None for a table without rounds."""
    if not (rounds := table.terms.scoring.rounds):
        return None
    return Places(rounds, ((entrant.division, results) for entrant, results in results_by_entrant(table)))


def events_of(table: Table, entrant: Entrant) -> Iterator[Event]:
    """Those in the table's span, after any from before it that a change starts from."""
    yield from _starting_points(table, [entrant])[entrant.id]
    yield from events_by_entrant(table.community, table.terms.metrics, table.span, [entrant.id])


def histories(
    table: Table, entrants: Sequence[Entrant], known: PlaceOf | None = None
) -> Iterator[tuple[str, int, Score]]:
    """Entrant by entrant, their score as each instant left it. One division's places may be `known`."""
    by_id, earlier = {each.id: each for each in entrants}, _starting_points(table, entrants)
    ledger = events_by_entrant(table.community, table.terms.metrics, table.span, by_id)
    places = None if known else places_from_ledger(table)
    for id, events in groupby(ledger, _entrant_of):
        place_of = places.within(by_id[id].division) if places else known
        moves = moves_of(table, by_id[id], chain(earlier[id], events), place_of)
        for instant, score in history(table.terms.scoring, moves):
            yield id, instant, score


def count_events_of(table: Table, entrant: Entrant) -> int:
    within = count_entrants_events(table.community, table.terms.metrics, table.span, entrant.id)
    return len(_starting_points(table, [entrant])[entrant.id]) + within


def fold_table(table: Table) -> Generator[Standing, None, None]:
    """Every row of a table, in the order of entrant ids. Memory is constant, except for places in rounds."""
    yield from _for_everyone(table, partial(_standings, table, places_from_ledger(table)), Standing)


def _for_everyone(
    table: Table, replay: Callable[[EntrantRange | None], Iterator[T]], kind: type[T]
) -> Iterator[T]:
    """A large table is replayed in ranges of entrants, several at a time."""
    if not (_may_share and _is_worth_sharing(table)):
        return replay(None)
    return shared(
        replay, entrant_ranges(table.community, table.terms.metrics, table.span, EVENTS_IN_RANGE), kind
    )


def _is_worth_sharing(table: Table) -> bool:
    """Ranges step over everyone who has ever had such an event, so those must not be too many more."""
    community, metrics = table.community, table.terms.metrics
    if (events := count_events_within(community, metrics, table.span)) < SHARED_FROM:
        return False
    too_many = events * MOST_ENTRANTS_PER_EVENT
    if table.terms.audience and has_fewer_members(community, too_many):
        return True
    return count_events(community, metrics, EPOCH, too_many) < too_many


def _results(table: Table, entrants: EntrantRange | None) -> Iterator[tuple[Entrant, list[Result]]]:
    for entrant, events in _by_entrant(table, entrants):
        yield entrant, list(results_in_rounds(table, entrant, events))


def _standings(table: Table, places: Places | None, entrants: EntrantRange | None) -> Iterator[Standing]:
    for entrant, events in _by_entrant(table, entrants):
        score = score_of(table, entrant, events, places.within(entrant.division) if places else None)
        if standing := Standing.of(table, entrant, score):
            yield standing


def _by_entrant(table: Table, entrants: EntrantRange | None) -> Iterator[tuple[Entrant, Iterable[Event]]]:
    """Each ranked entrant's events. Read them before asking for the next."""
    batch: dict[str, Iterable[Event]] = {}
    held = 0
    ledger = events_by_entrant(table.community, table.terms.metrics, table.span, entrants)
    for id, events in groupby(ledger, _entrant_of):
        leading = list(islice(events, EVENTS_AT_ONCE))
        held += len(leading)
        # The rest of a long history is read as it is folded, before the next entrant's.
        batch[id] = chain(leading, events) if len(leading) == EVENTS_AT_ONCE else leading  # noqa: B031
        if held >= EVENTS_AT_ONCE:
            yield from _of_ranked(table, batch)
            batch, held = {}, 0
    yield from _of_ranked(table, batch)


def fold_cells(cells: Sequence[Cell], places: Places | None = None) -> dict[Cell, Standing | None]:
    """Some rows of one community, reading each entrant's events once however many tables they feed.

    `places` are for cells of one table. Without them, each row keeps the places that it has.
    """
    rows: dict[Cell, Standing | None] = dict.fromkeys(cells)
    entrants = {cell: each for cell, each in load_entrants(rows).items() if each.eligibility.is_ranked}
    of_table: defaultdict[Table, list[Entrant]] = defaultdict(list)
    wanted: defaultdict[tuple[str, ...], dict[str, list[Table]]] = defaultdict(dict)
    for (table, id), entrant in entrants.items():
        of_table[table].append(entrant)
        wanted[table.terms.metrics].setdefault(id, []).append(table)
    with_rounds = [(table.id, id) for table, id in entrants if table.terms.scoring.rounds and not places]
    stored = load_rows(cells[0][0].community, with_rounds) if with_rounds else {}

    def place_of(table: Table, entrant: Entrant) -> PlaceOf | None:
        if row := stored.get((table.id, entrant.id)):
            return as_held(table.terms.scoring.rounds, row.score.measures)
        return places.within(entrant.division) if places else None

    earlier = {table: _starting_points(table, its) for table, its in of_table.items()}
    for metrics, tables_of in wanted.items():
        spans = [table.span for tables in tables_of.values() for table in tables]
        widest = Span(min(span.start for span in spans), max(span.end for span in spans))
        for id, found in groupby(
            events_by_entrant(cells[0][0].community, metrics, widest, tables_of), _entrant_of
        ):
            events = list(found)
            marked = [event for event in events if event.late or event.void]
            scores: dict[object, Score | None] = {}
            for table in tables_of[id]:
                entrant = entrants[table, id]
                if (likeness := _likeness(table, entrant, events, marked)) not in scores:
                    inside = (event for event in events if event.occurred_at >= table.span.start)
                    scores[likeness] = score_of(
                        table, entrant, chain(earlier[table][id], inside), place_of(table, entrant)
                    )
                rows[table, id] = Standing.of(table, entrant, scores[likeness])
    return rows


def _of_ranked(table: Table, events: dict[str, Iterable[Event]]) -> Iterator[tuple[Entrant, Iterable[Event]]]:
    entrants = [
        each for each in load_entrants([(table, id) for id in events]).values() if each.eligibility.is_ranked
    ]
    earlier = _starting_points(table, entrants)
    for entrant in entrants:
        yield entrant, chain(earlier.get(entrant.id, ()), events[entrant.id])


def _likeness(table: Table, entrant: Entrant, events: list[Event], marked: list[Event]) -> object:
    """Equal for tables that take the same events by the same rules, and so can share one fold."""
    terms, span, last = table.terms, table.span, events[-1].occurred_at
    if terms.measures or terms.is_league:
        return table
    inside = (
        max(span.start, entrant.counts_from, events[0].occurred_at),
        min(span.end, last),
        last < span.end,
    )
    return (
        inside,
        terms.rule,
        terms.qualify_when,
        terms.disqualify_when,
        *(table.omission(each, entrant) for each in marked),
    )


def _starting_points(table: Table, entrants: Sequence[Entrant]) -> defaultdict[str, list[Event]]:
    """For each measure of a change, each entrant's last event that it takes from before the table's span."""
    points: defaultdict[str, list[Event]] = defaultdict(list)
    for measure in (each for each in table.terms.measures if each.looks_back):
        where = (table.community, measure.metric, table.span.start)
        latest = last_events_before(*where, [entrant.id for entrant in entrants])
        for entrant in (each for each in entrants if each.id in latest):
            likely = [] if latest[entrant.id].replaces else [latest[entrant.id]]
            for event in chain(likely, events_before(*where, entrant.id)):
                if (move := table.move(event, entrant)) and not measure.limit_on(Total(), move):
                    points[entrant.id] = sorted(
                        {each.id: each for each in (*points[entrant.id], event)}.values(),
                        key=attrgetter("order"),
                    )
                    break
    return points
