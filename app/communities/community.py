"""A community, and its version, by which every process knows that what it has cached still holds."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from bson import ObjectId
from mongoengine import BooleanField, DateTimeField, IntField, StringField
from pymongo import ReturnDocument

from app.errors import NotFoundError
from app.rules.cash import OwnCurrency
from app.storage.clock import clock
from app.storage.documents import Stored, object_id, value_field
from app.storage.transactions import queued, transact

T = TypeVar("T")

MOST_ORIGINS = 50

_queues = [threading.Lock() for _ in range(64)]


class Community(Stored):
    name: str = StringField(required=True)
    allow_guest_preview: bool = BooleanField(default=False)
    sends_member_mail: bool = BooleanField(default=False)
    allows_email_sign_in: bool = BooleanField(default=False)
    allowed_origins: tuple[str, ...] = value_field(tuple[str, ...], default=())
    """The sites whose scripts may call the API for a member or a guest."""
    currencies: tuple[OwnCurrency, ...] = value_field(tuple[OwnCurrency, ...], default=())
    created_at: datetime = DateTimeField(required=True)
    version: int = IntField(default=0)
    updated_at: datetime | None = DateTimeField()
    restored_at: datetime | None = DateTimeField()
    """When it last came back from a backup."""

    meta = {"collection": "communities", "indexes": ["allowed_origins"]}


@dataclass(frozen=True)
class Change:
    community: ObjectId
    version: int
    now: datetime
    restored_at: datetime | None = None


def change(community: ObjectId, work: Callable[[Change], T]) -> T:
    """Run `work` in a transaction that gives the community a new version. Changes never overlap."""

    def versioned() -> T:
        changed = Community.collection().find_one_and_update(
            {"_id": community},
            {"$inc": {"version": 1}, "$currentDate": {"updated_at": True}},
            return_document=ReturnDocument.AFTER,
        )
        if changed is None:
            raise unknown_community(community)
        now = clock.at(changed["updated_at"])
        return work(Change(community, changed["version"], now, changed.get("restored_at")))

    return transact(versioned, lambda: queued(_queues[hash(community) % len(_queues)]))


def read_version(community: ObjectId) -> int | None:
    found = Community.collection().find_one({"_id": community}, {"version": True})
    return found["version"] if found else None


def find_community(reference: str) -> Community:
    community = Community.first(id=identifier) if (identifier := object_id(reference)) else None
    if community is None:
        raise unknown_community(reference)
    return community


def unknown_community(reference: object) -> NotFoundError:
    return NotFoundError(f"No community has the id {reference}.", "COMMUNITY_NOT_FOUND")
