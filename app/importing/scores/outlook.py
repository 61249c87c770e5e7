"""What members will have once a checked file is imported: the ledger and the file, folded as a board does."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from heapq import merge
from itertools import chain, groupby
from operator import attrgetter
from typing import TypeVar

from bson import ObjectId
from msgspec import structs

from app.boards.catalog import catalog
from app.communities.members import NUMBERS_ABOVE, Membership, handle, member_id
from app.importing.importer import Importer
from app.importing.scores.repeats import load_events
from app.importing.spool import Total, applied
from app.ledger.events import Cause, Event
from app.ledger.reading import events_by_entrant
from app.rules.calendar import Span
from app.rules.instants import EPOCH, FOREVER, from_millis
from app.rules.measures import Action
from app.rules.metrics import WALLET
from app.rules.numbers import ZERO, Amount
from app.rules.rounds import Places, Result
from app.rules.scoring import Scorecard
from app.standings.entrants import load_entrants
from app.standings.replay import results_by_entrant, results_in_rounds, score_of
from app.standings.tables import Entrant, Table, period_table
from app.storage.batches import batches
from app.storage.clock import clock

T = TypeVar("T")

MOST_CAMPAIGNS = 10
MEMBERS_AT_ONCE = 500
_AFTER_EVERY_SEQUENCE = 2**62


def foreseen_totals(importer: Importer) -> Iterator[Total]:
    """It also names in the report the campaigns whose scores they hold."""
    tables = _tables(importer)
    places = {table: _places(importer, table) for table in tables if table.terms.scoring.rounds}
    return _for_each_member(importer, tables, partial(_folded, importer, places))


def _for_each_member(
    importer: Importer, tables: list[Table], work: Callable[[Total, Iterable[Event], dict[Table, Entrant]], T]
) -> Iterator[T]:
    """`work` is given the events that they will have, in order."""
    community, done = importer.actor.community, 0

    def done_for(total: Total, ledger: Iterable[Event], id: str) -> T:
        kept = (each for each in ledger if not (each.void or importer.spool.is_corrected(each.id)))
        ranked = {each: entrants[each, id] for each in tables if entrants[each, id].eligibility.is_ranked}
        return work(total, merge(kept, _planned(importer, total), key=attrgetter("order")), ranked)

    metrics = list({*importer.report.metrics, *(each for table in tables for each in table.terms.metrics)})
    newcomer = Membership(id=member_id(community, NUMBERS_ABOVE), community=community)
    for batch in batches(importer.spool.totals(), MEMBERS_AT_ONCE):
        members = {str(member_id(community, each.member)): each for each in batch if each.member}
        cells = [(table, id) for table in tables for id in (*members, newcomer.entrant)]
        entrants = load_entrants(cells, {newcomer.entrant: newcomer})
        folded = {}
        ledger = events_by_entrant(community, metrics, Span(EPOCH, FOREVER), members)
        for id, events in groupby(ledger, attrgetter("entrant")):
            folded[id] = done_for(members[id], events, id)
        for total in batch:
            id = str(member_id(community, total.member)) if total.member else newcomer.entrant
            yield folded[id] if id in folded else done_for(total, (), id)
        importer.progress("Adding up", done := done + len(batch), None)


def _tables(importer: Importer) -> list[Table]:
    """For each campaign, the period of the file's latest event, unless that is too late for it."""
    boards, now = catalog(importer.actor.community), clock.now()
    fed = {board.id: board for metric in importer.report.metrics for board in boards.fed_by(metric)}
    latest, tables = from_millis(importer.spool.latest_millis()), list[Table]()
    for board in (each for each in fed.values() if each.campaign and not each.is_deleted):
        slot = board.timeline.at(latest) or board.timeline.latest(now)
        if slot and not board.is_late(slot.span, now) and len(tables) < MOST_CAMPAIGNS:
            tables.append(period_table(board, slot))
            importer.report.campaigns[str(board.id)] = f"{board.name}, {slot.span.label}"
    return tables


def _places(importer: Importer, table: Table) -> Places:
    """Among the members of the file, and everyone else."""
    in_file = set[str]()

    def results(
        _: Total, events: Iterable[Event], entrants: dict[Table, Entrant]
    ) -> tuple[str | None, Iterable[Result]]:
        if table not in entrants:
            return None, ()
        in_file.add(entrants[table].id)
        return entrants[table].division, results_in_rounds(table, entrants[table], events)

    others = ((each.division, its) for each, its in results_by_entrant(table) if each.id not in in_file)
    return Places(table.terms.scoring.rounds, chain(_for_each_member(importer, [table], results), others))


def _folded(
    importer: Importer,
    places: dict[Table, Places],
    total: Total,
    events: Iterable[Event],
    entrants: dict[Table, Entrant],
) -> Total:
    sums = dict.fromkeys(total.values, ZERO)
    cards = {table: Scorecard(table.terms.scoring) for table in entrants if table not in places}
    events = list(events) if places else events
    for event in events:
        if event.metric in importer.report.metrics:
            sums[event.metric] = applied(sums.get(event.metric, ZERO), event.action, event.value)
        for table, card in cards.items():
            if move := table.move(event, entrants[table]):
                card.add(move)
    found = {
        table: score_of(table, each, events, places[table].within(each.division))
        if table in places
        else cards[table].score
        for table, each in entrants.items()
    }
    scores = {str(table.board): score.value for table, score in found.items() if score and score.has_value}
    return structs.replace(total, totals=sums, scores=scores)


def _planned(importer: Importer, total: Total) -> Iterator[Event]:
    """As the ledger will hold them. A correction keeps its place within a millisecond."""
    community = importer.actor.community
    person = f"id:{total.member}" if total.member else handle("username", total.name)
    for rows in batches(importer.spool.events_to_write(person), MEMBERS_AT_ONCE):
        ids = [ObjectId(each.earlier) for each in rows if each.earlier]
        places = {
            id.binary: old.place or old.sequence
            for id, old in (load_events(community, ids) if ids else {}).items()
        }
        events = (
            Event(
                id=community,
                community=community,
                metric=row.metric,
                entrant=person,
                action=Action(row.action),
                value=Amount.parse(row.value),
                occurred_at=from_millis(row.millis),
                arrived_at=FOREVER,
                sequence=_AFTER_EVERY_SEQUENCE + row.place,
                fields=row.fields,
                place=places.get(row.earlier or b""),
                cause=Cause.SPENT if row.metric in WALLET and row.action == Action.SUBTRACT else None,
            )
            for row in rows
        )
        yield from sorted(events, key=attrgetter("order"))
