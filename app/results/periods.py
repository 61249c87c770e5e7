"""A period. It is stored from the moment that it freezes; until then it follows from the board's timeline."""

from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from itertools import takewhile
from typing import Self

from bson import ObjectId
from mongoengine import BooleanField, DateTimeField, IntField, ObjectIdField, StringField

from app.boards.board import Board
from app.errors import ConflictError, NotFoundError
from app.rules.calendar import Span
from app.rules.claims import ClaimTerms, Unclaimed
from app.rules.holds import Hold, ordered
from app.rules.instants import to_millis
from app.rules.limits import Budget, Limits
from app.rules.rewards import Reward
from app.rules.timeline import Slot
from app.standings.buckets import read_size
from app.standings.tables import Table, period_table
from app.storage.documents import Stored, object_id, value_field


class PeriodState(StrEnum):
    OPEN = "open"
    CLOSING = "closing"
    ARCHIVED = "archived"


class Period(Stored):
    community: ObjectId = ObjectIdField(required=True)
    board: ObjectId = ObjectIdField(required=True)
    label: str = StringField(required=True)
    start: datetime = DateTimeField(required=True)
    end: datetime = DateTimeField(required=True)
    state: PeriodState = value_field(PeriodState, required=True)
    frozen_at: datetime | None = DateTimeField()
    horizon: int | None = IntField()
    """What the barrier after its freeze returned. From then on no event can enter it unnoticed."""
    entrants: int = IntField(default=0)
    revision: int | None = IntField()
    requires_approval: bool = BooleanField(default=False)
    is_approved: bool = BooleanField(default=False)
    holds: tuple[Hold, ...] = value_field(tuple[Hold, ...], default=())
    """These hold all that it has yet to give, until someone approves the whole period."""
    outdated_by: int | None = IntField()
    """The sequence number of the last void or replacement, while its latest revision does not have that."""
    last_change: int | None = IntField()
    """That of the last in its span at all, even of an event that it does not count."""
    claim_terms: ClaimTerms = value_field(ClaimTerms, default=ClaimTerms())
    budget: Budget | None = value_field(Budget)
    promised: Reward | None = value_field(Reward)
    """Once prizes have passed down: all of the latest revision's prizes that a person answers for."""
    committed: Reward = value_field(Reward, default=Reward())
    """The sum of its payouts' commitments, if it `has_limits`."""
    payouts_stale_since: datetime | None = DateTimeField()
    """Set until its payouts have followed its latest revision. None is paid meanwhile."""
    payouts_cursor: int = IntField(default=0)
    """The position in that revision up to which they have."""
    lock: int = IntField(default=0)
    """Whatever changes its payouts increments this, and so conflicts with a correction."""

    meta = {
        "collection": "periods",
        "indexes": [
            {"fields": ["community", "board", "start"], "unique": True},
            {"fields": ["community", "board", "label"], "unique": True},
            {"fields": ["community", "board", "state"], "partialFilterExpression": {"state": "closing"}},
            {"fields": ["payouts_stale_since"], "sparse": True},
            {"fields": ["outdated_by"], "sparse": True},
        ],
    }

    @classmethod
    def one(cls, **conditions: object) -> Self:
        """One that was stored a moment ago may be gone, if an edit has undone its end."""
        if found := cls.first(**conditions):
            return found
        raise ConflictError("An edit has just opened this period again.", "PERIOD_NOT_ARCHIVED")

    @classmethod
    def unfrozen(cls, board: Board, slot: Slot, now: datetime) -> Self:
        span = slot.span
        return cls(
            id=board.period_id(span),
            community=board.community,
            board=board.id,
            label=span.label,
            start=span.start,
            end=span.end,
            state=PeriodState.OPEN if now < span.end else PeriodState.CLOSING,
            claim_terms=ClaimTerms(
                campaign.claim_minutes, campaign.unclaimed or Unclaimed.LAPSE, campaign.unique_fields or ()
            )
            if (campaign := board.campaign)
            else ClaimTerms(),
            budget=campaign.budget if campaign else None,
        )

    @classmethod
    def frozen(cls, board: Board, slot: Slot, now: datetime) -> Self:
        period, holds = cls.unfrozen(board, slot, now), board.holds_of(slot)
        period.state, period.frozen_at = PeriodState.CLOSING, now
        period.lock = to_millis(now)  # A period that is closed anew must not repeat a version.
        period.requires_approval, period.is_approved = board.requires_approval, not holds
        period.holds = tuple(each for each in holds if each is not Hold.APPROVAL)
        return period

    @property
    def has_limits(self) -> bool:
        return self.budget is not None or self.claim_terms.unclaimed is Unclaimed.PASS_DOWN

    @property
    def limits(self) -> Limits:
        return Limits(self.budget, self.promised)

    def hold(self, reason: Hold, now: datetime) -> None:
        """Once this is saved it gives out nothing more, and its unpaid payouts come to show the reason."""
        self.holds = ordered(*self.holds, reason)
        if self.revision:
            self.payouts_stale_since, self.payouts_cursor = self.payouts_stale_since or now, 0

    def outdate(self, sequence: int, now: datetime) -> None:
        """For a void or a replacement of an event that counts in it."""
        self.outdated_by = max(self.outdated_by or 0, sequence)
        if Hold.STALE not in self.holds:
            self.hold(Hold.STALE, now)

    def table(self, board: Board) -> Table:
        slot = board.timeline.at(self.start)
        if slot is None:
            raise _unknown(self.label)
        # Up to format 2, new zone rules could move the timeline from under a stored period.
        span = Span(self.start, self.end, self.label) if self.frozen_at else slot.span
        return period_table(board, Slot(span, slot.era))

    def require_archived(self) -> int:
        """Returns the number of its latest revision."""
        if self.revision is None:
            detail = f"The period {self.label} is {self.state}; this needs it to be archived."
            raise ConflictError(detail, "PERIOD_NOT_ARCHIVED")
        return self.revision


def period_at(board: Board, slot: Slot, now: datetime) -> Period:
    is_stored = slot.span.end <= board.frozen_until
    return Period.one(id=board.period_id(slot.span)) if is_stored else Period.unfrozen(board, slot, now)


def find_period(board: Board, reference: str, now: datetime) -> Period:
    """By id or label."""
    identifier = object_id(reference)
    wanted = {"id": identifier} if identifier else {"label": reference}
    if stored := Period.first(community=board.community, board=board.id, **wanted):
        return stored
    for slot in _unfrozen(board, now):
        if slot.span.label == reference or board.period_id(slot.span) == identifier:
            return Period.unfrozen(board, slot, now)
    raise _unknown(reference)


def list_periods(board: Board, offset: int, limit: int, now: datetime) -> tuple[list[Period], int]:
    """A page of periods, newest first, and how many there are."""
    unfrozen = list(_unfrozen(board, now))[::-1]
    page = [Period.unfrozen(board, slot, now) for slot in unfrozen[offset : offset + limit]]
    stored = {"community": board.community, "board": board.id, "end__lte": board.frozen_until}
    if len(page) < limit:
        page += Period.some(max(0, offset - len(unfrozen)), limit - len(page), "-start", **stored)
    return [counted(board, period) for period in page], len(unfrozen) + Period.how_many(**stored)


def counted(board: Board, period: Period) -> Period:
    period.entrants = count_entrants(period)
    return period


def count_entrants(period: Period) -> int:
    """The number is stored only once it is archived."""
    return read_size(period.community, str(period.id)) if period.revision is None else period.entrants


def _unfrozen(board: Board, now: datetime) -> Iterator[Slot]:
    return takewhile(lambda slot: slot.span.start <= now, board.timeline.onward(board.frozen_until))


def _unknown(reference: str) -> NotFoundError:
    return NotFoundError(f"This leaderboard has no period {reference}.", "PERIOD_NOT_FOUND")
