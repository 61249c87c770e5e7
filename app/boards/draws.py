"""The seeds of draws. They follow from one secret, so each exists before its period is ever stored."""

import hmac
import secrets
from functools import lru_cache

from bson import ObjectId
from mongoengine import BinaryField, ObjectIdField

from app.rules.prizes import AwardRule
from app.storage.documents import Stored
from app.storage.transactions import detached


class DrawKey(Stored):
    """Its id is its board's. It is kept apart, so that nothing that shows a board can leak it."""

    community: ObjectId = ObjectIdField(required=True)
    secret: bytes = BinaryField(required=True)

    meta = {"collection": "draw_keys"}


def keep_draw_key(community: ObjectId, board: ObjectId) -> None:
    if not DrawKey.how_many(id=board):
        DrawKey(id=board, community=community, secret=secrets.token_bytes(32)).insert()


def seed_of(board: ObjectId, period: ObjectId, rule: AwardRule) -> bytes:
    """A secret until the period is archived. One seed tells nothing of another."""
    return hmac.digest(_secret(board), f"{period}/{rule.draw}".encode(), "sha256")


@lru_cache(maxsize=1_000)
def _secret(board: ObjectId) -> bytes:
    with detached():  # A cached board may be newer than the snapshot that asks.
        return DrawKey.one(id=board).secret
