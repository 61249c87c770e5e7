"""A score that one of the staff types in."""

from app.actions.scores.ingest import ingest
from app.actions.scores.submissions import Submission
from app.boards.catalog import catalog
from app.journal.audit import Actor, audit
from app.ledger.events import Event
from app.rules.instants import iso
from app.standings.places import place_small_tables
from app.storage.lanes import Transaction, in_lane


def record_by_hand(actor: Actor, submission: Submission, reason: str) -> Event:
    """Unlike an integration's, it goes into the audit log. A text does not, as it may be personal."""

    def work(txn: Transaction) -> Event:
        (outcome,) = ingest(txn, [submission], txn.now, catalog(actor.community))
        event = outcome.accepted()
        amount = {} if event.payload else {"action": event.action, "value": event.value}
        dated = {"occurredAt": iso(event.occurred_at)} if submission.occurred_at else {}
        audit(
            actor,
            "events.record",
            event.id,
            user=event.entrant,
            metric=event.metric,
            **amount,
            **dated,
            reason=reason,
        )
        return event

    event = in_lane(actor.community, work)
    place_small_tables(actor.community)
    return event
