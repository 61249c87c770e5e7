"""A stored run, and what has become of it."""

from datetime import datetime
from enum import StrEnum

from bson import ObjectId
from mongoengine import BinaryField, BooleanField, DateTimeField, IntField, ObjectIdField, StringField
from msgspec import Struct

from app.communities.members import Member
from app.errors import NotFoundError
from app.rules.instants import to_millis
from app.rules.measures import Payload
from app.rules.numbers import Amount
from app.rules.scoring import Score
from app.runs.evidence import Evidence
from app.runs.series import Series
from app.storage.documents import Stored, object_id, value_field


class RunState(StrEnum):
    PENDING = "pending"
    """Stored, but on no board yet."""
    PROVISIONAL = "provisional"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


UNDECIDED = (RunState.PENDING, RunState.PROVISIONAL)
_WHILE_UNDECIDED = {"state": {"$in": [state.value for state in UNDECIDED]}}


class Status(StrEnum):
    """How a run stands on one board."""

    ACCEPTED = "accepted"
    PROVISIONAL = "provisional"
    LATE = "late"
    PENDING = "pending"


class Placement(Struct, frozen=True):
    """What a player is told about one board. Rank and best take in their own provisional runs."""

    status: Status
    rank: int | None = None
    best: Amount | None = None
    improved: bool | None = None


class Verdict(Struct, frozen=True):
    at: datetime
    by: str
    reason: str | None = None
    is_final: bool = True
    """A job's is not: nobody has replayed the run."""


class Run(Stored):
    """Its id derives from its ticket, which is what makes a ticket good for one run."""

    community: ObjectId = ObjectIdField(required=True)
    entrant: str = StringField(required=True)
    run_id: str = StringField(required=True)
    ended_at: datetime = DateTimeField(required=True)
    duration_ms: int = IntField(required=True)
    score: int = IntField(required=True)
    ticket: str = StringField(required=True)
    summary: str = StringField(required=True)
    signature: str = StringField(required=True)

    public_key: bytes = BinaryField(required=True)
    tie_time: datetime = DateTimeField(required=True)
    arrived_at: datetime = DateTimeField(required=True)
    is_late: bool = BooleanField(default=False)
    """For its week."""
    max_points_per_second: int = IntField(required=True)
    """The bound that was in force when it arrived."""
    state: RunState = value_field(RunState, default=RunState.PENDING)
    provisional_on: tuple[Series, ...] = value_field(tuple[Series, ...], default=())
    placements: tuple[Placement, ...] = value_field(tuple[Placement, ...], default=())
    """One for each series, as they were first given."""
    verdict: Verdict | None = value_field(Verdict)

    meta = {
        "collection": "runs",
        "indexes": [
            {"fields": ["community", "entrant", "run_id"], "unique": True},
            ("community", "entrant", "arrived_at"),
            {"fields": ["community", "entrant", "state"], "partialFilterExpression": _WHILE_UNDECIDED},
            {"fields": ["community", "state", "arrived_at"], "partialFilterExpression": _WHILE_UNDECIDED},
        ],
    }

    @property
    def evidence(self) -> Evidence:
        return Evidence(*(self[name] for name in Evidence.__struct_fields__))

    @property
    def result(self) -> Score:
        return result_of(self.score, self.tie_time)

    @property
    def payload(self) -> Payload:
        """By which its events are known."""
        return {"runId": self.run_id}

    @property
    def provisional_board_ids(self) -> list[str]:
        return [series.board_id(self.ended_at) for series in self.provisional_on]

    @property
    def recorded_on(self) -> set[Series]:
        """The boards for which the ledger should hold it."""
        if self.state is RunState.ACCEPTED:
            return set(Series)
        if self.state is RunState.PROVISIONAL:
            return set(Series).difference(self.provisional_on)
        return set()

    def placement(self, series: Series) -> Placement:
        if self.placements:
            return self.placements[list(Series).index(series)]
        return Placement(Status.LATE if self.is_late and series is Series.WEEKLY else Status.PENDING)


def result_of(score: int, tie_time: datetime) -> Score:
    """More of a second score is better, so the tie time counts against it."""
    return Score(Amount.of(score), Amount.of(-to_millis(tie_time)))


def find_run(community: ObjectId, reference: str) -> Run:
    identifier = object_id(reference)
    run = Run.first(community=community, id=identifier) if identifier else None
    if run is None:
        raise NotFoundError(f"No run has the _id {reference}.", "RUN_NOT_FOUND")
    return run


def find_members_run(member: Member, run_id: str) -> Run:
    run = Run.first(community=member.community, entrant=member.entrant, run_id=run_id)
    if run is None:
        raise NotFoundError(f"This member has sent no run with the id {run_id}.", "RUN_NOT_FOUND")
    return run
