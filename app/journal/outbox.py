"""Webhooks, and the deliveries that wait for them. A delivery commits with the change it tells of."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from bson import ObjectId
from mongoengine import DateTimeField, ObjectIdField, StringField
from msgspec import Struct

from app.rules.exact_json import JsonText, to_json
from app.storage.clock import clock
from app.storage.documents import Stored, value_field

RETRY_FOR = timedelta(days=1)
FIRST_RETRY = timedelta(seconds=5)
LONGEST_RETRY = timedelta(hours=2)
KEPT_FOR = timedelta(days=30)
ATTEMPTS_KEPT = 50


class Topic(StrEnum):
    PERIOD_CLOSED = "period.closed"
    PERIOD_CORRECTED = "period.corrected"
    PAYOUT_AWAITING_CLAIM = "payout.awaiting_claim"
    PAYOUT_PAID = "payout.paid"
    PAYOUT_RECLAIMED = "payout.reclaimed"
    RUN_PROVISIONAL = "run.provisional"


class DeliveryState(StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"
    FAILED = "failed"


class Notice(NamedTuple):
    topic: Topic
    data: dict[str, object]
    member: str | None = None
    """Becomes `data.user` as it is sent, so that the outbox holds nothing personal."""


class Attempt(Struct, frozen=True):
    at: datetime
    status: int | None = None
    error: str | None = None

    @property
    def succeeded(self) -> bool:
        return self.status is not None and 200 <= self.status < 300


class Webhook(Stored):
    community: ObjectId = ObjectIdField(required=True)
    url: str = StringField(required=True)
    topics: tuple[Topic, ...] = value_field(tuple[Topic, ...], required=True)
    secret: str = StringField(required=True)
    created_at: datetime = DateTimeField(required=True)

    meta = {"collection": "webhooks", "indexes": ["community"]}


class Delivery(Stored):
    community: ObjectId = ObjectIdField(required=True)
    webhook: ObjectId = ObjectIdField(required=True)
    topic: Topic = value_field(Topic, required=True)
    data: JsonText = StringField(required=True)
    member: str | None = StringField()
    created_at: datetime = DateTimeField(required=True)
    state: DeliveryState = value_field(DeliveryState, default=DeliveryState.PENDING)
    attempts: tuple[Attempt, ...] = value_field(tuple[Attempt, ...], default=())
    queued_at: datetime = DateTimeField(required=True)
    due_at: datetime | None = DateTimeField()
    expires_at: datetime | None = DateTimeField()

    meta = {
        "collection": "deliveries",
        "indexes": [
            ("community", "webhook", "-id"),
            ("community", "state"),
            {"fields": ["due_at", "webhook"], "partialFilterExpression": {"due_at": {"$exists": True}}},
            {"fields": ["expires_at"], "expireAfterSeconds": 0, "sparse": True},
        ],
    }

    def queue(self, now: datetime) -> None:
        self.state, self.queued_at, self.due_at, self.expires_at = DeliveryState.PENDING, now, now, None

    def note(self, attempt: Attempt) -> None:
        self.attempts = (*self.attempts, attempt)[-ATTEMPTS_KEPT:]
        if attempt.succeeded or attempt.at >= self.queued_at + RETRY_FOR:
            self.state = DeliveryState.DELIVERED if attempt.succeeded else DeliveryState.FAILED
            self.due_at, self.expires_at = None, attempt.at + KEPT_FOR
        else:
            failures = sum(each.at >= self.queued_at for each in self.attempts)
            self.due_at = attempt.at + min(FIRST_RETRY * 2 ** min(failures - 1, 16), LONGEST_RETRY)


def announce(community: ObjectId, notices: Sequence[Notice]) -> None:
    """Call it inside the change's transaction."""
    if not notices:
        return
    now = clock.now()
    deliveries = [
        Delivery(
            community=community,
            webhook=webhook.id,
            topic=notice.topic,
            data=to_json(notice.data),
            member=notice.member,
            created_at=now,
            queued_at=now,
            due_at=now,
        )
        for webhook in list(Webhook.each(community=community))
        for notice in notices
        if notice.topic in webhook.topics
    ]
    if deliveries:
        Delivery.collection().insert_many([delivery.to_mongo() for delivery in deliveries])
