"""Voiding a whole import, so that the ledger counts as if the file had never come."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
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
from app.importing.scores.repeats import LANE, forget_repeats, hand_over, holders, load_events, note_repeats
from app.importing.stored.records import Import, Stage, State, Voiding
from app.journal.audit import Actor, audit
from app.ledger.events import Event
from app.ledger.reading import events_of_import
from app.results.accepted_imports import note_outdated
from app.results.outdating import outdate_periods, periods_counting
from app.results.periods import Period
from app.standings.fanout import rows_written
from app.standings.refresh import PendingRefresh, refresh, request_refresh
from app.storage.batches import batches
from app.storage.clock import clock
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
    """Its events that no other import holds, and those that they replaced as they will come back."""
    after = 0
    while events := events_of_import(record.community, record.id, after, EVENTS_READ_AT_ONCE):
        after, held = events[-1].sequence, holders(record.community, events)
        events = [each for each in events if not held[each.id]]
        earlier = _predecessors(record.community, [each for each in events if not each.void]).values()
        replaced = (each for each, _ in earlier if each.void and each.void.is_replacement)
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
        counting = [each for each in events if not each.void]
        live = hand_over(txn.community, counting)
        note_outdated(current.id, _undo(txn, live, voiding))
        voiding = structs.replace(
            voiding,
            events=voiding.events + len(live),
            kept=voiding.kept + len(counting) - len(live),
            after=events[-1].sequence,
        )
        total = max(report.recorded + report.replaced, voiding.events) if report else None
        current.advance(voiding=voiding, stage=Stage("Voiding events", voiding.events, total))
        return True, request_refresh(txn, {each.entrant for each in live}) if live else None

    has_more, note = in_lane(record.community, work, LANE)
    refresh(note)
    if not has_more:
        forget_repeats(record.community, record.id)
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
    predecessors = _predecessors(txn.community, events)
    fresh, restored, taken = [], [], []
    for event in events:
        earlier, imports = predecessors.get(event.id, (None, []))
        if earlier is None:
            fresh.append(event)
        elif earlier.void and earlier.void.is_replacement:
            restored.append((event, _again(earlier, event.key, imports[0])))
        else:  # Someone had voided it, and its key must go on saying so.
            taken.append(event)
    # The ledger would take these for duplicates.
    taken += [event for event, again in restored if is_repeat(again, again.entrant, event)]
    outdated = void_events(txn, fresh, voiding.by, voiding.reason, frees_keys=True)
    outdated += void_events(txn, taken, voiding.by, voiding.reason)
    repeats = defaultdict(list)
    for (event, _), outcome in zip(restored, ingest(txn, [again for _, again in restored]), strict=True):
        back = outcome.accepted()
        outdated += outcome.outdated
        for other in filter(None, predecessors[event.id][1][1:]):
            repeats[other].append(back.id)
    for other, ids in repeats.items():
        note_repeats(txn.community, other, ids)
    return outdated


def _predecessors(
    community: ObjectId, events: list[Event]
) -> dict[ObjectId, tuple[Event, list[ObjectId | None]]]:
    """For each that has one, the last event with its key that is still held, and by which imports."""
    found: dict[ObjectId, tuple[Event, list[ObjectId | None]]] = {}
    steps = {each.id: each.replaces for each in events if each.replaces}
    while steps:
        earlier = load_events(community, list(steps.values()))
        held = holders(community, earlier.values())
        found |= {id: (earlier[step], held[step]) for id, step in steps.items() if held[step]}
        steps = {
            id: further
            for id, step in steps.items()
            if not held[step] and (further := earlier[step].replaces)
        }
    return found


def _again(event: Event, key: str | None, import_id: ObjectId | None) -> Submission:
    content = event.entrant, event.metric, event.value, event.action, event.occurred_at, key
    return Submission(
        *content,
        naming=Naming.ENTRANT,
        replace=True,
        import_id=import_id,
        restores=event,
        fields=event.fields,
    )
