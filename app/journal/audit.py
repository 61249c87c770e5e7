"""Who changed what, and why."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest
from typing import Any

from bson import ObjectId
from mongoengine import DateTimeField, ListField, ObjectIdField, StringField

from app.rules.exact_json import JsonText, from_json, to_json
from app.storage.clock import clock
from app.storage.documents import Stored

_ID = re.compile(r"\b[0-9a-f]{24}\b")
_EMPTY: tuple[object, ...] = (None, "", [])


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
    mentions: list[ObjectId] = ListField(ObjectIdField())
    """Every id in it, by which the entries about a member or a board are found."""

    meta = {
        "collection": "audit",
        "indexes": [("community", "-at", "-id"), ("community", "mentions", "-at", "-id")],
    }

    @property
    def details(self) -> dict[str, Any]:
        details: dict[str, Any] = from_json(self.details_json)
        return details

    def clean(self) -> None:
        """mongoengine calls this before it saves."""
        ids = _ID.findall(f"{self.actor} {self.target} {self.details_json}")
        self.mentions = list(map(ObjectId, dict.fromkeys(ids)))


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


def diff(before: object, after: object) -> dict[str, dict[str, object]]:
    """For an entry's `changes`: `{"prize_rows.0.coins": {"from": 100, "to": 250}}`."""
    found = _differences((), from_json(to_json(before)), from_json(to_json(after)))
    return {".".join(map(str, path)): {"from": old, "to": new} for path, old, new in found}


def forget_changes(community: ObjectId, target: ObjectId) -> None:
    """Drop the values from the entries about a member who is erased. Which fields were set remains."""
    for entry in list(AuditEntry.each(community=community, mentions=target, target=str(target))):
        if "changes" in (details := entry.details):
            emptied = to_json(details | {"changes": {}})
            AuditEntry.objects(community=community, id=entry.id).update(details_json=emptied)


def audit_trail(
    community: ObjectId,
    offset: int,
    limit: int,
    actor: str | None = None,
    action: str | None = None,
    about: ObjectId | None = None,
    holding: Collection[str] = (),
) -> tuple[list[AuditEntry], int]:
    """A page of entries, newest first, and how many match. `action` is a prefix.

    Any of `holding` is sought in the action and the details, but not in the name of an empty detail.
    """
    conditions: dict[str, object] = {"community": community}
    if actor:
        conditions["actor"] = actor
    if action:
        conditions["action"] = re.compile(f"^{re.escape(action)}")
    if holding:
        either = "|".join(map(re.escape, holding))
        text = re.compile(rf'(?:{either})(?!\w*":(\[\]|null|false))', re.IGNORECASE)
        conditions["__raw__"] = {"$or": [{"action": text}, {"details": text}]}
    if about:
        conditions["mentions"] = about
    return AuditEntry.some(offset, limit, "-at", "-id", **conditions), AuditEntry.how_many(**conditions)


def _differences(
    path: tuple[object, ...], old: Any, new: Any
) -> Iterator[tuple[tuple[object, ...], Any, Any]]:
    if old == new:
        return
    if isinstance(old, dict | None) and isinstance(new, dict | None):
        old, new = old or {}, new or {}
        for name in old | new:
            yield from _differences((*path, name), old.get(name), new.get(name))
    elif isinstance(old, list) and isinstance(new, list) and any(isinstance(row, dict) for row in old + new):
        for index, rows in enumerate(zip_longest(old, new)):
            yield from _differences((*path, index), *rows)
    elif not (old in _EMPTY and new in _EMPTY):
        yield path, old, new
