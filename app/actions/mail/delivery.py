"""Sending the mail that waits in the outbox. After a crash a message may go twice, but none is lost."""

import time
from collections.abc import Callable
from datetime import datetime, timedelta

from bson import ObjectId

from app.actions.mail.recipients import Recipient, recipient_of
from app.actions.payouts.deadlines import reckon_deadlines, update_deadlines
from app.communities.community import Community
from app.journal.mail import Mail, MailKind, due_mail
from app.journal.smtp import Connection, Letter, Outcome
from app.results.payouts import Payout
from app.results.periods import Period
from app.settings import settings
from app.storage.clock import clock
from app.storage.documents import derived_id, pack, replacing

# A slice ends at whichever comes first. Each opens a connection, so it is longer than a webhook's.
SLICE_MESSAGES, SLICE_SECONDS = 100, 2
REMIND_BEFORE = timedelta(days=2)

Writer = Callable[[Recipient], Letter | None]
"""It gives None for a message that is no longer true."""


def send_some(community_id: ObjectId, is_asked_for: bool, write: Writer) -> bool:
    """Send some of what is due, oldest first, and return whether more may be."""
    server, sender = settings().smtp_url, settings().mail_from
    assert server is not None
    assert sender is not None
    community, told = Community.one(id=community_id), []
    due = due_mail(community_id, is_asked_for, clock.now(), SLICE_MESSAGES)
    deadline, has_more = time.monotonic() + SLICE_SECONDS, len(due) == SLICE_MESSAGES
    with Connection(server, sender) as connection:
        for mail in due:
            outcome = _send(connection, recipient_of(mail, community), write)
            if mail.kind is MailKind.WON and (outcome is None or outcome.attempt.succeeded):
                told += _end_wait(mail, is_told=outcome is not None)
            _note(mail, outcome)
            if time.monotonic() > deadline and not connection.failure:
                has_more = True
                break
    update_deadlines(told)
    return has_more and not connection.failure


def _send(connection: Connection, recipient: Recipient | None, write: Writer) -> Outcome | None:
    """Links are made only once the server answers."""
    if recipient is None:
        return None
    if failure := connection.open():
        return failure
    letter, mail = write(recipient), recipient.mail
    name = str(derived_id(mail.id, mail.created_at))
    return connection.send(name, recipient.address, letter) if letter else None


def _note(mail: Mail, outcome: Outcome | None) -> None:
    stored = {"community": mail.community, "_id": mail.id, "queued_at": mail.queued_at}
    if outcome is None:
        Mail.collection().delete_one(stored)
        return
    if not mail.attempts:  # Its day of retries begins now, however long it has waited its turn.
        mail.queued_at = outcome.attempt.at
    mail.note(outcome.attempt, outcome.is_final)
    Mail.collection().replace_one(stored, mail.to_mongo())


def _end_wait(mail: Mail, is_told: bool) -> list[Payout]:
    """The claim's time runs from now. Returns the payout, if it has a deadline."""
    where = {"community": mail.community, "mail_queued_at": mail.created_at}
    if (payout := Payout.first(id=mail.about, **where)) is None:
        return []
    payout.mail_ended_at = payout.mail_ended_at or clock.now()
    told = {"told": pack(payout.entitlement.due)} if is_told else {}
    changes = {"mail_ended_at": payout.mail_ended_at, **told}
    Payout.collection().update_one({"_id": payout.id, **where}, {"$set": changes})
    if payout.claim_by and is_told:
        reckon_deadlines(Period.one(id=payout.period), [payout], clock.now())
    if payout.claim_by and is_told:
        _plan_reminder(payout, payout.claim_by)
    return [payout] if payout.claim_by else []


def _plan_reminder(payout: Payout, claim_by: datetime) -> None:
    """Two days before the deadline, or halfway to a nearer one. It replaces any earlier reminder."""
    now = clock.now()
    reminder = Mail(
        id=derived_id(payout.id, MailKind.REMINDER),
        kind=MailKind.REMINDER,
        member=payout.entrant,
        about=payout.id,
    )
    reminder.prepare(payout.community, now)
    reminder.due_at = claim_by - min(REMIND_BEFORE, (claim_by - now) / 2)
    Mail.collection().bulk_write([replacing(reminder.to_mongo())])
