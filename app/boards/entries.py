"""Entries: who has joined a board, when, and on which terms. An entry lasts through later periods."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from enum import StrEnum

from bson import ObjectId
from mongoengine import BooleanField, DateTimeField, ObjectIdField, StringField
from msgspec import Struct, field, structs

from app.storage.connection import Raw
from app.storage.documents import Stored, derived_id, pack, replacing, unpack, value_field
from app.storage.lanes import mark_edit

LONGEST_TERMS = 20_000
BY_REQUEST, HAS_REQUEST = "requests", {"request": {"$exists": True}}
BY_REQUEST_TIME = "request_times"


class EntryMode(StrEnum):
    AUTOMATIC = "automatic"
    JOIN = "join"


class CountFrom(StrEnum):
    START = "start"
    JOIN = "join"


class SignUpMode(StrEnum):
    OFF = "off"
    OPEN = "open"
    APPROVAL = "approval"


class EntryRules(Struct, frozen=True):
    mode: EntryMode = EntryMode.AUTOMATIC
    closes_at: datetime | None = None
    max_entrants: int | None = None
    terms: str | None = None
    count_from: CountFrom = CountFrom.START
    sign_up: SignUpMode = SignUpMode.OFF
    email_domains: tuple[str, ...] | None = None


class EntryRequest(Struct, frozen=True, omit_defaults=True):
    """A change that a member has asked for, and that would change the result of the open period."""

    id: ObjectId = field(name="_id")
    made_at: datetime
    team: ObjectId | None = None
    division: str | None = None
    withdraws: bool = False

    @property
    def asks_for(self) -> tuple[ObjectId | None, str | None, bool]:
        return self.team, self.division, self.withdraws


class Entry(Struct, frozen=True, omit_defaults=True, kw_only=True):
    id: ObjectId = field(name="_id")
    community: ObjectId
    board: ObjectId
    entrant: str
    entered_at: datetime
    terms: ObjectId | None = None
    """The `TermsText` that they accepted."""
    team: ObjectId | None = None
    division: str | None = None
    is_active: bool = False
    request: EntryRequest | None = None
    history: tuple[tuple[datetime, "Entry"], ...] = ()
    """What it was until each of these instants."""

    @property
    def plays_for(self) -> ObjectId | None:
        return self.team if self.is_active else None

    def at(self, instant: datetime, period_start: datetime | None = None) -> "Entry | None":
        """None if they had not entered, or had withdrawn."""
        entry = next((former for until, former in self.history if until >= instant), self)
        entry = entry.in_period(period_start) if period_start else entry
        return entry if entry.is_active and entry.entered_at <= instant else None

    def in_period(self, start: datetime) -> "Entry":
        """A request takes effect with the first period that starts after it, wherever edits put that."""
        return self.granted() if self.request and self.request.made_at < start else self

    def granted(self) -> "Entry":
        assert self.request is not None
        if self.request.withdraws:
            return self.withdrawn()
        return structs.replace(self, team=self.request.team, division=self.request.division, request=None)

    def withdrawn(self) -> "Entry":
        return structs.replace(self, is_active=False, request=None)

    def after(self, old: "Entry | None", now: datetime) -> "Entry":
        """As the successor of `old`, which ended periods still go by."""
        history = (*old.history, (now, structs.replace(old, history=()))) if old else ()
        return structs.replace(self, history=history)


class EntryDocument(Stored):
    community = ObjectIdField(required=True)
    board = ObjectIdField(required=True)
    entrant = StringField(required=True)
    entered_at = DateTimeField(required=True)
    terms = ObjectIdField()
    team = ObjectIdField()
    division = StringField()
    is_active = BooleanField()
    request = value_field(EntryRequest)
    history = value_field(tuple[tuple[datetime, Entry], ...])

    meta = {
        "collection": "entries",
        "indexes": [
            ("community", "board", "is_active", "entered_at", "entrant"),
            ("community", "team", "is_active"),
            {
                "fields": ["community", "board", "request"],
                "partialFilterExpression": HAS_REQUEST,
                "name": BY_REQUEST,
            },
            {
                "fields": ["board", "request.made_at"],
                "partialFilterExpression": {"request.made_at": {"$exists": True}},
                "name": BY_REQUEST_TIME,
            },
        ],
    }


class TermsText(Stored):
    """One wording of a board's terms, kept once for all who accepted it."""

    community: ObjectId = ObjectIdField(required=True)
    text: str = StringField(required=True)

    meta = {"collection": "entry_terms"}


def entry_id(board: ObjectId, entrant: str) -> ObjectId:
    return derived_id(board, "entry", entrant)


def load_entries(
    community: ObjectId, wanted: Iterable[tuple[ObjectId, str]]
) -> dict[tuple[ObjectId, str], Entry]:
    """By board and entrant, withdrawn ones included."""
    if not (ids := [entry_id(*each) for each in set(wanted)]):
        return {}
    query = {"community": community, "_id": {"$in": ids}}
    found = EntryDocument.collection().find(query, hint="_id_", batch_size=len(ids) + 1)
    return {(entry.board, entry.entrant): entry for entry in unpack(found.to_list(), list[Entry])}


def save_entries(entries: Sequence[Entry]) -> None:
    if entries:
        mark_edit()
        EntryDocument.collection().bulk_write([replacing(pack(entry)) for entry in entries])


def count_entries(community: ObjectId, **conditions: object) -> int:
    return EntryDocument.how_many(community=community, is_active=True, **conditions)


def largest_team(community: ObjectId, board: ObjectId) -> int:
    """Its size."""
    query = {"community": community, "board": board, "is_active": True, "team": {"$exists": True}}
    sizes = EntryDocument.collection().aggregate(
        [{"$match": query}, {"$sortByCount": "$team"}, {"$limit": 1}]
    )
    return max((each["count"] for each in sizes), default=0)


def list_entries(
    community: ObjectId, offset: int, limit: int, **conditions: object
) -> tuple[list[Entry], int]:
    """A page of those in force, earliest first, and how many there are."""
    query = {"community": community, "is_active": True, **conditions}
    order = [("entered_at", 1), ("entrant", 1)]
    page = EntryDocument.collection().find(query, sort=order, skip=offset, limit=limit)
    return unpack(page.to_list(), list[Entry]), EntryDocument.collection().count_documents(query)


def terms_id(board: ObjectId, text: str) -> ObjectId:
    return derived_id(board, "terms", text)


def keep_terms(community: ObjectId, board: ObjectId, text: str) -> None:
    TermsText.collection().update_one(
        {"_id": terms_id(board, text)}, {"$setOnInsert": {"community": community, "text": text}}, upsert=True
    )


def accepted_terms(entries: Iterable[Entry]) -> dict[ObjectId | None, str]:
    return {each.id: each.text for each in TermsText.each(id__in=list({e.terms for e in entries if e.terms}))}


def team_entries(community: ObjectId, board: ObjectId) -> Iterator[Entry]:
    """Those that have, had or have asked for a team."""
    ever = [{name: {"$exists": True}} for name in ("team", "history", "request")]
    return _each({"community": community, "board": board, "$or": ever})


def entries_naming(community: ObjectId, board: ObjectId, team: ObjectId) -> Iterator[Entry]:
    """Those that are in the team, and then those that have asked to be."""
    yield from _each({"community": community, "team": team, "is_active": True})
    yield from _each({"community": community, "board": board, "request.team": team} | HAS_REQUEST)


def _each(query: Raw) -> Iterator[Entry]:
    with EntryDocument.collection().find(query, batch_size=5_000) as cursor:
        for stored in cursor:
            yield unpack(stored, Entry)
