"""A member, what they were in the past, and how they are stored."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise
from typing import Any, TypeVar

from bson import ObjectId
from mongoengine import (
    BooleanField,
    DateTimeField,
    DynamicField,
    IntField,
    ListField,
    ObjectIdField,
    StringField,
)
from msgspec import Struct, field, structs

from app.communities.member_groups import everyone
from app.rules.calendar import Span
from app.rules.instants import EPOCH, FOREVER
from app.rules.names import accentless_key, caseless, name_key, search_key
from app.storage.coalescing import shared_lookup
from app.storage.connection import Raw
from app.storage.documents import Stored, derived_id, pack, replacing, unpack, value_field
from app.storage.lanes import mark_edit

M = TypeVar("M", bound="Membership")

# Numeric ids start clear of the account numbers that customers use as external ids.
NUMBERS_ABOVE = 10**12
LONGEST_USERNAME = 100
ERASED_NAME = "Deleted member"


class Status(StrEnum):
    ACTIVE = "active"
    SUSPENDED = "suspended"
    DELETED = "deleted"


class Former(Struct, frozen=True):
    """What a member was until some instant."""

    until: datetime
    status: Status
    groups: tuple[str, ...]


class Membership(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """The part of a member that decides where they rank, now and at any time before."""

    id: ObjectId = field(name="_id")
    community: ObjectId
    status: Status = Status.ACTIVE
    roles: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    history: tuple[Former, ...] = ()

    @property
    def entrant(self) -> str:
        return str(self.id)

    def groups_at(self, instant: datetime) -> tuple[str, ...]:
        former = self._former(instant)
        return (everyone(self.community), *(former.groups if former else self.roles + self.tags))

    def status_at(self, instant: datetime) -> Status:
        former = self._former(instant)
        return former.status if former else self.status

    @property
    def suspensions(self) -> list[Span]:
        ends = [(each.until, each.status) for each in self.history] + [(FOREVER, self.status)]
        return [
            Span(start, end)
            for (start, _), (end, status) in pairwise([(EPOCH, Status.ACTIVE), *ends])
            if status is Status.SUSPENDED
        ]

    def _former(self, instant: datetime) -> Former | None:
        for former in self.history:
            if former.until >= instant:
                return former
        return None


class Member(Membership, frozen=True, omit_defaults=True, kw_only=True):
    number: int
    username: str
    created_at: datetime
    email: str | None = None
    display_name: str | None = None
    external_id: str | None = None
    tier: str | int | None = None
    level: str | int | None = None
    badges: tuple[str, ...] = ()
    keeps_spacing: bool = False
    """Format 1 let in usernames that differ only in their spaces. All but one go by their exact spacing."""
    is_named_by_former_id: bool = False
    """Their username is an external id that they no longer have, and is still masked as one."""
    unconfirmed_email: str | None = None
    """What they typed when they signed up with no mail server. It is no handle."""
    has_signed_up: bool = False
    language: str | None = None
    stops_mail: bool = False

    @property
    def any_email(self) -> str | None:
        return self.email or self.unconfirmed_email

    @property
    def name(self) -> str:
        return self.display_name or self.username

    @property
    def known_ids(self) -> list[str]:
        """Their external id, and a former one that lives on as their username."""
        return [text for text in (self.external_id, self.is_named_by_former_id and self.username) if text]

    @property
    def handles(self) -> list[str]:
        """Every text that names this member and no other."""
        if self.status is Status.DELETED:
            return [f"erased:{self.number}"]
        username = spaced_handle(self.username) if self.keeps_spacing else handle("username", self.username)
        given = {"email": self.email, "externalId": self.external_id}
        return [f"id:{self.number}", username, *(handle(kind, text) for kind, text in given.items() if text)]

    @property
    def words(self) -> list[str]:
        """What a search finds them by, besides the starts of their handles."""
        accented = [name for name in (self.username, self.email) if name and not name.isascii()]
        if not (accented or self.display_name):
            return []
        return list(dict.fromkeys(accentless_key(" ".join([self.display_name or "", *accented])).split()))

    def changed(self, now: datetime, **changes: Any) -> "Member":
        """A copy with `changes`, which remembers the status and groups that it had until now."""
        new = structs.replace(self, **changes)
        if new.email and new.unconfirmed_email:
            new = structs.replace(new, unconfirmed_email=None)
        if new.keeps_spacing and caseless(new.username) != caseless(self.username):
            new = structs.replace(new, keeps_spacing=False)
        if (new.username, new.external_id) != (self.username, self.external_id):
            was_id = search_key(new.username) in map(search_key, self.known_ids)
            new = structs.replace(new, is_named_by_former_id=was_id)
        if new.status is self.status and {*new.roles, *new.tags} == {*self.roles, *self.tags}:
            return new
        return structs.replace(new, history=(*self.history, Former(now, self.status, self.roles + self.tags)))

    def erased(self, now: datetime) -> "Member":
        return Member(
            id=self.id,
            community=self.community,
            number=self.number,
            username=ERASED_NAME,
            created_at=self.created_at,
            status=Status.DELETED,
            history=self.changed(now, status=Status.DELETED).history,
        )


class MemberDocument(Stored):
    community = ObjectIdField(required=True)
    number = IntField(required=True)
    username = StringField(required=True)
    created_at = DateTimeField(required=True)
    email = StringField()
    display_name = StringField()
    external_id = StringField()
    status = value_field(Status)
    roles = ListField(StringField())
    tags = ListField(StringField())
    tier = DynamicField()
    level = DynamicField()
    badges = ListField(StringField())
    keeps_spacing = BooleanField()
    is_named_by_former_id = BooleanField()
    unconfirmed_email = StringField()
    has_signed_up = BooleanField()
    language = StringField()
    stops_mail = BooleanField()
    history = value_field(tuple[Former, ...])
    handles = ListField(StringField(), required=True)
    words = ListField(StringField())

    meta = {
        "collection": "members",
        "indexes": [
            {"fields": ["community", "handles"], "unique": True},
            ("community", "number"),
            {
                "fields": ["community", "unconfirmed_email"],
                "partialFilterExpression": {"unconfirmed_email": {"$exists": True}},
            },
            {"fields": ["community", "words"], "partialFilterExpression": {"words": {"$exists": True}}},
        ],
    }


def handle(kind: str, text: str) -> str:
    return f"{kind}:{name_key(text) if kind in ('username', 'email') else text}"


def spaced_handle(username: str) -> str:
    return f"username:{caseless(username)}"


def member_id(community: ObjectId, number: int) -> ObjectId:
    """Both ids sort alike, so "then by member id" has one meaning."""
    return ObjectId(_id_prefix(community) + (number - NUMBERS_ABOVE).to_bytes(5))


@lru_cache(maxsize=4096)
def _id_prefix(community: ObjectId) -> bytes:
    return derived_id(community).binary[:7]


def insert_members(members: Sequence[Member]) -> None:
    if members:
        MemberDocument.collection().insert_many([_as_stored(member) for member in members])


def replace_members(members: Sequence[Member]) -> None:
    if members:
        mark_edit()
        MemberDocument.collection().bulk_write([replacing(_as_stored(each)) for each in members])


def load_members(community: ObjectId, entrants: Iterable[str]) -> dict[str, Member]:
    """By entrant id, deleted members included."""
    return _by_entrant(community, set(entrants))


def every_member(community: ObjectId) -> Iterator[Member]:
    """Oldest first, without those who have been erased."""
    query = {"community": community, "status": {"$ne": Status.DELETED}}
    with MemberDocument.collection().find(query, sort=[("number", 1)], batch_size=5_000) as cursor:
        yield from (unpack(stored, Member) for stored in cursor)


def member_with_address(community: ObjectId, address: str) -> Member | None:
    """Its owner, or else the first who typed it."""
    key = handle("email", address)
    if owner := members_by_handle(community, {key}).get(key):
        return owner
    typed = MemberDocument.collection().find({"community": community, "unconfirmed_email": address})
    return min((unpack(each, Member) for each in typed), key=lambda member: member.number, default=None)


def erased_entrants(community: ObjectId) -> list[str]:
    found = MemberDocument.collection().find({"community": community, "status": Status.DELETED}, ["_id"])
    return [str(stored["_id"]) for stored in found]


def load_memberships(community: ObjectId, entrants: Iterable[str]) -> dict[str, Membership]:
    """As `load_members`, for a recount, which has no use for their profiles."""
    return _by_id(Membership, community, entrants)


@shared_lookup
def members_by_handle(community: ObjectId, handles: set[str]) -> dict[str, Member]:
    found = _read(Member, community, "handles", list(handles), "community_1_handles_1")
    return {each: member for member in found for each in member.handles}


@shared_lookup
def _by_entrant(community: ObjectId, entrants: set[str]) -> dict[str, Member]:
    return _by_id(Member, community, entrants)


def _by_id(kind: type[M], community: ObjectId, entrants: Iterable[str]) -> dict[str, M]:
    ids = list(map(ObjectId, entrants))
    return {each.entrant: each for each in _read(kind, community, "_id", ids, "_id_")}


def _read(kind: type[M], community: ObjectId, field: str, values: Sequence[object], index: str) -> list[M]:
    cursor = MemberDocument.collection().find(
        {"community": community, field: {"$in": values}},
        # MongoDB takes longer over each field that a projection names.
        {"handles": False, "words": False} if kind is Member else kind.__struct_encode_fields__,
        hint=index,
        batch_size=len(values) + 1,
    )
    return unpack(cursor.to_list(), list[kind])  # type: ignore[valid-type]


def _as_stored(member: Member) -> Raw:
    stored: Raw = pack(member) | {"handles": member.handles}
    if words := member.words:
        stored["words"] = words
    return stored
