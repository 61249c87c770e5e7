"""A board of any kind: its terms through time, and how far its periods have closed."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from enum import StrEnum
from functools import cached_property
from itertools import islice, takewhile
from typing import Self

from bson import ObjectId
from mongoengine import BooleanField, DateTimeField, IntField, ObjectIdField, StringField
from msgspec import Struct, structs
from pymongo import UpdateOne

from app.boards.campaign import Campaign
from app.boards.display import Display
from app.boards.draws import keep_draw_key
from app.boards.visibility import Visibility, following_measures
from app.communities.community import Change
from app.errors import Field, InvalidError
from app.rules.calendar import Span, installed_zone_release
from app.rules.claims import LONGEST_CLAIM_MINUTES
from app.rules.draws import numbered
from app.rules.exact_json import JsonText
from app.rules.holds import Hold
from app.rules.instants import EPOCH, FOREVER, MILLISECOND, to_millis
from app.rules.timeline import Era, Slot, Terms, Timeline
from app.storage.documents import Stored, derived_id, value_field
from app.storage.transactions import detached

RECOUNT_EVERY = timedelta(hours=1)
ZONE_RULES_WAIT = timedelta(days=1)
"""New zone rules move no reset that is nearer than this."""
BEFORE_ANY_PERIOD = EPOCH - timedelta(days=1)
MOST_OVERDUE = 2_000
"""Of the periods that have ended by the time that a campaign is saved. Each has to be closed."""
_PLAIN_DISPLAY = Display()
_PROGRESS = ("frozen_until", "archived_until", "close_at", "version")


class Kind(StrEnum):
    CAMPAIGN = "campaign"
    CONSOLE = "console"
    GAME = "game"
    RUN = "run"


class BoardState(StrEnum):
    NOT_STARTED = "not-started"
    BUILDING = "building"
    LIVE = "live"
    ENDED = "ended"


class Stop(Struct, frozen=True):
    """An end by hand. It is final, whatever the schedule says later."""

    at: datetime
    grace_minutes: int | None = None


class PastEra(Stored):
    community: ObjectId = ObjectIdField(required=True)
    board: ObjectId = ObjectIdField(required=True)
    number: int = IntField(required=True)
    era: Era = value_field(Era, required=True)

    meta = {
        "collection": "past_eras",
        "indexes": [{"fields": ["community", "board", "number"], "unique": True}],
    }


class Board(Stored):
    community: ObjectId = ObjectIdField(required=True)
    kind: Kind = value_field(Kind, required=True)
    owner: str = StringField(default="")
    slug: str = StringField(required=True)
    """Its key among the boards of the same kind and owner."""
    former_slugs: tuple[str, ...] | None = value_field(tuple[str, ...])
    """Links that were shared with these still open its public board."""
    name: str = StringField(required=True)
    campaign: Campaign | None = value_field(Campaign)
    details: JsonText = StringField(default="{}")
    """What another contract keeps about it, and the engine never reads."""
    position: int = IntField(default=0)

    era: Era = value_field(Era, required=True)
    past_era_count: int = IntField(default=0)
    zone_release: str | None = StringField()
    """The release of the time zone database that its coming periods follow, such as 2025b."""
    metrics: tuple[str, ...] = value_field(tuple[str, ...], required=True)
    """Every metric that it has ever been ranked by."""
    stop: Stop | None = value_field(Stop)
    grace_seconds: int = IntField(default=0)
    requires_approval: bool = BooleanField(default=False)
    awaits_verdicts: bool = BooleanField(default=False)
    """Whether a period stays unfrozen while something that arrived in time for it is undecided."""
    pauses: tuple[Span, ...] = value_field(tuple[Span, ...], default=())
    """A period that ends in one of these is archived with its payouts held."""
    restored_at: datetime | None = DateTimeField()
    """When it last came back from a backup. Any period that had begun by then may have been paid."""

    frozen_until: datetime = DateTimeField(default=BEFORE_ANY_PERIOD)
    archived_until: datetime = DateTimeField(default=BEFORE_ANY_PERIOD)
    close_at: datetime | None = DateTimeField()
    build_for: int | None = IntField()
    """The version that its standings have yet to be built for."""
    recount_at: datetime | None = DateTimeField()
    recounted_tick: int = IntField(default=0)
    drift: int = IntField(default=0)
    """How many rows recounts have ever had to repair."""
    noted_at: datetime | None = DateTimeField()
    cuts: tuple[tuple[str, str], ...] = value_field(tuple[tuple[str, str], ...], default=())
    """Pairs of a table and a set of cuts that writers must tally for it."""

    version: int = IntField(required=True)
    created_at: datetime = DateTimeField(required=True)
    updated_at: datetime = DateTimeField(required=True)
    is_deleted: bool = BooleanField(default=False)

    _unsaved_eras: tuple[PastEra, ...] = ()

    meta = {
        "collection": "boards",
        "indexes": [
            {
                "fields": ["community", "kind", "owner", "slug"],
                "unique": True,
                "partialFilterExpression": {"is_deleted": False},
            },
            ("community", "version"),
            ("community", "kind", "position"),
            ("community", "kind", "name"),
            {"fields": ["close_at"], "sparse": True},
            {"fields": ["build_for"], "sparse": True},
            {"fields": ["recount_at"], "sparse": True},
        ],
    }

    @classmethod
    def new(cls, change: Change, terms: Terms, **fields: object) -> Self:
        """Not yet stored; `publish` does that."""
        return cls(
            community=change.community,
            era=Era.first(terms.pinned(), change.now),
            zone_release=installed_zone_release(),
            metrics=terms.metrics,
            created_at=change.now,
            updated_at=change.now,
            recount_at=change.now + RECOUNT_EVERY,
            restored_at=change.restored_at,  # It may be one that the restore lost.
            **fields,
        )

    @property
    def terms(self) -> Terms:
        return self.era.terms

    @property
    def timeline(self) -> Timeline:
        return Timeline(self.era, lambda: self._past_eras, self.stop.at if self.stop else FOREVER)

    @property
    def fed_by(self) -> set[str]:
        """The metrics whose events concern it."""
        return {*self.metrics, *self.display.field_columns}

    @cached_property
    def has_divisions(self) -> bool:
        """In any of its periods."""
        return any(era.terms.divisions for era in (self.era, *self._past_eras))

    @property
    def has_draws(self) -> bool:
        """In any of its periods."""
        return any(era.terms.prizes.draws for era in (self.era, *self._past_eras))

    @cached_property
    def looks_back(self) -> set[str]:
        """The metrics whose events may concern a later period than their own."""
        eras = [self.era, *(self._past_eras if self.frozen_until < self.era.since else ())]
        return {metric for era in eras for metric in era.terms.scoring.looks_back}

    @cached_property
    def ever_looked_back(self) -> set[str]:
        """The same, in any of its periods."""
        return {metric for era in (self.era, *self._past_eras) for metric in era.terms.scoring.looks_back}

    def fields_read(self, metric: str, occurred_at: datetime) -> set[str]:
        """Of such an event, by a period that is frozen."""
        if occurred_at >= self.frozen_until:
            return set()
        slot = self.timeline.at(occurred_at)
        earlier = (
            each for era in (self.era, *self._past_eras) for each in era.terms.measures if each.looks_back
        )
        measures = (*(slot.era.terms.measures if slot else ()), *earlier)
        return {name for each in measures if each.metric == metric for name in each.fields}

    def visibility(self, terms: Terms | None = None) -> Visibility:
        """In standings under these terms, or else under the present ones."""
        return Visibility(self.display, terms or self.terms, self.terms)

    def state(self, now: datetime) -> BoardState:
        if self.build_for is not None and self.timeline.latest(now):
            return BoardState.BUILDING
        if self.timeline.at(now):
            return BoardState.LIVE
        return BoardState.ENDED if self.stop or self.timeline.has_ended(now) else BoardState.NOT_STARTED

    def open_instant(self, now: datetime) -> datetime:
        """`now`, unless the clock lags so far that it lies before the open period."""
        return max(now, self.created_at, self.frozen_until)

    def period_id(self, span: Span) -> ObjectId:
        return derived_id(self.id, to_millis(span.start))

    def deadline(self, span: Span) -> datetime:
        """When a period stops taking events that occurred inside it."""
        if self.stop and self.stop.at == span.end and self.stop.grace_minutes is not None:
            return span.end + timedelta(minutes=self.stop.grace_minutes)
        return span.end + timedelta(seconds=self.grace_seconds)

    def is_late(self, span: Span, arrived_at: datetime) -> bool:
        return span.end <= self.frozen_until or arrived_at >= self.deadline(span)

    def holds_of(self, slot: Slot) -> tuple[Hold, ...]:
        """Why the period's payouts will wait for a person."""
        was_unwatched = slot.span.end <= slot.era.made_at or any(
            slot.span.end in pause for pause in self.pauses
        )
        applies = {
            Hold.APPROVAL: self.requires_approval or was_unwatched,
            Hold.EDITED: slot.is_edited,
            Hold.RESTORED: self.restored_at is not None and slot.span.start <= self.restored_at,
        }
        return tuple(hold for hold, is_so in applies.items() if is_so)

    def holds_payouts(self, slot: Slot) -> bool:
        return bool(self.holds_of(slot))

    def unarchived(self) -> Iterator[Slot]:
        return self.timeline.onward(self.archived_until)

    def draft(self) -> Self:
        """A copy to try a change on."""
        return type(self)(**{name: self[name] for name in self._fields})

    @property
    def definition(self) -> Campaign:
        """Of a board that is known to be a campaign's."""
        assert self.campaign is not None
        return self.campaign

    @property
    def display(self) -> Display:
        """The other kinds of board have no settings for it, and so the defaults."""
        return self.campaign.display if self.campaign else _PLAIN_DISPLAY

    def define(self, campaign: Campaign, now: datetime, undoable: Span | None = None) -> None:
        """`undoable` is its last frozen period, if that may open again."""
        display = following_measures(campaign.display, self.terms.measures, campaign.measures or ())
        campaign = structs.replace(campaign, display=display)
        overdue = self._overdue(now) if self.campaign else 0
        if self.campaign and self.slug != campaign.slug:
            self.former_slugs = tuple(dict.fromkeys((*(self.former_slugs or ()), self.slug)))
        self.campaign, self.name, self.slug, self.updated_at = campaign, campaign.name, campaign.slug, now
        self.grace_seconds = int(campaign.grace.total_seconds())
        self.requires_approval = bool(campaign.requires_approval)
        self.set_paused(not campaign.is_enabled, now)
        terms = campaign.terms
        awards = numbered(terms.prizes.awards, self.terms.prizes.awards)
        self.adopt(structs.replace(terms, prizes=structs.replace(terms.prizes, awards=awards)), now, undoable)
        if overdue <= MOST_OVERDUE < self._overdue(now):
            raise InvalidError(
                "With that {field}, over {most} periods would have ended already. Start later.",
                "TOO_MANY_PERIODS",
                field=Field("start"),
                most=MOST_OVERDUE,
            )

    def adopt(self, terms: Terms, now: datetime, undoable: Span | None = None) -> None:
        """Let `terms` govern the open period and the later ones. Nothing is stored before `publish`."""
        terms, timeline = terms.pinned(self.terms), self.timeline
        if terms == self.terms:
            return
        left_behind, self.era = timeline.edited(terms, now, undoable.start if undoable else self.frozen_until)
        if undoable and self.era.since < undoable.end:
            previous = timeline.latest(undoable.start - MILLISECOND)
            self.frozen_until = previous.span.end if previous else BEFORE_ANY_PERIOD
            self.archived_until = min(self.archived_until, self.frozen_until)
        self.metrics = tuple(dict.fromkeys((*self.metrics, *terms.metrics)))
        if left_behind:
            past = PastEra(
                community=self.community, board=self.id, number=self.past_era_count, era=left_behind
            )
            self._unsaved_eras += (past,)
            self._past_eras = [*self._past_eras, left_behind]
            self.past_era_count += 1

    def follow_zone_rules(self, now: datetime) -> None:
        self.era = self.era.under_installed_zone_rules(now + ZONE_RULES_WAIT)
        self.zone_release = installed_zone_release()

    def set_paused(self, is_paused: bool, now: datetime) -> None:
        # The deadline of a claim does not run during a pause either.
        forgotten_until = min(self.frozen_until, now - timedelta(minutes=LONGEST_CLAIM_MINUTES))
        closed = tuple(pause for pause in self.pauses if forgotten_until < pause.end < FOREVER)
        since = next((pause.start for pause in self.pauses if pause.end == FOREVER), None)
        if is_paused:
            self.pauses = (*closed, Span(since or now, FOREVER))
        else:
            self.pauses = (*closed, Span(since, now)) if since else closed

    def end(self, now: datetime, grace_minutes: int = 0) -> None:
        self.stop, self.updated_at = Stop(now, grace_minutes), now

    def retire(self, now: datetime) -> None:
        """Delete it. The open period never closes; those that ended while it existed still do."""
        self.is_deleted, self.build_for, self.updated_at = True, None, now
        if not self.stop:
            slot = self.timeline.at(now)
            self.stop = Stop(slot.span.start if slot else now)
        first, last = next(self.timeline.onward(self.frozen_until), None), self.timeline.latest(now)
        if first and last and last.span.end <= self.created_at:
            self.stop = Stop(first.span.start)

    def next_close(self) -> datetime | None:
        slot = next(self.unarchived(), None)
        if slot is None or slot.span.end == FOREVER:
            return None
        return slot.span.end if slot.span.end <= self.frozen_until else self.deadline(slot.span)

    def publish(self, change: Change) -> Self:
        """Store it under the change's version, from which every process learns of it."""
        self.close_at = self.next_close()
        for past in self._unsaved_eras:
            past.insert()
        self.version, self._unsaved_eras = change.version, ()
        self.save()
        if self.terms.prizes.draws:
            keep_draw_key(self.community, self.id)
        return self

    def _overdue(self, now: datetime) -> int:
        """How many periods have ended and are yet to freeze, counted to just past the limit."""
        ended = takewhile(lambda slot: slot.span.end <= now, self.timeline.onward(self.frozen_until))
        return sum(1 for _ in islice(ended, MOST_OVERDUE + 1))

    @cached_property
    def _past_eras(self) -> list[Era]:
        if not self.past_era_count:
            return []
        # A cached board may be newer than the snapshot of the transaction that asks.
        with detached():
            past = PastEra.each(
                "number", community=self.community, board=self.id, number__lt=self.past_era_count
            )
            return [each.era for each in past]


def publish_progress(change: Change, boards: Iterable[Board]) -> None:
    """As `Board.publish`, but in one write, and only of how far their periods have closed."""

    def update(board: Board) -> UpdateOne:
        board.close_at, board.version = board.next_close(), change.version
        progress = {name: "$$REMOVE" if board[name] is None else board[name] for name in _PROGRESS}
        return UpdateOne({"_id": board.id}, [{"$set": progress}])

    Board.collection().bulk_write(list(map(update, boards)))
