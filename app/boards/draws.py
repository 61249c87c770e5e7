"""The seeds of draws. They follow from a secret, so each exists before its period is ever stored."""

import hmac
import secrets
from collections.abc import Callable
from datetime import datetime
from hashlib import blake2s

from bson import ObjectId
from mongoengine import BinaryField, DictField, ObjectIdField
from msgspec import Struct

from app.rules.calendar import Span
from app.rules.prizes import AwardRule
from app.storage.documents import Stored, value_field
from app.storage.transactions import detached

SECRET_BYTES = 32
HOLDER_ID_BYTES = 12


class Renewal(Struct, frozen=True):
    """A new secret, for the periods that end after `frozen_until`."""

    secret: bytes
    frozen_until: datetime
    at: datetime


class DrawKey(Stored):
    """Its id is its board's. It is kept apart, so that nothing that shows a board can leak it."""

    community: ObjectId = ObjectIdField(required=True)
    secret: bytes = BinaryField(required=True)
    renewals: tuple[Renewal, ...] = value_field(tuple[Renewal, ...], default=())
    swapped: dict[str, str] = DictField()
    """By the id of a period, the id from which its seeds follow, where that is not its own."""

    meta = {"collection": "draw_keys"}

    def seed(self, period: ObjectId, span: Span, rule: AwardRule) -> bytes:
        """A secret until the period is archived. One seed tells nothing of another."""
        secret = (self._renewal(span) or self).secret
        return hmac.digest(secret, f"{self._source(period)}/{rule.draw}".encode(), "sha256")

    def holder_ids(self, period: ObjectId, span: Span, rule: AwardRule) -> Callable[[str], str]:
        """Gives an entrant's id in this draw. Its key is never published, so the id links to nothing."""
        secret = (self._renewal(span) or self).secret
        key = hmac.digest(secret, f"{self._source(period)}/{rule.draw}/holders".encode(), "sha256")
        return lambda entrant: blake2s(entrant.encode(), key=key, digest_size=HOLDER_ID_BYTES).hexdigest()

    def renewed_at(self, span: Span) -> datetime | None:
        """When the period's commitments were last replaced, if it had begun by then."""
        renewal = self._renewal(span)
        return renewal.at if renewal and span.start <= renewal.at else None

    def renew(self, frozen_until: datetime, now: datetime) -> None:
        """A frozen period keeps its seeds: nobody can gain a ticket in it, and its winners may be known."""
        self.renewals = (*self.renewals, Renewal(secrets.token_bytes(SECRET_BYTES), frozen_until, now))

    def swap(self, one: ObjectId, other: ObjectId) -> None:
        """A swap, because with a copy one period's archive could reveal the seeds of an open one."""
        sources = {**self.swapped, str(one): self._source(other), str(other): self._source(one)}
        self.swapped = {period: source for period, source in sources.items() if period != source}

    def _source(self, period: ObjectId) -> str:
        return self.swapped.get(str(period), str(period))

    def _renewal(self, span: Span) -> Renewal | None:
        return next((each for each in reversed(self.renewals) if each.frozen_until < span.end), None)


def keep_draw_key(community: ObjectId, board: ObjectId) -> None:
    if not DrawKey.how_many(id=board):
        DrawKey(id=board, community=community, secret=secrets.token_bytes(SECRET_BYTES)).insert()


def draw_key(board: ObjectId) -> DrawKey:
    with detached():  # A cached board may be newer than the snapshot that asks.
        return DrawKey.one(id=board)
