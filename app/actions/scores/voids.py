"""Voiding an event that should never have counted."""

from app.errors import InvalidError
from app.journal.audit import Actor, audit
from app.ledger.events import Event
from app.ledger.reading import find_event
from app.ledger.writing import mark_void
from app.rules.metrics import is_community_metric
from app.standings.refresh import PendingRefresh, refresh, request_refresh
from app.storage.lanes import Transaction, in_lane


def void_event(actor: Actor, reference: str, reason: str) -> Event:
    """Take an event out of live standings at once, and out of an archive at its next correction.

    An event keeps its first void. Another reason for it goes into the audit log alone.
    """

    def work(txn: Transaction) -> tuple[Event, PendingRefresh | None]:
        event = find_event(actor.community, reference)
        if not is_community_metric(event.metric):
            raise InvalidError(
                "Only XP, Coins, Referrals and user-field events can be voided.", "NOT_VOIDABLE"
            )
        if not event.void or event.void.reason != reason:
            action = "events.void_again" if event.void else "events.void"
            audit(actor, action, event.id, user=event.entrant, metric=event.metric, reason=reason)
        if event.void:
            return event, None
        return mark_void(txn, event, actor.name, reason), request_refresh(txn, [event.entrant])

    event, note = in_lane(actor.community, work)
    refresh(note)
    return event
