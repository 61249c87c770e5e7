"""Turning submissions into events within one lane transaction: each is recorded, a duplicate, or rejected."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from bson import ObjectId
from msgspec import structs

from app.actions.members.newcomers import Newcomers
from app.actions.periods.leagues import seat_newcomers
from app.actions.scores.submissions import (
    Naming,
    Outcome,
    Submission,
    check_metric,
    check_repeat,
    check_time,
    is_repeat,
)
from app.boards.catalog import Catalog, catalog
from app.communities.directory import unknown_member
from app.communities.fields import user_fields
from app.communities.members import Member
from app.errors import Field, InvalidError, LaurelError
from app.ledger.events import Cause, Event, Late
from app.ledger.reading import events_with_keys
from app.ledger.writing import append
from app.results.accepted_imports import AcceptedImport, Work, note_outdated
from app.results.outdating import outdate_periods
from app.results.periods import Period
from app.rules.calendar import Span
from app.rules.instants import EPOCH, as_stored
from app.rules.measures import Action
from app.rules.metrics import COINS, XP
from app.standings.refresh import request_refresh
from app.standings.routing import Router
from app.standings.updates import apply_events
from app.storage.lanes import Transaction


def ingest(
    txn: Transaction,
    submissions: Sequence[Submission],
    default_time: datetime | None = None,
    boards: Catalog | None = None,
) -> list[Outcome]:
    """Record what can be recorded, and bring the standings and wallets up to date with it.

    `boards` is the catalog, if the caller has read it in this turn already.
    """
    intake = _Intake(txn, boards or catalog(txn.community), submissions, default_time or txn.now)
    outcomes = [intake.judge(submission) for submission in submissions]
    fresh = [outcome for outcome in outcomes if outcome.event and not outcome.is_duplicate]
    events = [outcome.accepted() for outcome in fresh]
    intake.directory.save()
    replaced = append(txn, events)
    applied = apply_events(txn, intake.router, events, intake.members, replaced)
    for outcome, steps in zip(fresh, applied.steps, strict=True):
        outcome.steps, outcome.awaits_places = steps, applied.has_rounds
    seat_newcomers(txn, intake.router.catalog, [step for steps in applied.steps for step in steps])
    if applied.unsure:
        request_refresh(txn, applied.unsure)
    _outdate(txn, intake, fresh)
    return outcomes


def _outdate(txn: Transaction, intake: "_Intake", fresh: Sequence[Outcome]) -> None:
    events = [outcome.accepted() for outcome in fresh]
    revising = [each for each in events if each.replaces or any(mark.revises for mark in each.late)]
    if not revising:
        return
    outdated = outdate_periods(txn, [*intake.replaced, *revising])
    by_import: defaultdict[ObjectId | None, list[Period]] = defaultdict(list)
    for outcome, event in zip(fresh, events, strict=True):
        outcome.outdated = [
            period for id in (event.replaces, event.id) if id for period in outdated.get(id, ())
        ]
        by_import[event.import_id] += outcome.outdated
    for import_id in intake.accepted_at:
        note_outdated(import_id, by_import[import_id])


class _Intake:
    def __init__(
        self, txn: Transaction, boards: Catalog, submissions: Sequence[Submission], default_time: datetime
    ) -> None:
        self._txn, self._default_time = txn, default_time
        self.router = Router(boards, txn.now)
        self._fields = user_fields(txn.community, boards.version)
        named = {each.entrant for each in submissions if each.naming is not Naming.ENTRANT}
        creatable = {each.entrant for each in submissions if each.naming is Naming.MEMBER_OR_NEW}
        self.directory = Newcomers(txn.community, named, creatable)
        self._by_key = events_with_keys(txn.community, {(s.metric, s.key) for s in submissions if s.key})
        self.members: dict[str, Member] = {}
        self.replaced: list[Event] = []
        """As they were before."""
        imports = list({each.import_id for each in submissions if each.import_id and not each.restores})
        running = AcceptedImport.each(id__in=imports, ended_at=None, work__ne=Work.VOID) if imports else ()
        self.accepted_at = {each.id: each.accepted_at for each in running}
        self._open_until: dict[ObjectId, datetime] = {}

    def judge(self, submission: Submission) -> Outcome:
        try:
            return self._judge(submission)
        except LaurelError as error:
            return Outcome(error=error)

    def _judge(self, submission: Submission) -> Outcome:
        check_time(submission.occurred_at, self._txn.now)
        entrant: str | None = submission.entrant
        if submission.naming is not Naming.ENTRANT:
            check_metric(submission, self._fields)
            member = self.directory.get(submission.entrant)
            if member is None and submission.naming is Naming.MEMBER:
                raise unknown_member(submission.entrant)
            entrant = self.members.setdefault(member.entrant, member).entrant if member else None
        if submission.replace and not submission.key:
            raise InvalidError("{field} needs the id of the event that it replaces.", field=Field("replace"))
        first = self._by_key.get((submission.metric, submission.key or ""))
        if first and (not submission.replace or (not first.void and is_repeat(submission, entrant, first))):
            check_repeat(submission, entrant, first)
            return Outcome(first, is_duplicate=True)
        if entrant is None:
            member = self.directory.make(submission.entrant)
            entrant = self.members.setdefault(member.entrant, member).entrant
        event = self._replacement(submission, entrant, first) if first else self._event(submission, entrant)
        if submission.key:
            self._by_key[submission.metric, submission.key] = event
        return Outcome(event)

    def _replacement(self, submission: Submission, entrant: str, old: Event) -> Event:
        """Without a time of its own, it keeps that of the event it replaces."""
        new = self._event(
            structs.replace(submission, occurred_at=submission.occurred_at or old.occurred_at), entrant
        )
        self.replaced.append(old)
        first = submission.restores or old
        missed = {mark.period for mark in first.late if not mark.revises}
        in_time = {
            mark.period for mark in self.router.lateness(first.metric, first.occurred_at, new.arrived_at)
        } - missed
        return structs.replace(
            new,
            replaces=old.id,
            place=old.place or old.sequence,
            late=tuple(
                structs.replace(mark, revises=mark.revises or mark.period in in_time) for mark in new.late
            ),
        )

    def _was_open_until(self, mark: Late) -> datetime:
        """A close that gives up on an import makes none of its rows late: the next correction counts them."""
        if mark.period not in self._open_until:
            board, period = self.router.catalog.get(mark.board), Period.first(id=mark.period)
            self._open_until[mark.period] = (
                min(period.frozen_at, board.deadline(Span(period.start, period.end)))
                if board and period and period.frozen_at
                else EPOCH
            )
        return self._open_until[mark.period]

    def _event(self, submission: Submission, entrant: str) -> Event:
        txn, metric = self._txn, submission.metric
        accepted_at = self.accepted_at.get(submission.import_id) if submission.import_id else None
        default_time = accepted_at or self._default_time
        occurred_at = as_stored(submission.occurred_at) if submission.occurred_at else default_time
        arrived_at = submission.arrived_at or accepted_at or txn.now
        cause = None
        if metric in (XP, COINS):
            cause = Cause.SPENT if submission.action is Action.SUBTRACT else Cause.EARNED
        late = () if cause is Cause.SPENT else self.router.lateness(metric, occurred_at, arrived_at)
        if accepted_at and late:
            late = tuple(
                structs.replace(mark, revises=accepted_at < self._was_open_until(mark)) for mark in late
            )
        return Event(
            id=ObjectId(),
            community=txn.community,
            metric=metric,
            entrant=entrant,
            action=submission.action,
            value=submission.value,
            second=submission.second,
            payload=submission.payload,
            fields=submission.fields,
            occurred_at=occurred_at,
            arrived_at=arrived_at,
            sequence=txn.next_sequence(),
            key=submission.key,
            is_timed=submission.occurred_at is not None,
            breaks_ties=submission.breaks_ties,
            late=late,
            cause=cause,
            import_id=submission.import_id,
        )
