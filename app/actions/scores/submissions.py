"""What a caller asks to have recorded, what becomes of it, and the checks in between."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import Any

from bson import ObjectId
from msgspec import Struct

from app.boards.board import Board
from app.communities.fields import UserField
from app.errors import ConflictError, Field, InvalidError, LaurelError
from app.ledger.events import Event
from app.ledger.reading import replaced_events
from app.results.periods import Period
from app.rules.event_fields import Fields
from app.rules.instants import as_stored
from app.rules.measures import Action, Payload
from app.rules.metrics import BUILT_IN, COINS, XP
from app.rules.numbers import ZERO, Amount
from app.standings.tables import FURTHEST_AHEAD
from app.standings.updates import Step


class Naming(Enum):
    """What a submission's `entrant` is."""

    MEMBER = auto()
    """Any reference to a member; the metric is one of the community's."""
    MEMBER_OR_NEW = auto()
    """The same, but an unknown reference makes a member."""
    ENTRANT = auto()
    """An entrant id as it stands; the caller vouches for it and for the metric."""


class Submission(Struct, frozen=True):
    entrant: str
    metric: str
    value: Amount = ZERO
    action: Action = Action.ADD
    occurred_at: datetime | None = None
    key: str | None = None
    second: Amount | None = None
    payload: Payload | None = None
    naming: Naming = Naming.MEMBER
    arrived_at: datetime | None = None
    """When evidence that is accepted only now first arrived; lateness then goes by that."""
    breaks_ties: bool = False
    replace: bool = False
    """Whether it takes the place of an earlier event with its key."""
    import_id: ObjectId | None = None
    """While that import runs, its rows arrive at the time when it was accepted."""
    restores: Event | None = None
    """The replaced event that it brings back, whose lateness it keeps."""
    fields: Fields | None = None


def submission_to(board: Board, entrant: str, now: datetime, **content: Any) -> Submission:
    """For a board that takes its own submissions, which occur as they arrive."""
    occurred_at = board.open_instant(now)
    return Submission(entrant, board.terms.metric, occurred_at=occurred_at, naming=Naming.ENTRANT, **content)


@dataclass
class Outcome:
    event: Event | None = None
    """For a duplicate, the event that was recorded first."""
    is_duplicate: bool = False
    error: LaurelError | None = None
    steps: list[Step] = field(default_factory=list)
    outdated: Sequence[Period] = ()
    """The closed periods whose result it changes."""
    awaits_places: bool = False
    """Whether its transaction wrote to a table with rounds."""

    def accepted(self) -> Event:
        if self.event is None:
            raise self.error or AssertionError("An outcome holds an event or an error.")
        return self.event

    @property
    def step(self) -> Step:
        """Of a board's own submission, which no other board ranks."""
        self.accepted()
        return self.steps[0]


def check_metric(submission: Submission, fields: Mapping[str, UserField]) -> None:
    metric = submission.metric
    if metric in (XP, COINS) and submission.action is Action.OVERWRITE:
        raise InvalidError(
            f"action cannot be overwrite for {metric}; add or subtract instead.", "INVALID_ACTION"
        )
    if metric in BUILT_IN:
        return
    if metric not in fields:
        detail = f"metric {metric} is not {', '.join(BUILT_IN)} or the key of a user field."
        raise InvalidError(detail, "UNKNOWN_METRIC")
    if not fields[metric].is_numerical and submission.payload is None:
        raise InvalidError(f"metric {metric} is a user field that is not numerical.", "UNKNOWN_METRIC")


def check_time(occurred_at: datetime | None, now: datetime) -> None:
    if occurred_at and occurred_at > now + FURTHEST_AHEAD:
        raise InvalidError(
            "{field} lies more than 5 minutes in the future.", "EVENT_IN_FUTURE", field=Field("occurred_at")
        )


def is_repeat(submission: Submission, entrant: str | None, first: Event) -> bool:
    """A time that was left to default is not part of an event's content."""
    sent = (entrant, submission.action, submission.value, submission.second, submission.payload)
    when = submission.occurred_at
    is_same_time = (
        not (when and (first.is_timed or submission.replace)) or as_stored(when) == first.occurred_at
    )
    held = (first.entrant, first.action, first.value, first.second, first.payload)
    return is_same_time and sent == held and submission.fields == first.fields


def check_repeat(submission: Submission, entrant: str | None, first: Event) -> None:
    """A late retry of an event that has been replaced since is a repeat too."""
    if is_repeat(submission, entrant, first):
        return
    earlier = replaced_events(first.community, first.metric, first.key or "") if first.replaces else []
    if not any(is_repeat(submission, entrant, each) for each in earlier):
        detail = f"The id {submission.key} was used for another {submission.metric} event; use a new one."
        raise ConflictError(detail, "EVENT_ID_CONFLICT")
