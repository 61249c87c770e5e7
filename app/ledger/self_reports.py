"""Scores that members report for themselves. One counts only through the event that is made of it."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from itertools import groupby, islice
from operator import itemgetter

from bson import ObjectId
from mongoengine import BinaryField, BooleanField, DateTimeField, ObjectIdField, StringField

from app.errors import NotFoundError
from app.ledger.events import Event
from app.rules.event_fields import Fields
from app.rules.numbers import Amount
from app.storage.documents import Stored, object_id, value_field

EVENT_KEY = "self-report:"
MOST_COUNTED = 1_000
"""Counting stops this far past a page, so that a queue costs the same however long it is."""
BY_STATE = "community_1_state_1_sent_at_1__id_1"
BY_ENTRANT = "community_1_entrant_1_sent_at_1__id_1"
BY_ARRIVAL = "community_1_sent_at_1__id_1"
WAITING_BY_METRIC = "community_1_metric_1_occurred_at_1_sent_at_1"


class ReportState(StrEnum):
    PENDING = "pending"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


class SelfReport(Stored):
    """Its id follows from the member and their own id for it."""

    community: ObjectId = ObjectIdField(required=True)
    entrant: str = StringField(required=True)
    key: str | None = StringField()
    metric: str = StringField(required=True)
    value: Amount = value_field(Amount, required=True)
    occurred_at: datetime = DateTimeField(required=True)
    sent_at: datetime = DateTimeField(required=True)
    fields: Fields | None = value_field(Fields)
    note: str | None = StringField()
    link: str | None = StringField()
    has_photo: bool = BooleanField(default=False)
    state: ReportState = value_field(ReportState, default=ReportState.PENDING)
    event: ObjectId | None = ObjectIdField()
    reason: str | None = StringField()
    """Why it was rejected, for the member to read."""
    reviewed_at: datetime | None = DateTimeField()
    reviewed_by: str | None = StringField()

    meta = {
        "collection": "self_reports",
        "indexes": [
            ("community", "state", "sent_at", "id"),
            ("community", "entrant", "sent_at", "id"),
            ("community", "sent_at", "id"),
            {
                "fields": ["community", "metric", "occurred_at", "sent_at"],
                "partialFilterExpression": {"state": "pending"},
            },
        ],
    }

    @property
    def event_key(self) -> str:
        return f"{EVENT_KEY}{self.id}"

    @property
    def is_counted(self) -> bool:
        return self.event is not None and self.state is not ReportState.REJECTED


class ReportPhoto(Stored):
    """It has its report's id."""

    community: ObjectId = ObjectIdField(required=True)
    entrant: str = StringField(required=True)
    jpeg: bytes = BinaryField(required=True)

    meta = {"collection": "report_photos", "indexes": [("community", "entrant")]}


def find_report(community: ObjectId, reference: str, entrant: str | None = None) -> SelfReport:
    """With `entrant`, anyone else's answers as an unknown one does."""
    report = (
        SelfReport.first(community=community, id=identifier) if (identifier := object_id(reference)) else None
    )
    if report is None or entrant not in (None, report.entrant):
        raise NotFoundError(f"No self-report has the _id {reference}.", "SELF_REPORT_NOT_FOUND")
    return report


def photo_of(report: SelfReport) -> bytes:
    photo = ReportPhoto.first(community=report.community, id=report.id)
    if photo is None:
        raise NotFoundError("This report has no photo.", "PHOTO_NOT_FOUND")
    return photo.jpeg


def list_reports(
    community: ObjectId, offset: int, limit: int, state: ReportState | None = None, entrant: str | None = None
) -> tuple[list[SelfReport], int]:
    """A page, and how many there are. Those that wait come oldest first, and any other list newest first."""
    query = {"community": community} | {
        name: each for name, each in (("state", state), ("entrant", entrant)) if each
    }
    index = BY_ENTRANT if entrant else BY_STATE if state else BY_ARRIVAL
    order = [(name, 1 if state is ReportState.PENDING else -1) for name in ("sent_at", "_id")]
    reports = SelfReport.collection()
    found = reports.find(query, sort=order, skip=offset, limit=limit, hint=index)
    page = list(map(SelfReport._from_son, found))
    if len(page) < limit and (page or not offset):
        return page, offset + len(page)
    return page, reports.count_documents(query, limit=offset + MOST_COUNTED, hint=index)


def latest_reports(community: ObjectId, most: int, entrants: Sequence[str]) -> dict[str, list[SelfReport]]:
    """Each one's newest first. It takes one query, unless they have more than `most` on average."""
    query, enough = {"community": community, "entrant": {"$in": entrants}}, most * len(entrants)
    order = [(name, -1) for name in ("entrant", "sent_at", "_id")]
    reports = SelfReport.collection()
    found = reports.find(
        query, sort=order, limit=enough + 1, hint=BY_ENTRANT, batch_size=enough + 1
    ).to_list()
    if len(found) > enough and len(entrants) > 1:  # Some may have been crowded out.
        return {each: latest_reports(community, most, [each]).get(each, []) for each in entrants}
    return {
        entrant: list(map(SelfReport._from_son, islice(own, most)))
        for entrant, own in groupby(found, itemgetter("entrant"))
    }


def count_waiting(community: ObjectId, entrant: str | None = None) -> int:
    """Up to `MOST_COUNTED`."""
    query = {"community": community, "state": ReportState.PENDING} | ({"entrant": entrant} if entrant else {})
    index = BY_ENTRANT if entrant else BY_STATE
    return SelfReport.collection().count_documents(query, limit=MOST_COUNTED, hint=index)


def communities_with_waiting_reports() -> list[ObjectId]:
    waiting = {"state": ReportState.PENDING}
    return SelfReport.collection().distinct("community", waiting, hint=BY_STATE)


def reject_reports_of(events: Sequence[Event], by: str, now: datetime) -> None:
    """For events that are voided. A void's reason is for staff, and so is not passed on."""
    for event in events:
        if event.key and event.key.startswith(EVENT_KEY):
            report = object_id(event.key.removeprefix(EVENT_KEY))
            SelfReport.collection().update_one(
                {"community": event.community, "_id": report, "state": {"$ne": ReportState.REJECTED}},
                {"$set": {"state": ReportState.REJECTED, "reviewed_at": now, "reviewed_by": by}},
            )


def erase_reports(community: ObjectId, entrant: str) -> None:
    """The events that were made of them stay, so that archives still add up."""
    for kind in (SelfReport, ReportPhoto):
        kind.collection().delete_many({"community": community, "entrant": entrant})
