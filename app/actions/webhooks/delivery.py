"""Sending what waits in the outbox, and heeding the receiver's answer."""

import time

from bson import ObjectId

from app.actions.webhooks.endpoints import update_webhook
from app.actions.webhooks.services import SERVICES
from app.communities.members import load_members
from app.journal.audit import Actor
from app.journal.outbox import Attempt, Webhook, WebhookDelivery, due_deliveries
from app.journal.sending import post_signed
from app.queries.viewers.announcements import announcement_of
from app.results.periods import Period
from app.rules.exact_json import from_json, to_json
from app.rules.instants import iso
from app.storage.clock import clock

# A slice ends at whichever comes first.
SLICE_DELIVERIES, SLICE_SECONDS = 25, 0.25


def deliver_some(webhook_id: ObjectId) -> bool:
    """Send some of what is due, oldest first, and return whether more may be."""
    webhook = Webhook.first(id=webhook_id)
    if webhook is None:
        WebhookDelivery.objects(webhook=webhook_id, due_at__exists=True).delete()
        return False
    if not webhook.is_ready:
        return False
    due = due_deliveries(webhook.id, clock.now(), SLICE_DELIVERIES)
    deadline = time.monotonic() + SLICE_SECONDS
    for delivery in due:
        body = _body_for(webhook, delivery)
        if body is None:
            WebhookDelivery.objects(community=delivery.community, id=delivery.id).delete()
            continue
        attempt = _send(webhook, delivery, body)
        # An answer from an address that has been replaced meanwhile says nothing about the new one.
        unmoved = Webhook.objects(id=webhook.id, url=webhook.url)
        if attempt.status in SERVICES[webhook.format].gone:
            if unmoved.count():
                update_webhook(Actor(webhook.community, "jobs", "system"), str(webhook.id), is_enabled=False)
            return False
        if attempt.pause:
            unmoved.update(pause=attempt.pause)
            return False
        if time.monotonic() > deadline:
            return True
    return len(due) == SLICE_DELIVERIES


def _send(webhook: Webhook, delivery: WebhookDelivery, body: str) -> Attempt:
    now, service = clock.now(), SERVICES[webhook.format]
    address = service.address(webhook.url)
    attempt = post_signed(address, webhook.secrets(now), str(delivery.id), body, now, service.reason_in)
    stored = {"community": delivery.community, "_id": delivery.id}
    # A failure must not put off a delivery that someone has queued again meanwhile.
    unless_requeued = {} if attempt.succeeded else {"queued_at": delivery.queued_at}
    delivery.note(attempt, is_last=attempt.status in service.malformed)
    WebhookDelivery.collection().replace_one(stored | unless_requeued, delivery.to_mongo())
    return attempt


def body_of(delivery: WebhookDelivery) -> str:
    data = from_json(delivery.data)
    if delivery.member:
        member = load_members(delivery.community, [delivery.member])[delivery.member]
        data["user"] = {
            "_id": member.id,
            "id": member.number,
            "username": member.username,
            "displayName": member.name,
            "externalId": member.external_id,
        }
    return to_json({"type": delivery.topic, "timestamp": iso(delivery.created_at), "data": data})


def _body_for(webhook: Webhook, delivery: WebhookDelivery) -> str | None:
    """None if there is nothing to announce. It is written as it is sent, so an erased name stays erased."""
    if (write := SERVICES[webhook.format].write) is None:
        return body_of(delivery)
    if delivery.topic not in webhook.format.topics:  # It was queued before the format changed.
        return None
    data = from_json(delivery.data)
    announcement = announcement_of(Period.one(id=data["periodId"]), data["revision"], webhook.boards)
    return to_json(write(announcement)) if announcement else None
