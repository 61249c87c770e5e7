"""Reading the ledger."""

from collections import defaultdict
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from operator import attrgetter

from bson import ObjectId

from app.errors import NotFoundError
from app.ledger.events import BY_ENTRANT, BY_TIME, Event, EventDocument
from app.rules.calendar import Span
from app.rules.instants import EPOCH, FOREVER
from app.storage.connection import Raw
from app.storage.documents import object_id, unpack
from app.storage.lanes import lane_sequences, try_barrier
from app.storage.transactions import in_order

BATCH = 5_000
EVENTS_SAMPLED = 200
_IN_FOLD_ORDER = [("entrant", 1), ("occurred_at", 1), ("sequence", 1)]
_entrant_and_time, _order = attrgetter("entrant", "occurred_at"), attrgetter("order")


@dataclass(frozen=True)
class EventFilter:
    metrics: Sequence[str]
    entrant: str | None = None
    key: str | None = None
    since: datetime = EPOCH
    until: datetime = FOREVER


@dataclass(frozen=True)
class EntrantRange:
    after: str | None = None
    through: str | None = None

    @property
    def condition(self) -> Raw:
        start = {"$gte": ""} if self.after is None else {"$gt": self.after}
        return start if self.through is None else start | {"$lte": self.through}


def events_by_entrant(
    community: ObjectId,
    metrics: Sequence[str],
    span: Span,
    entrants: Collection[str] | EntrantRange | None = None,
) -> Generator[Event, None, None]:
    """A span's events, entrant by entrant, each entrant's in the order in which they are folded."""
    query = _within(community, metrics, span.start, span.end)
    if isinstance(entrants, EntrantRange):
        query["entrant"] = entrants.condition
    elif entrants is not None:
        query["entrant"] = {"$in": list(entrants)}
    # For everyone, read by time and sort: the cost then follows the span's events, not the ledger's age.
    index = BY_TIME if entrants is None else BY_ENTRANT
    with EventDocument.collection().find(
        query, sort=_IN_FOLD_ORDER, hint=index, allow_disk_use=True, batch_size=BATCH
    ) as cursor:
        for _, together in groupby((unpack(stored, Event) for stored in cursor), _entrant_and_time):
            yield from sorted(together, key=_order)


def entrant_ranges(
    community: ObjectId, metrics: Sequence[str], span: Span, events_each: int
) -> Iterator[EntrantRange]:
    """In order, with no gap or overlap. A range has more events only where it ends in a long history."""
    query, rest = _within(community, metrics, span.start, span.end), EntrantRange()
    while last := EventDocument.collection().find_one(
        query | {"entrant": rest.condition},
        {"entrant": 1, "_id": 0},
        sort=[("entrant", 1)],
        skip=events_each - 1,
        hint=BY_ENTRANT,
    ):
        yield EntrantRange(rest.after, last["entrant"])
        rest = EntrantRange(last["entrant"])
    yield rest


def last_events_before(
    community: ObjectId, metric: str, instant: datetime, entrants: Sequence[str]
) -> dict[str, Event]:
    """By entrant, the last to arrive at their latest instant. A replacement may belong further up."""
    query = _within(community, [metric], EPOCH, instant) | {"entrant": {"$in": entrants}}
    latest = {"$group": {"_id": "$entrant", "event": {"$first": "$$ROOT"}}}
    stages: list[Raw] = [{"$match": query}, {"$sort": {name: -1 for name, _ in _IN_FOLD_ORDER}}, latest]
    return {
        each["_id"]: unpack(each["event"], Event)
        for each in EventDocument.collection().aggregate(stages, hint=BY_ENTRANT)
    }


def events_before(community: ObjectId, metric: str, instant: datetime, entrant: str) -> Iterator[Event]:
    """Latest first."""
    query = _within(community, [metric], EPOCH, instant) | {"entrant": entrant}
    with EventDocument.collection().find(
        query, sort=[(name, -1) for name, _ in _IN_FOLD_ORDER], hint=BY_ENTRANT
    ) as cursor:
        for _, together in groupby((unpack(stored, Event) for stored in cursor), _entrant_and_time):
            yield from sorted(together, key=_order, reverse=True)


def replaced_events(community: ObjectId, metric: str, key: str) -> list[Event]:
    found = EventDocument.collection().find({"community": community, "metric": metric, "former_key": key})
    return unpack(found.to_list(), list[Event])


def count_events(community: ObjectId, metrics: Sequence[str], since: datetime, at_most: int) -> int:
    query = _within(community, metrics, since, FOREVER)
    return EventDocument.collection().count_documents(query, limit=at_most, hint=BY_TIME)


def count_events_within(community: ObjectId, metrics: Sequence[str], span: Span) -> int:
    query = _within(community, metrics, span.start, span.end)
    return EventDocument.collection().count_documents(query, hint=BY_TIME)


def count_entrants_events(community: ObjectId, metrics: Sequence[str], span: Span, entrant: str) -> int:
    query = _within(community, metrics, span.start, span.end) | {"entrant": entrant}
    return EventDocument.collection().count_documents(query, hint=BY_ENTRANT)


def time_of_event(community: ObjectId, metrics: Sequence[str], span: Span, index: int) -> datetime | None:
    """When the event occurred that has `index` others of the span before it, if there is one."""
    query = _within(community, metrics, span.start, span.end)
    found = EventDocument.collection().find_one(
        query, {"occurred_at": 1, "_id": 0}, sort=[("occurred_at", 1)], skip=index, hint=BY_TIME
    )
    return found["occurred_at"] if found else None


def recent_fields(community: ObjectId, metric: str) -> list[str]:
    """The names of the fields that its latest events have."""
    found = EventDocument.collection().find(
        {"community": community, "metric": metric},
        {"fields": 1, "_id": 0},
        sort=[("occurred_at", -1)],
        limit=EVENTS_SAMPLED,
        hint=BY_TIME,
    )
    return sorted({name for each in found for part in each.get("fields", {}).values() for name in part})


def metrics_of(community: ObjectId, metrics: Collection[str], entrants: Collection[str]) -> set[str]:
    """Those of `metrics` in which any of these entrants has an event."""
    query = {"community": community, "metric": {"$in": list(metrics)}, "entrant": {"$in": list(entrants)}}
    return set(EventDocument.collection().distinct("metric", query, hint=BY_ENTRANT))


def events_with_keys(community: ObjectId, keys: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Event]:
    """The events that hold these pairs of metric and caller's id."""
    by_metric = defaultdict(list)
    for metric, key in keys:
        by_metric[metric].append(key)
    return {
        (metric, stored["key"]): unpack(stored, Event)
        for metric, wanted in by_metric.items()
        for stored in EventDocument.collection().find(
            {"community": community, "metric": metric, "key": {"$in": wanted}},
            hint="community_1_metric_1_key_1",
            batch_size=len(wanted) + 1,
        )
    }


def events_of_import(community: ObjectId, import_id: ObjectId, after: int, limit: int) -> list[Event]:
    """In the order of their arrival, from after that sequence number."""
    query = {"community": community, "import_id": import_id, "sequence": {"$gt": after}}
    return unpack(
        EventDocument.collection().find(query, sort=[("sequence", 1)], limit=limit).to_list(), list[Event]
    )


def late_events(community: ObjectId, period: ObjectId, span: Span, after: int) -> Iterator[Event]:
    """Those that arrived too late for the period, after that sequence number, and are not void."""
    query = {
        "community": community,
        "occurred_at": {"$gte": span.start, "$lt": span.end},
        "sequence": {"$gt": after},
        "late": {"$exists": True},
        "late.period": period,
        "void": {"$exists": False},
    }
    with EventDocument.collection().find(query) as found:
        yield from (unpack(each, Event) for each in found)


def find_event(community: ObjectId, reference: str) -> Event:
    stored = EventDocument.collection().find_one({"community": community, "_id": object_id(reference)})
    if stored is None:
        raise NotFoundError(f"No event has the _id {reference}.", "EVENT_NOT_FOUND")
    return unpack(stored, Event)


def list_events(community: ObjectId, wanted: EventFilter, offset: int, limit: int) -> tuple[list[Event], int]:
    """A page of events, latest first, and how many match."""
    query = _within(community, wanted.metrics, wanted.since, wanted.until)
    index = BY_TIME
    if wanted.entrant:
        query["entrant"], index = wanted.entrant, BY_ENTRANT
    if wanted.key:
        found = events_with_keys(community, ((metric, wanted.key) for metric in wanted.metrics)).values()
        earlier = (
            each
            for last in found
            if last.replaces
            for each in replaced_events(community, last.metric, wanted.key)
        )
        query["_id"], index = {"$in": [event.id for event in (*found, *earlier)]}, "_id_"
    events = EventDocument.collection()
    latest_first = [("occurred_at", -1), ("sequence", -1)]
    page = events.find(query, sort=latest_first, skip=offset, limit=limit, hint=index, allow_disk_use=True)
    return unpack(page.to_list(), list[Event]), events.count_documents(query, hint=index)


def wallet_feed(community: ObjectId, after: str | None, limit: int) -> list[Event]:
    """Wallet entries in the order of their arrival. None can later appear before the last one given."""
    start = find_event(community, after).sequence if after else 0
    with in_order():
        # A lane gives out only numbers above its last committed one, so the lowest of those is a horizon too.
        horizon = try_barrier(community) or min(lane_sequences(community))
        query = {
            "community": community,
            "cause": {"$exists": True},
            "sequence": {"$gt": start, "$lte": horizon},
        }
        entries = EventDocument.collection().find(query, sort=[("sequence", 1)], limit=limit)
        return unpack(entries.to_list(), list[Event])


def _within(community: ObjectId, metrics: Sequence[str], start: datetime, end: datetime) -> Raw:
    return {"community": community, "metric": {"$in": metrics}, "occurred_at": {"$gte": start, "$lt": end}}
