"""Webhooks, and the deliveries that wait for them. A delivery commits with the change it tells of."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple, TypeVar

from bson import ObjectId
from mongoengine import BooleanField, DateTimeField, ObjectIdField, StringField
from msgspec import Struct

from app.rules.exact_json import JsonText, to_json
from app.storage.clock import LEEWAY, clock
from app.storage.connection import Raw
from app.storage.documents import Stored, value_field

S = TypeVar("S", bound=Stored)

RETRY_FOR = timedelta(days=1)
FIRST_RETRY = timedelta(seconds=5)
LONGEST_RETRY = timedelta(hours=2)
KEPT_FOR = timedelta(days=30)
ATTEMPTS_KEPT = 50
# What Standard Webhooks takes for a receiver under load.
OVERLOADED = (429, 502, 504)


class Topic(StrEnum):
    PERIOD_CLOSED = "period.closed"
    PERIOD_CORRECTED = "period.corrected"
    PAYOUT_AWAITING_CLAIM = "payout.awaiting_claim"
    PAYOUT_AWAITING_DELIVERY = "payout.awaiting_delivery"
    PAYOUT_PAID = "payout.paid"
    PAYOUT_RECLAIMED = "payout.reclaimed"
    VOUCHER_POOL_EMPTY = "voucher_pool.empty"
    TIER_CHANGED = "member.tier_changed"
    RUN_PROVISIONAL = "run.provisional"


class MessageFormat(StrEnum):
    JSON = "json"
    DISCORD = "discord"
    SLACK = "slack"

    @property
    def topics(self) -> tuple[Topic, ...]:
        """A chat channel is told of results, and of nothing that is one member's own business."""
        return tuple(Topic) if self is MessageFormat.JSON else (Topic.PERIOD_CLOSED, Topic.PERIOD_CORRECTED)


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
    retry_at: datetime | None = None
    """From the reply's `Retry-After`."""
    reason: str | None = None
    """Why Discord or Slack refused it, in their words."""

    @property
    def succeeded(self) -> bool:
        return self.status is not None and 200 <= self.status < 300

    @property
    def pause(self) -> "Pause | None":
        """How long the receiver should now be left alone."""
        until = self.retry_at or (self.at + FIRST_RETRY if self.status in OVERLOADED else None)
        return Pause(self.at, until) if until and not self.succeeded else None


class Pause(Struct, frozen=True):
    since: datetime
    until: datetime


class OldSecret(Struct, frozen=True):
    secret: str
    expires_at: datetime


class Webhook(Stored):
    community: ObjectId = ObjectIdField(required=True)
    url: str = StringField(required=True)
    topics: tuple[Topic, ...] = value_field(tuple[Topic, ...], required=True)
    format: MessageFormat = value_field(MessageFormat, default=MessageFormat.JSON)
    boards: tuple[ObjectId, ...] = value_field(tuple[ObjectId, ...], default=())
    """Those that a chat channel hears of although guests cannot see them."""
    secret: str = StringField(required=True)
    old_secrets: tuple[OldSecret, ...] = value_field(tuple[OldSecret, ...], default=())
    is_enabled: bool = BooleanField(default=True)
    pause: Pause | None = value_field(Pause)
    created_at: datetime = DateTimeField(required=True)

    meta = {"collection": "webhooks", "indexes": ["community"]}

    def secrets(self, now: datetime) -> list[str]:
        return [self.secret, *(old.secret for old in self.old_secrets if now < old.expires_at)]

    def expiry_of_waiting(self, now: datetime) -> datetime | None:
        """Nothing is tried while it is disabled, so its deliveries would otherwise pile up for good."""
        return None if self.is_enabled else now + KEPT_FOR

    @property
    def paused_until(self) -> datetime | None:
        """A pause that has yet to begin was set before the clock stepped back, and is over."""
        pause, now = self.pause, clock.now()
        return pause.until if pause and pause.since - LEEWAY <= now < pause.until else None

    @property
    def is_ready(self) -> bool:
        return self.is_enabled and not self.paused_until


class Retried:
    """What waits in the outbox, as a webhook's delivery or as mail: it is tried until it gets through."""

    created_at: datetime = DateTimeField(required=True)
    state: DeliveryState = value_field(DeliveryState, default=DeliveryState.PENDING)
    attempts: tuple[Attempt, ...] = value_field(tuple[Attempt, ...], default=())
    queued_at: datetime = DateTimeField(required=True)
    due_at: datetime | None = DateTimeField()
    expires_at: datetime | None = DateTimeField()

    def queue(self, now: datetime) -> None:
        self.state, self.queued_at, self.due_at, self.expires_at = DeliveryState.PENDING, now, now, None

    def note(self, attempt: Attempt, is_last: bool = False) -> None:
        self.attempts = (*self.attempts, attempt)[-ATTEMPTS_KEPT:]
        self.queued_at = min(self.queued_at, attempt.at)
        if attempt.succeeded or is_last or attempt.at >= self.queued_at + RETRY_FOR:
            self.state = DeliveryState.DELIVERED if attempt.succeeded else DeliveryState.FAILED
            self.due_at, self.expires_at = None, attempt.at + KEPT_FOR
        else:
            failures = sum(each.at >= self.queued_at for each in self.attempts)
            backoff = min(FIRST_RETRY * 2 ** min(failures - 1, 16), LONGEST_RETRY)
            self.due_at = max(attempt.at + backoff, attempt.retry_at or attempt.at)


OUTBOX_INDEXES = (
    {"fields": ["queued_at"], "partialFilterExpression": {"due_at": {"$exists": True}}},
    {"fields": ["expires_at"], "expireAfterSeconds": 0, "sparse": True},
)


class WebhookDelivery(Retried, Stored):
    community: ObjectId = ObjectIdField(required=True)
    webhook: ObjectId = ObjectIdField(required=True)
    topic: Topic = value_field(Topic, required=True)
    data: JsonText = StringField(required=True)
    member: str | None = StringField()

    meta = {
        "collection": "deliveries",
        "indexes": [
            ("community", "webhook", "-id"),
            ("community", "state"),
            {"fields": ["due_at", "webhook"], "partialFilterExpression": {"due_at": {"$exists": True}}},
            *OUTBOX_INDEXES,
        ],
    }


def due_deliveries(webhook: ObjectId, now: datetime, limit: int) -> list[WebhookDelivery]:
    return due_in(WebhookDelivery, now, limit, webhook=webhook)


def due_in(kind: type[S], now: datetime, limit: int, **queue: object) -> list[S]:
    """Oldest first."""
    for due, order in zip(due_queries(now), ("due_at", "queued_at"), strict=True):
        if found := kind.some(0, limit, order, __raw__=due, **queue):
            return found
    return []


def webhooks_with_due_deliveries(now: datetime) -> list[tuple[ObjectId, ObjectId]]:
    """Each after its community. Those that are disabled or paused are left out, and deleted ones are not."""
    ids = {each for due in due_queries(now) for each in WebhookDelivery.collection().distinct("webhook", due)}
    stored = list(Webhook.each("id", id__in=list(ids))) if ids else []
    orphans = (
        WebhookDelivery.first(webhook=each, due_at__exists=True) for each in ids - {one.id for one in stored}
    )
    return [(webhook.community, webhook.id) for webhook in stored if webhook.is_ready] + [
        (orphan.community, orphan.webhook) for orphan in orphans if orphan
    ]


def due_queries(now: datetime) -> tuple[Raw, Raw]:
    """Those whose time has come, and those that were queued before the clock stepped back."""
    return {"due_at": {"$lte": now}}, {"due_at": {"$exists": True}, "queued_at": {"$gt": now + LEEWAY}}


def announce(community: ObjectId, notices: Sequence[Notice]) -> None:
    """Call it inside the change's transaction."""
    if not notices:
        return
    now = clock.now()
    deliveries = [
        WebhookDelivery(
            community=community,
            webhook=webhook.id,
            topic=notice.topic,
            data=to_json(notice.data),
            member=notice.member,
            created_at=now,
            queued_at=now,
            due_at=now,
            expires_at=webhook.expiry_of_waiting(now),
        )
        for webhook in list(Webhook.each(community=community))
        for notice in notices
        if notice.topic in webhook.topics
    ]
    if deliveries:
        WebhookDelivery.collection().insert_many([delivery.to_mongo() for delivery in deliveries])
