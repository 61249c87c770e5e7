"""An event: one fact in the ledger. Voiding marks it; nothing removes it."""

from datetime import datetime
from enum import StrEnum

from bson import ObjectId
from mongoengine import BooleanField, DateTimeField, DictField, IntField, ObjectIdField, StringField
from msgspec import Struct, field

from app.rules.event_fields import Fields
from app.rules.measures import Action, Payload
from app.rules.metrics import ADJUSTMENTS, COINS, WALLET
from app.rules.numbers import ZERO, Amount
from app.rules.rewards import Reward
from app.storage.documents import Stored, value_field

BY_ENTRANT = "community_1_metric_1_entrant_1_occurred_at_1_sequence_1"
BY_TIME = "community_1_metric_1_occurred_at_1_sequence_1"


class Cause(StrEnum):
    """Why an event moves a wallet."""

    EARNED = "earned"
    SPENT = "spent"
    PRIZE = "prize"
    RECLAIM = "reclaim"
    VOID = "void"


class Late(Struct, frozen=True, omit_defaults=True):
    """A period that an event occurred in, but arrived too late for."""

    board: ObjectId
    period: ObjectId
    revises: bool = False
    """Whether it replaces an event that was in time for that period, or its import was in time."""


class Void(Struct, frozen=True, omit_defaults=True):
    at: datetime
    sequence: int
    by: str
    reason: str
    is_replacement: bool = False


class Event(Struct, frozen=True, omit_defaults=True, kw_only=True, gc=False):
    id: ObjectId = field(name="_id")
    community: ObjectId
    metric: str
    entrant: str
    action: Action
    value: Amount
    occurred_at: datetime
    arrived_at: datetime
    sequence: int
    second: Amount | None = None
    payload: Payload | None = None
    fields: Fields | None = None
    key: str | None = None
    """The caller's own id for it, unique for the metric."""
    is_timed: bool = False
    """Whether the caller said when it occurred."""
    breaks_ties: bool = False
    """Whether it ranks ahead of an equal score that arrived after it in the same millisecond."""
    late: tuple[Late, ...] = ()
    void: Void | None = None
    cause: Cause | None = None
    source: ObjectId | None = None
    """The payout or voided event behind an adjustment."""
    replaces: ObjectId | None = None
    place: int | None = None
    """The sequence number of the first event that it replaces, whose place it keeps within a millisecond."""
    former_key: str | None = None
    """Its key, once a replacement holds that, or its import has been voided."""
    import_id: ObjectId | None = None

    @property
    def order(self) -> tuple[datetime, int, int]:
        return self.occurred_at, self.place or self.sequence, self.sequence

    @property
    def delta(self) -> Reward:
        """What it did to the wallet."""
        if self.metric not in WALLET:
            return Reward()
        if self.metric == ADJUSTMENTS:
            return Reward(self.value, self.second or ZERO)
        amount = -self.value if self.action is Action.SUBTRACT else self.value
        return Reward(coins=amount) if self.metric == COINS else Reward(xp=amount)


class EventDocument(Stored):
    community = ObjectIdField(required=True)
    metric = StringField(required=True)
    entrant = StringField(required=True)
    action = value_field(Action, required=True)
    value = value_field(Amount, required=True)
    occurred_at = DateTimeField(required=True)
    arrived_at = DateTimeField(required=True)
    sequence = IntField(required=True)
    second = value_field(Amount)
    payload = DictField()
    fields = value_field(Fields)
    key = StringField()
    is_timed = BooleanField()
    breaks_ties = BooleanField()
    late = value_field(tuple[Late, ...])
    void = value_field(Void)
    cause = value_field(Cause)
    source = ObjectIdField()
    replaces = ObjectIdField()
    place = IntField()
    former_key = StringField()
    import_id = ObjectIdField()

    meta = {
        "collection": "events",
        "indexes": [
            # Replays, explanations, a member's history and erasure.
            ("community", "metric", "entrant", "occurred_at", "sequence"),
            # Lists, counts and closes, which would otherwise read a metric's whole past.
            ("community", "metric", "occurred_at", "sequence"),
            {
                "fields": ["community", "metric", "key"],
                "unique": True,
                "partialFilterExpression": {"key": {"$exists": True}},
            },
            # An ordinary score is in none of the rest. They serve late retries of a replaced event, voiding
            # an import, a period's late events, and the feed of wallet entries.
            {
                "fields": ["community", "metric", "former_key"],
                "partialFilterExpression": {"former_key": {"$exists": True}},
            },
            {
                "fields": ["community", "import_id", "sequence"],
                "partialFilterExpression": {"import_id": {"$exists": True}},
            },
            {
                "fields": ["community", "occurred_at", "sequence"],
                "partialFilterExpression": {"late": {"$exists": True}},
            },
            {"fields": ["community", "sequence"], "partialFilterExpression": {"cause": {"$exists": True}}},
        ],
    }
