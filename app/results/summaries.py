"""Stored summaries of large tables, and when each is next to be worked out.

A summary is written as parts under a new id, and published with one compare-and-set, as an archive is.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta
from enum import StrEnum

from bson import ObjectId
from mongoengine import BinaryField, DateTimeField, IntField, ObjectIdField, StringField
from msgspec import Struct

from app.rules.awards import needs_totals
from app.rules.timeline import Terms
from app.standings.tables import Table
from app.storage.connection import Raw
from app.storage.documents import Stored, derived_id, pack, value_field

SMALL = 1_000
"""So many rows are read within a request."""
LONGEST_PAUSE = timedelta(hours=1)


class Subject(StrEnum):
    WINNERS = "winners"
    TEAMS = "teams"
    STAKE_TOTALS = "stake-totals"
    PLACE_PRIZES = "place-prizes"
    DRAWS = "draws"
    TICKET_WORKBOOKS = "ticket-workbooks"

    def applies_to(self, terms: Terms) -> bool:
        match self:
            case Subject.WINNERS:
                return terms.has_prizes
            case Subject.TEAMS:
                return terms.teams is not None
            case Subject.STAKE_TOTALS:  # A league's groups are small, and each has its own.
                return not terms.is_league and any(map(needs_totals, terms.prizes.awards))
            case Subject.PLACE_PRIZES:
                return terms.prizes.needs_whole_table
            case Subject.DRAWS | Subject.TICKET_WORKBOOKS:
                return bool(terms.prizes.draws)


class Edition(Struct, frozen=True):
    id: ObjectId
    number: int
    made_at: datetime
    """It includes every write that was acknowledged by then."""
    terms: str
    """A digest. Under other terms it is of no use."""
    stamp: str
    """While the table's is the same, it is current."""
    renewable_at: datetime
    facts: bytes


class StoredSummary(Stored):
    community: ObjectId = ObjectIdField(required=True)
    board: ObjectId = ObjectIdField(required=True)
    table: str = StringField(required=True)
    revision: ObjectId | None = ObjectIdField()
    subject: Subject = value_field(Subject, required=True)
    edition: Edition | None = value_field(Edition)
    due_at: datetime | None = DateTimeField()
    """None once that of a revision is made, since it never changes."""

    meta = {"collection": "summaries", "indexes": [{"fields": ["due_at"], "sparse": True}]}


class SummaryPart(Stored):
    community = ObjectIdField(required=True)
    summary = ObjectIdField(required=True)
    edition = ObjectIdField(required=True)
    number = IntField(required=True)
    """The edition's."""
    name = StringField(required=True)
    index = IntField(required=True)
    data = BinaryField(required=True)

    meta = {"collection": "summary_parts", "indexes": [("community", "summary", "edition", "name", "index")]}


def is_plain(terms: Terms) -> bool:
    """Whether its winners are its leading rows."""
    return not (terms.teams or terms.divisions or terms.prizes.awards or terms.prizes.needs_whole_table)


def find_summary(table: Table, revision: ObjectId | None, subject: Subject) -> StoredSummary | None:
    return StoredSummary.first(community=table.community, id=derived_id(revision or table.id, subject))


def ask_for_summary(table: Table, revision: ObjectId | None, subject: Subject, at: datetime) -> None:
    """Have the job look at it by then."""
    about = {"board": table.board, "table": table.id, "revision": revision, "subject": pack(subject)}
    StoredSummary.collection().update_one(
        {"community": table.community, "_id": derived_id(revision or table.id, subject)},
        {"$min": {"due_at": at}, "$setOnInsert": about},
        upsert=True,
    )


def prepare_summaries(table: Table, revision: ObjectId | None, now: datetime) -> None:
    """Ask for those that readers will need, so that the first of them does not have to wait."""
    terms, seldom_needed = table.terms, {Subject.TICKET_WORKBOOKS}
    if not revision and is_plain(terms) and terms.prizes.last_place <= SMALL:
        seldom_needed.add(Subject.WINNERS)
    for subject in Subject:
        is_needed = subject.applies_to(terms) and subject not in seldom_needed
        if is_needed and not find_summary(table, revision, subject):
            ask_for_summary(table, revision, subject, now)


def drop_summaries(
    community: ObjectId, source: ObjectId | str, subjects: Iterable[Subject] = Subject
) -> None:
    """Those of a revision, or of a live table."""
    ids: Raw = {"$in": [derived_id(source, subject) for subject in subjects]}
    SummaryPart.collection().delete_many({"community": community, "summary": ids})
    StoredSummary.collection().delete_many({"community": community, "_id": ids})
