"""Voiding events that should never have counted."""

from collections.abc import Sequence
from typing import NamedTuple

from app.actions.payouts.payment import sync_payouts
from app.errors import InvalidError
from app.journal.audit import Actor, audit
from app.ledger.events import Event
from app.ledger.reading import find_event
from app.ledger.self_reports import reject_reports_of
from app.ledger.writing import mark_void, void_and_release
from app.results.outdating import outdate_periods
from app.results.periods import Period
from app.rules.metrics import is_community_metric
from app.standings.refresh import PendingRefresh, refresh, request_refresh
from app.storage.lanes import Transaction, in_lane


class Voided(NamedTuple):
    event: Event
    outdated: list[Period]


def void_events(
    txn: Transaction, events: Sequence[Event], by: str, reason: str, frees_keys: bool = False
) -> list[Period]:
    """Returns the closed periods that counted them. The caller has the entrants' rows refreshed."""
    reject_reports_of(events, by, txn.now)
    if frees_keys:
        void_and_release(txn, events, by, reason)
    else:
        for event in events:
            mark_void(txn, event, by, reason)
    return list({each.id: each for some in outdate_periods(txn, events).values() for each in some}.values())


def void_event(actor: Actor, reference: str, reason: str) -> Voided:
    """Take an event out of live standings at once, and out of an archive at its next correction.

    An event keeps its first void. Another reason for it goes into the audit log alone.
    """

    def work(txn: Transaction) -> tuple[Voided, PendingRefresh | None]:
        event = find_event(actor.community, reference)
        if not is_community_metric(event.metric):
            raise InvalidError(
                "Only XP, Coins, Referrals and user-field events can be voided.", "NOT_VOIDABLE"
            )
        if not event.void or event.void.reason != reason:
            action = "events.void_again" if event.void else "events.void"
            details = {
                "user": event.entrant,
                "metric": event.metric,
                "action": event.action,
                "value": event.value,
            }
            audit(actor, action, event.id, **details, reason=reason)
        if event.void:
            return Voided(event, []), None
        outdated = void_events(txn, [event], actor.name, reason)
        return Voided(find_event(actor.community, reference), outdated), request_refresh(txn, [event.entrant])

    voided, note = in_lane(actor.community, work)
    refresh(note)
    for period in voided.outdated:
        sync_payouts(period.id)
    return voided
