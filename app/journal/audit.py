"""Who changed what, and why."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from bson import ObjectId
from mongoengine import DateTimeField, ObjectIdField, StringField

from app.rules.exact_json import JsonText, from_json, to_json
from app.storage.clock import clock
from app.storage.documents import Stored


@dataclass(frozen=True)
class Actor:
    """Whoever makes a change, and the community in which they may."""

    community: ObjectId
    name: str
    role: str

    @classmethod
    def operator(cls, community: ObjectId) -> "Actor":
        return cls(community, "command line", "operator")


class AuditEntry(Stored):
    community: ObjectId = ObjectIdField(required=True)
    at: datetime = DateTimeField(required=True)
    actor: str = StringField(required=True)
    role: str = StringField(required=True)
    action: str = StringField(required=True)
    target: str = StringField(required=True)
    details_json: JsonText = StringField(db_field="details", required=True)

    meta = {"collection": "audit", "indexes": [("community", "-at", "-id")]}

    @property
    def details(self) -> dict[str, Any]:
        details: dict[str, Any] = from_json(self.details_json)
        return details


def audit(actor: Actor, action: str, target: object, /, **details: object) -> None:
    """Call it inside the change's transaction. Name members by id, so that erasing one leaves no name."""
    AuditEntry(
        community=actor.community,
        at=clock.now(),
        actor=actor.name,
        role=actor.role,
        action=action,
        target=str(target),
        details_json=to_json(details),
    ).insert()


def audit_trail(
    community: ObjectId, offset: int, limit: int, actor: str | None = None, action: str | None = None
) -> tuple[list[AuditEntry], int]:
    """A page of entries, newest first, and how many match. `action` is a prefix."""
    conditions: dict[str, object] = {"community": community}
    if actor:
        conditions["actor"] = actor
    if action:
        conditions["action"] = re.compile(f"^{re.escape(action)}")
    return AuditEntry.some(offset, limit, "-at", "-id", **conditions), AuditEntry.how_many(**conditions)
