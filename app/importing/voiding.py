"""Voiding a whole import, so that the ledger counts as if the file had never come."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import chain

from bson import ObjectId
from msgspec import structs

from app.actions.payouts.payment import sync_payouts
from app.actions.scores.group_commit import how_many_fit
from app.actions.scores.ingest import ingest
from app.actions.scores.submissions import Naming, Submission, is_repeat
from app.actions.scores.voids import void_events
from app.boards.catalog import catalog
from app.errors import ConflictError
from app.importing.mapping import Kind
from app.importing.records import Import, Stage, State, Voiding
from app.journal.audit import Actor, audit
from app.ledger.events import Event, EventDocument
from app.ledger.reading import events_of_import, find_event
from app.results.accepted_imports import note_outdated
from app.results.outdating import outdate_periods, periods_counting
from app.results.periods import Period
from app.standings.fanout import rows_written
from app.standings.refresh import PendingRefresh, refresh, request_refresh
from app.storage.batches import batches
from app.storage.clock import clock
from app.storage.documents import unpack
from app.storage.lanes import Transaction, in_lane

EVENTS_AT_ONCE, EVENTS_READ_AT_ONCE = 500, 5_000
PERIODS_AT_ONCE = 50


def request_void(actor: Actor, record: Import, reason: str) -> None:
    """Asking again is harmless."""
    if record.voiding:
        return
    if record.mapping.kind is not Kind.EVENTS:
        raise ConflictError(
            f"Only events can be voided, and this file held {record.mapping.kind}.", "NOT_VOIDABLE"
        )

    def work(_: Transaction) -> None:
        current = Import.one(id=record.id)
        if not current.is_voidable:
            raise ConflictError(f"An import that is {current.state} cannot be voided.", "IMPORT_STATE")
        current.advance(state=State.VOIDING, voiding=Voiding(clock.now(), actor.name, reason))
        audit(actor, "imports.void", record.id, name=record.name, reason=reason)

    in_lane(record.community, work)
    record.reload()
    _outdate_ahead(record)


def _outdate_ahead(record: Import) -> None:
    """So that the reply can name the closed periods, and nobody approves one before the job comes to it."""
    one_each: dict[ObjectId, Event] = {}
    for events in _changed_by_voiding(record):
        counting = periods_counting(record.community, events, except_for=one_each)
        one_each |= {period.id: counted[0] for period, counted in counting if counted}

    def work(txn: Transaction, events: list[Event]) -> None:
        note_outdated(record.id, chain.from_iterable(outdate_periods(txn, events).values()))

    for events in batches(one_each.values(), PERIODS_AT_ONCE):
        in_lane(record.community, partial(work, events=events))
    for period_id in one_each:
        sync_payouts(period_id)


def _changed_by_voiding(record: Import) -> Iterator[list[Event]]:
    """Its events, and those that they replaced as they will come back."""
    after = 0
    while events := events_of_import(record.community, record.id, after, EVENTS_READ_AT_ONCE):
        after, earlier = (
            events[-1].sequence,
            [each.replaces for each in events if each.replaces and not each.void],
        )
        found = EventDocument.collection().find({"community": record.community, "_id": {"$in": earlier}})
        replaced = (
            each for each in unpack(found.to_list(), list[Event]) if each.void and each.void.is_replacement
        )
        yield [*events, *(structs.replace(each, void=None) for each in replaced)]


def void_some(record: Import) -> bool:
    """Void the next of its events. Returns whether more may remain."""

    def work(txn: Transaction) -> tuple[bool, PendingRefresh | None]:
        current = Import.one(id=record.id)
        voiding, report = current.voiding, current.report
        assert voiding is not None
        events = events_of_import(txn.community, current.id, voiding.after, EVENTS_AT_ONCE)
        if not events:
            current.advance(state=State.VOIDED, stage=None)
            return False, None
        events = events[: how_many_fit(_rows_written(txn, events)) or 1]
        live = [each for each in events if not each.void]
        note_outdated(current.id, _undo(txn, live, voiding))
        voiding = structs.replace(voiding, events=voiding.events + len(live), after=events[-1].sequence)
        total = report.recorded + report.replaced if report else None
        current.advance(voiding=voiding, stage=Stage("Voiding events", voiding.events, total))
        return True, request_refresh(txn, {each.entrant for each in live}) if live else None

    has_more, note = in_lane(record.community, work)
    refresh(note)
    record.reload()
    return has_more


def _rows_written(txn: Transaction, events: list[Event]) -> Iterator[int]:
    """Only bringing an earlier event back writes standings in this transaction."""
    boards = catalog(txn.community)
    return (
        2 * rows_written(boards, each.metric, each.occurred_at, txn.now) if each.replaces else 1
        for each in events
    )


def _undo(txn: Transaction, events: list[Event], voiding: Voiding) -> list[Period]:
    """Returns the closed periods that it changes."""
    is_voided = cache(lambda identifier: Import.one(id=identifier).voiding is not None)
    fresh, restored, taken = [], [], []
    for event in events:
        earlier = _predecessor(event, is_voided)
        if earlier is None:
            fresh.append(event)
        elif earlier.void and earlier.void.is_replacement:
            restored.append((event, _again(earlier, event.key)))
        else:  # Someone had voided it, and its key must go on saying so.
            taken.append(event)
    # The ledger would take these for duplicates.
    taken += [event for event, again in restored if is_repeat(again, again.entrant, event)]
    outdated = void_events(txn, fresh, voiding.by, voiding.reason, frees_keys=True)
    outdated += void_events(txn, taken, voiding.by, voiding.reason)
    for outcome in ingest(txn, [submission for _, submission in restored]):
        outcome.accepted()
        outdated += outcome.outdated
    return outdated


def _predecessor(event: Event, is_voided: Callable[[ObjectId], bool]) -> Event | None:
    """The last event with its key that came by no voided import."""
    while event.replaces:
        event = find_event(event.community, str(event.replaces))
        if not (event.import_id and is_voided(event.import_id)):
            return event
    return None


def _again(event: Event, key: str | None) -> Submission:
    content = event.entrant, event.metric, event.value, event.action, event.occurred_at, key
    return Submission(
        *content, naming=Naming.ENTRANT, replace=True, import_id=event.import_id, restores=event
    )
