"""Standings as the ledger alone gives them. Repairs, recounts and archives all fold here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter

from app.communities.members import Membership, load_memberships
from app.ledger.events import Event
from app.ledger.reading import events_by_entrant
from app.rules.calendar import Span
from app.rules.scoring import Score, fold
from app.standings.rows import Standing
from app.standings.tables import Table
from app.storage.batches import batches

Cell = tuple[Table, str]
"""A table and an entrant."""

_entrant_of = attrgetter("entrant")


def score_of(table: Table, events: Iterable[Event]) -> Score | None:
    return fold(table.terms.rule, filter(None, map(table.move, events)))


def fold_table(table: Table) -> Iterator[Standing]:
    """Every row of a table, in the order of entrant ids, in constant memory."""
    ledger = events_by_entrant(table.community, table.terms.metrics, table.span)
    scores = ((entrant, score_of(table, events)) for entrant, events in groupby(ledger, _entrant_of))
    for batch in batches(scores, 2_000):
        members = _memberships([(table, entrant) for entrant, _ in batch])
        for entrant, score in batch:
            if standing := Standing.of(table, entrant, score, table.eligibility(members.get(entrant))):
                yield standing


def fold_cells(cells: Sequence[Cell]) -> dict[Cell, Standing | None]:
    """Some rows of one community, reading each entrant's events once however many tables they feed."""
    members = _memberships(cells)
    rows: dict[Cell, Standing | None] = dict.fromkeys(cells)
    wanted: defaultdict[tuple[str, ...], defaultdict[str, list[Table]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for table, entrant in rows:
        if table.eligibility(members.get(entrant)).is_ranked:
            wanted[table.terms.metrics][entrant].append(table)
    for metrics, tables_of in wanted.items():
        spans = [table.span for tables in tables_of.values() for table in tables]
        widest = Span(min(span.start for span in spans), max(span.end for span in spans))
        ledger = events_by_entrant(cells[0][0].community, metrics, widest, tables_of)
        for entrant, events in groupby(ledger, _entrant_of):
            for table, score in _scores(tables_of[entrant], list(events)):
                rows[table, entrant] = Standing.of(
                    table, entrant, score, table.eligibility(members.get(entrant))
                )
    return rows


def _memberships(cells: Sequence[Cell]) -> Mapping[str, Membership]:
    entrants = {entrant for table, entrant in cells if table.terms.audience}
    return load_memberships(cells[0][0].community, entrants) if entrants else {}


def _scores(tables: list[Table], events: list[Event]) -> Iterator[tuple[Table, Score | None]]:
    """Tables that take the same events by the same rule share one fold."""
    late = [event for event in events if event.late]
    folds: dict[object, Score | None] = {}
    for table in tables:
        inside = (max(table.span.start, events[0].occurred_at), min(table.span.end, events[-1].occurred_at))
        has_last = events[-1].occurred_at < table.span.end
        likeness = (inside, has_last, table.terms.rule, table.rulings, *map(table.omission, late))
        if likeness not in folds:
            folds[likeness] = score_of(table, events)
        yield table, folds[likeness]
