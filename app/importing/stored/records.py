"""What is stored of an import, and of a mapping that has been saved for the next file."""

from collections.abc import Callable
from datetime import datetime
from enum import StrEnum
from typing import Self

from bson import ObjectId
from mongoengine import BooleanField, DateTimeField, IntField, ObjectIdField, StringField
from msgspec import Struct

from app.errors import NotFoundError
from app.importing.mapping import FileMapping, Kind
from app.importing.problems import Problem
from app.importing.report import Report
from app.journal.audit import Actor
from app.results.accepted_imports import AcceptedImport, Work, outdated_by_import
from app.results.periods import Period
from app.storage.clock import clock
from app.storage.documents import Stored, object_id, pack, value_field
from app.storage.lanes import in_lane
from app.storage.transactions import is_transacting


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
WRITING = (State.IMPORTING, State.VOIDING)
RUNNING = (State.CHECKING, *WRITING)


class Stage(Struct, frozen=True):
    name: str
    done: int
    total: int | None


class Voiding(Struct, frozen=True):
    at: datetime
    by: str
    reason: str
    events: int = 0
    kept: int = 0
    """Events that go on counting, because another import holds them too."""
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
    saved: str | None = StringField()
    """The name of the saved mapping that it began with."""
    revision: int = IntField(default=1)
    """Of the mapping."""
    state: State = value_field(State, required=True)
    created_at: datetime = DateTimeField(required=True)
    updated_at: datetime = DateTimeField(required=True)
    has_written: bool = BooleanField(default=False)
    failures: int = IntField(default=0)
    """Attempts that ended in an unforeseen error, or whose process died while it read the file."""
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

    @property
    def outdated(self) -> list[Period]:
        """The closed periods that it has changed or, once it is voided, that this has."""
        return outdated_by_import(self.id)

    def insert(self) -> Self:
        if self.state not in WRITING:
            return super().insert()

        def store() -> bool:
            Stored.insert(self)
            self._tell_periods(self.state, None)
            return True

        self._in_lane(store)
        return self

    def advance(self, **changes: object) -> bool:
        """Store these, unless someone else has moved the import on since it was read."""
        changes["updated_at"] = clock.now()
        as_read = {"_id": self.id, "state": self.state, "revision": self.revision}
        stored = {self._fields[name].db_field: pack(value) for name, value in changes.items()}
        state, report = State(str(changes.get("state", self.state))), changes.get("report", self.report)
        is_news = "has_written" in changes or (
            state != self.state and not {state, self.state}.isdisjoint(WRITING)
        )

        def store() -> bool:
            is_stored = bool(Import.collection().update_one(as_read, {"$set": stored}).matched_count)
            if is_stored and is_news:
                self._tell_periods(state, report if isinstance(report, Report) else None, "state" in changes)
            return is_stored

        if not (self._in_lane(store) if is_news else store()):
            return False
        for name, value in changes.items():
            setattr(self, name, value)
        return True

    def _in_lane(self, store: Callable[[], bool]) -> bool:
        """A caller's own transaction must hold one."""
        return store() if is_transacting.get() else in_lane(self.community, lambda _: store())

    def _tell_periods(self, state: State, report: Report | None, is_new_state: bool = True) -> None:
        """With the change of state, so that no close misses an import or waits for one that is over."""
        accepted, now = AcceptedImport.objects(id=self.id), clock.now()
        metrics = tuple(report.metrics) if report and self.mapping.kind is Kind.EVENTS else None
        if state is State.REFUSED:
            accepted.delete()
        elif state not in WRITING:
            accepted.update(ended_at=now, is_cut_off=state is State.INTERRUPTED)
        elif is_new_state:
            accepted.delete()
            AcceptedImport(
                id=self.id,
                community=self.community,
                name=self.name,
                work=Work.VOID if state is State.VOIDING else Work(self.mapping.kind),
                accepted_at=now,
                metrics=metrics,
                leaderboard=self.mapping.leaderboard,
            ).insert()
        elif metrics is not None:
            accepted.update(metrics=metrics)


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
