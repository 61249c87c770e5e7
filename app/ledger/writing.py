"""The only writer of events and wallets. Everything here runs in a lane."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from bson import ObjectId
from msgspec import structs

from app.ledger.events import BY_ENTRANT, Cause, Event, EventDocument, Void
from app.ledger.wallets import move_wallets
from app.rules.measures import Action
from app.rules.metrics import ADJUSTMENTS
from app.rules.rewards import Reward
from app.storage.batches import batches
from app.storage.documents import pack, replacing, unpack
from app.storage.lanes import Transaction


def append(txn: Transaction, events: Sequence[Event]) -> list[Event]:
    """Returns the events that these replace. The ledger keeps those, voided and without their key."""
    if not events:
        return []
    by_id = {event.id: event for event in events}
    successors = {event.replaces: event for event in events if event.replaces}
    stored = {"community": txn.community, "_id": {"$in": [id for id in successors if id not in by_id]}}
    earlier = unpack(EventDocument.collection().find(stored).to_list(), list[Event]) if successors else []
    replaced = [*earlier, *(event for event in events if event.id in successors)]
    for old in replaced:
        void = old.void or Void(
            txn.now, successors[old.id].sequence, "replacement", "It was sent again, revised.", True
        )
        by_id[old.id] = structs.replace(old, key=None, former_key=old.key, void=void)
    if earlier:
        EventDocument.collection().bulk_write([replacing(pack(by_id.pop(old.id))) for old in earlier])
    reversals = [_reversal(txn, old) for old in replaced if old.delta and not old.void]
    EventDocument.collection().insert_many(pack([*by_id.values(), *reversals]))
    deltas: defaultdict[str, Reward] = defaultdict(Reward)
    for event in (*events, *reversals):
        if event.cause:
            deltas[event.entrant] += event.delta
    move_wallets(txn.community, deltas)
    return replaced


def adjustment(
    txn: Transaction, entrant: str, delta: Reward, cause: Cause, source: ObjectId, key: str
) -> Event:
    """A wallet entry that scores on no board. The index on `key` refuses a second one."""
    return Event(
        id=ObjectId(),
        community=txn.community,
        metric=ADJUSTMENTS,
        entrant=entrant,
        action=Action.ADD,
        value=delta.coins,
        second=delta.xp,
        occurred_at=txn.now,
        arrived_at=txn.now,
        sequence=txn.next_sequence(),
        key=key,
        cause=cause,
        source=source,
    )


def mark_void(txn: Transaction, event: Event, by: str, reason: str) -> Event:
    """Take an event out of every score, and undo what it did to the wallet."""
    void = Void(txn.now, txn.next_sequence(), by, reason)
    EventDocument.collection().update_one(
        {"community": txn.community, "_id": event.id}, {"$set": {"void": pack(void)}}
    )
    if event.delta:
        append(txn, [_reversal(txn, event)])
    return structs.replace(event, void=void)


def void_and_release(txn: Transaction, events: Sequence[Event], by: str, reason: str) -> None:
    """Void events and free their keys, so that what was meant can be sent under the same ones."""
    voided = [
        structs.replace(
            each, key=None, former_key=each.key, void=Void(txn.now, txn.next_sequence(), by, reason)
        )
        for each in events
    ]
    if voided:
        EventDocument.collection().bulk_write([replacing(pack(each)) for each in voided])
    append(txn, [_reversal(txn, each) for each in events if each.delta])


def erase_texts(txn: Transaction, entrant: str, metrics: Sequence[str]) -> None:
    EventDocument.collection().update_many(
        {"community": txn.community, "metric": {"$in": metrics}, "entrant": entrant},
        {"$unset": {"payload": ""}},
    )


def erase_fields(
    txn: Transaction, entrant: str, metrics: Sequence[str], kept: Callable[[Event], Collection[str]]
) -> None:
    """All but those that are `kept` of an event."""
    query = {
        "community": txn.community,
        "metric": {"$in": metrics},
        "entrant": entrant,
        "fields": {"$exists": True},
    }
    events = (unpack(each, Event) for each in EventDocument.collection().find(query, hint=BY_ENTRANT))
    for some in batches(events, 1_000):
        erased = (structs.replace(each, fields=each.fields and each.fields.only(kept(each))) for each in some)
        EventDocument.collection().bulk_write([replacing(pack(each)) for each in erased])


def _reversal(txn: Transaction, event: Event) -> Event:
    return adjustment(txn, event.entrant, -event.delta, Cause.VOID, event.id, f"void/{event.id}")
