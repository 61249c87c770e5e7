"""What is stored of an import, and of a mapping that has been saved for the next file."""

from datetime import datetime
from enum import StrEnum

from bson import ObjectId
from mongoengine import BooleanField, DateTimeField, IntField, ObjectIdField, StringField
from msgspec import Struct

from app.errors import NotFoundError
from app.importing.mapping import FileMapping, Kind
from app.importing.problems import Problem
from app.importing.report import Report
from app.journal.audit import Actor
from app.storage.clock import clock
from app.storage.documents import Stored, object_id, pack, value_field


class State(StrEnum):
    DRAFT = "draft"
    CHECKING = "checking"
    CHECKED = "checked"
    REFUSED = "refused"
    IMPORTING = "importing"
    IMPORTED = "imported"
    INTERRUPTED = "interrupted"
    VOIDING = "voiding"
    VOIDED = "voided"


UNWRITTEN = (State.DRAFT, State.CHECKED, State.REFUSED)
RUNNING = (State.CHECKING, State.IMPORTING, State.VOIDING)


class Stage(Struct, frozen=True):
    name: str
    done: int
    total: int | None


class Voiding(Struct, frozen=True):
    at: datetime
    by: str
    reason: str
    events: int = 0
    after: int = 0
    """The sequence number up to which it has come."""


class Import(Stored):
    community: ObjectId = ObjectIdField(required=True)
    name: str = StringField(required=True)
    """The file's."""
    actor_name: str = StringField(db_field="actor", required=True)
    role: str = StringField(required=True)
    may_move_wallets: bool = BooleanField(default=True)
    chunks: int = IntField(default=0)
    """Of the uploaded file. Without any, the command has the file and does the work."""
    mapping: FileMapping = value_field(FileMapping, required=True)
    revision: int = IntField(default=1)
    """Of the mapping."""
    state: State = value_field(State, required=True)
    created_at: datetime = DateTimeField(required=True)
    updated_at: datetime = DateTimeField(required=True)
    has_written: bool = BooleanField(default=False)
    stage: Stage | None = value_field(Stage)
    report: Report | None = value_field(Report)
    error: Problem | None = value_field(Problem)
    """Why the file as a whole cannot be read."""
    voiding: Voiding | None = value_field(Voiding)

    meta = {"collection": "imports", "indexes": [("community", "-id"), "state"]}

    @property
    def actor(self) -> Actor:
        return Actor(self.community, self.actor_name, self.role)

    @property
    def is_voidable(self) -> bool:
        return self.mapping.kind is Kind.EVENTS and self.state in (State.IMPORTED, State.INTERRUPTED)

    def advance(self, **changes: object) -> bool:
        """Store these, unless someone else has moved the import on since it was read."""
        changes["updated_at"] = clock.now()
        as_read = {"_id": self.id, "state": self.state, "revision": self.revision}
        stored = {self._fields[name].db_field: pack(value) for name, value in changes.items()}
        if not Import.collection().update_one(as_read, {"$set": stored}).matched_count:
            return False
        for name, value in changes.items():
            setattr(self, name, value)
        return True


class SavedMapping(Stored):
    community: ObjectId = ObjectIdField(required=True)
    name: str = StringField(required=True)
    mapping: FileMapping = value_field(FileMapping, required=True)
    updated_at: datetime = DateTimeField(required=True)

    meta = {"collection": "import_mappings", "indexes": [{"fields": ["community", "name"], "unique": True}]}


def find_import(community: ObjectId, reference: str) -> Import:
    found = Import.first(community=community, id=identifier) if (identifier := object_id(reference)) else None
    if found is None:
        raise NotFoundError(f"No import has the id {reference}.", "IMPORT_NOT_FOUND")
    return found


def list_imports(community: ObjectId, offset: int, limit: int) -> tuple[list[Import], int]:
    """A page, newest first, and how many there are."""
    return Import.some(offset, limit, "-id", community=community), Import.how_many(community=community)
