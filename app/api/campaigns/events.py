"""Writing to the ledger, and reading it back."""

from collections.abc import Iterable, Sequence
from typing import Any

from flask import request
from msgspec import structs

from app.actions.scores.events import ROWS_PER_REQUEST, record, record_referral
from app.actions.scores.submissions import Naming, Outcome, Submission
from app.actions.scores.voids import void_event
from app.api.campaigns.access import actor, community_fields, credential, requires, viewer
from app.api.campaigns.envelope import PageQuery, Paging, Reply, Routes
from app.api.campaigns.rejections import rejections, separated
from app.api.campaigns.schemas.corrections import reason
from app.api.campaigns.schemas.events import (
    LONGEST_KEY,
    EventSchema,
    NewEventsSchema,
    NewHistorySchema,
    RecordedSchema,
    ReferralSchema,
)
from app.api.campaigns.schemas.payout_requests import Answer
from app.communities.credentials import Permission
from app.communities.directory import find_member
from app.communities.fields import UserField, find_field
from app.communities.members import Status, load_members
from app.errors import InvalidError
from app.http.fields import Instant, Number, Schema, Text
from app.http.parsing import load_field
from app.http.warnings import warn
from app.ledger.events import Event
from app.ledger.reading import EventFilter, find_event, list_events
from app.queries.oversight.outdated import outdated_warnings, with_boards
from app.queries.viewers.masking import TEXT, Person
from app.results.periods import Period
from app.rules.measures import Action
from app.rules.metrics import BUILT_IN, REFERRALS, WALLET
from app.rules.numbers import ZERO

routes = Routes("Events", __name__, url_prefix="/v1")

REPEATS_VOIDED = "repeats an event that was voided, and does not count."
HISTORIES = "/communities/<communityId>/users/<path:user>/user-fields/<field>/histories"
IDEMPOTENCY_KEY = {
    "in": "header",
    "name": "Idempotency-Key",
    "schema": {"type": "string", "maxLength": LONGEST_KEY},
}


class TimesQuery(PageQuery):
    since = Instant(data_key="from", doc="Occurred at or after this.")
    until = Instant(data_key="to", doc="Occurred before this.")


class EventsQuery(TimesQuery):
    user = Text(1, 300)
    metric = Text(1, 100)
    key = Text(1, LONGEST_KEY, data_key="id", doc="The caller's own id.")


class VoidSchema(Schema):
    reason = reason()


@routes.post("/events")
@requires(Permission.USER_FIELDS)
@routes.body(NewEventsSchema)
@routes.replies(RecordedSchema, "Record events success.")
def record_events(body: dict[str, Any]) -> dict[str, object]:
    """Record up to 1,000 events; one that is rejected fails no other"""
    events, errors = separated(body["events"], "events")
    _require_wallet_for(event["metric"] for event in events.values())
    if body["createUsers"]:
        credential().require(Permission.CREATE_USER)
    naming = Naming.MEMBER_OR_NEW if body["createUsers"] else Naming.MEMBER
    submissions = [Submission(**event, naming=naming) for event in events.values()]
    outcomes = dict(zip(events, record(viewer().community, submissions, ROWS_PER_REQUEST), strict=True))
    errors |= {index: outcome.error for index, outcome in outcomes.items() if outcome.error}
    duplicates = sum(outcome.is_duplicate for outcome in outcomes.values())
    replaced = sum(
        bool(each.event and each.event.replaces and not each.is_duplicate) for each in outcomes.values()
    )
    voids = {index: each.event.void for index, each in outcomes.items() if each.event and each.event.void}
    warn(f"events[{index}] {REPEATS_VOIDED}" for index in voids)
    voided = [structs.asdict(void) | {"index": index} for index, void in voids.items()]
    return {
        "recorded": len(body["events"]) - len(errors) - duplicates - replaced,
        "replaced": replaced,
        "duplicates": duplicates,
        "late": [mark for index, each in outcomes.items() if each.event for mark in _late(each.event, index)],
        "rejected": rejections(errors),
        **({"voided": voided} if voided else {}),
        **naming_outdated([period for each in outcomes.values() for period in each.outdated]),
    }


@routes.get("/events")
@requires(Permission.USER_FIELDS)
@routes.query(EventsQuery)
@routes.replies(EventSchema, "Read events success.", many=True)
def get_events(paging: Paging, user: str | None = None, metric: str | None = None, **filters: Any) -> Reply:
    """List events, latest first"""
    metrics = [*BUILT_IN, *community_fields()]
    if metric:
        if metric not in metrics:
            raise InvalidError(
                f"metric {metric} is not XP, Coins, Referrals or the key of a user field.", "UNKNOWN_METRIC"
            )
        _require_wallet_for(metrics := [metric])
    elif Permission.WALLET not in credential().permissions:
        metrics = [REFERRALS, *community_fields()]
    return _listed(paging, metrics, user, filters)


@routes.post("/events/<eventId>/void")
@requires(Permission.USER_FIELDS)
@routes.body(VoidSchema)
@routes.replies(EventSchema, "Void event success.")
def void(body: dict[str, Any], eventId: str) -> dict[str, object]:
    """Void an event by its `_id`; an archived period that counted it is outdated until it is corrected"""
    _require_wallet_for([find_event(viewer().community, eventId).metric])
    event, outdated = void_event(actor(), eventId, body["reason"])
    return _presented([event])[0] | naming_outdated(outdated)


@routes.post(HISTORIES)
@routes.doc(parameters=[IDEMPOTENCY_KEY])
@requires(Permission.USER_FIELDS)
@routes.body(NewHistorySchema)
@routes.replies(EventSchema, "Create user field history success.", 201)
def record_history(body: dict[str, Any], communityId: str, user: str, field: str) -> dict[str, object]:
    """Write one value to a member's field"""
    found = find_field(community_fields(communityId), field)
    key = request.headers.get("Idempotency-Key") or None
    key = key and load_field("Idempotency-Key", Text(1, LONGEST_KEY), key)
    submission = Submission(user, found.key, key=key, **body | _value_for(found, body))
    return _written(record(viewer().community, [submission])[0])


@routes.get(HISTORIES)
@requires(Permission.USER_FIELDS)
@routes.query(TimesQuery)
@routes.replies(EventSchema, "Read user field histories success.", many=True)
def get_history(communityId: str, user: str, field: str, paging: Paging, **filters: Any) -> Reply:
    """List what was written to a member's field, latest first"""
    return _listed(paging, [find_field(community_fields(communityId), field).key], user, filters)


@routes.post("/referrals")
@requires(Permission.USER_FIELDS)
@routes.body(ReferralSchema)
@routes.replies(EventSchema, "Record referral success.", 201, also=200)
def refer(body: dict[str, Any]) -> Reply:
    """Record a completed referral, once for each referee; a repeat answers 200"""
    referrer, referee = (find_member(viewer().community, body[name]) for name in ("referrer", "referee"))
    outcome = record_referral(referrer, referee, body.get("completedAt"))
    return Reply(_written(outcome), 200 if outcome.is_duplicate else 201)


def naming_outdated(periods: Sequence[Period]) -> dict[str, object]:
    """Their part of a reply, which also warns of them."""
    warn(outdated_warnings(periods))
    return {"outdated": with_boards(periods)} if periods else {}


def _require_wallet_for(metrics: Iterable[str]) -> None:
    if any(metric in WALLET for metric in metrics):
        credential().require(Permission.WALLET)


def _value_for(field: UserField, body: dict[str, Any]) -> dict[str, Any]:
    if field.is_numerical:
        return {"value": load_field("value", Number(), body["value"])}
    if body.get("action", Action.OVERWRITE) is not Action.OVERWRITE:
        raise InvalidError(f"action must be overwrite, because {field.key} is not numerical.")
    text = load_field("value", Answer(0, 2_000, multiline=True), body["value"])
    return {"value": ZERO, "action": Action.OVERWRITE, "payload": {TEXT: text}}


def _listed(paging: Paging, metrics: list[str], user: str | None, filters: dict[str, Any]) -> Reply:
    community = viewer().community
    wanted = EventFilter(metrics, find_member(community, user).entrant if user else None, **filters)
    events, total = list_events(community, wanted, paging.offset, paging.limit)
    return paging.reply(_presented(events), total)


def _written(outcome: Outcome) -> dict[str, object]:
    if outcome.accepted().void:
        warn([f"This {REPEATS_VOIDED}"])
    return _presented([outcome.accepted()])[0] | {"duplicate": outcome.is_duplicate}


def _late(event: Event, index: int = 0) -> list[dict[str, object]]:
    return [{"index": index, "leaderboardId": mark.board, "periodId": mark.period} for mark in event.late]


def _presented(events: Sequence[Event]) -> list[dict[str, object]]:
    members = load_members(viewer().community, (event.entrant for event in events))
    texts = {key for key, field in community_fields().items() if not field.is_numerical}
    return [
        {
            "_id": event.id,
            "id": event.key or event.former_key,
            "user": Person.in_full(members[event.entrant]),
            "metric": event.metric,
            "action": event.action,
            "value": (event.payload or {}).get(TEXT) if event.metric in texts else event.value,
            "occurredAt": event.occurred_at,
            "arrivedAt": event.arrived_at,
            "fields": None if members[event.entrant].status is Status.DELETED else event.fields,
            "late": _late(event),
            "voided": event.void,
            **({"replaces": event.replaces} if event.replaces else {}),
        }
        for event in events
    ]
