"""The only writer of events and wallets. Everything here runs in a lane."""

from collections import defaultdict
from collections.abc import Sequence

from bson import ObjectId
from msgspec import structs

from app.ledger.events import Cause, Event, EventDocument, Void
from app.ledger.wallets import move_wallets
from app.rules.metrics import ADJUSTMENTS
from app.rules.prizes import Reward
from app.rules.scoring import Action
from app.storage.documents import pack
from app.storage.lanes import Transaction


def append(txn: Transaction, events: Sequence[Event]) -> None:
    if not events:
        return
    EventDocument.collection().insert_many(pack(events))
    deltas: defaultdict[str, Reward] = defaultdict(Reward)
    for event in events:
        if event.cause:
            deltas[event.entrant] += event.delta
    move_wallets(txn.community, deltas)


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
        append(txn, [adjustment(txn, event.entrant, -event.delta, Cause.VOID, event.id, f"void/{event.id}")])
    return structs.replace(event, void=void)


def erase_texts(txn: Transaction, entrant: str, metrics: Sequence[str]) -> None:
    EventDocument.collection().update_many(
        {"community": txn.community, "metric": {"$in": metrics}, "entrant": entrant},
        {"$unset": {"payload": ""}},
    )
