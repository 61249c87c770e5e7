"""Registering webhooks, and delivering what waits in the outbox."""

import secrets
from base64 import b64encode
from collections.abc import Iterable
from urllib.parse import urlsplit

from bson import ObjectId

from app.communities.community import Change, change
from app.communities.members import load_members
from app.errors import InvalidError, NotFoundError
from app.journal.audit import Actor, audit
from app.journal.outbox import Delivery, Topic, Webhook
from app.journal.sending import post_signed
from app.rules.exact_json import from_json, to_json
from app.rules.instants import iso
from app.storage.clock import clock
from app.storage.documents import object_id
from app.storage.transactions import transact

MOST_WEBHOOKS = 20
DELIVERIES_AT_ONCE = 100


def create_webhook(actor: Actor, url: str, topics: Iterable[Topic]) -> Webhook:
    wanted = tuple(dict.fromkeys(topics))
    if "@" in urlsplit(url).netloc:
        raise InvalidError("url cannot hold a user name or password; check the signature instead.")
    if not wanted:
        raise InvalidError("events must name at least one event.")

    def work(changing: Change) -> Webhook:
        if Webhook.how_many(community=actor.community) >= MOST_WEBHOOKS:
            raise InvalidError(f"A community holds at most {MOST_WEBHOOKS} webhooks.", "LIMIT_REACHED")
        secret = f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"
        webhook = Webhook(
            community=actor.community, url=url, topics=wanted, secret=secret, created_at=changing.now
        )
        # The rest of the address may itself be a secret.
        audit(actor, "webhooks.create", webhook.insert().id, host=urlsplit(url).hostname, events=wanted)
        return webhook

    return change(actor.community, work)


def find_webhook(community: ObjectId, reference: str) -> Webhook:
    identifier = object_id(reference)
    webhook = Webhook.first(community=community, id=identifier) if identifier else None
    if webhook is None:
        raise NotFoundError(f"No webhook has the id {reference}.", "WEBHOOK_NOT_FOUND")
    return webhook


def delete_webhook(actor: Actor, reference: str) -> Webhook:
    def work() -> Webhook:
        webhook = find_webhook(actor.community, reference)
        webhook.delete()
        audit(actor, "webhooks.delete", webhook.id)
        return webhook

    webhook = transact(work)
    Delivery.objects(community=actor.community, webhook=webhook.id).delete()
    return webhook


def resend(actor: Actor, webhook: Webhook, reference: str) -> Delivery:
    """It goes out under its first id, so that a receiver can tell it is a repeat."""

    def work() -> Delivery:
        identifier = object_id(reference)
        delivery = (
            Delivery.first(community=actor.community, webhook=webhook.id, id=identifier)
            if identifier
            else None
        )
        if delivery is None:
            raise NotFoundError(f"This webhook has no delivery {reference}.", "DELIVERY_NOT_FOUND")
        delivery.queue(clock.now())
        delivery.save()
        audit(actor, "webhooks.resend", delivery.id, webhook=webhook.id)
        return delivery

    return transact(work)


def deliver(webhook_id: ObjectId) -> None:
    """Send what is due, oldest first. A receiver that does not answer costs one try, not one for each."""
    webhook = Webhook.first(id=webhook_id)
    if webhook is None:
        Delivery.objects(webhook=webhook_id, due_at__exists=True).delete()
        return
    unanswered = None
    for delivery in Delivery.some(
        0, DELIVERIES_AT_ONCE, "due_at", webhook=webhook.id, due_at__lte=clock.now()
    ):
        attempt = unanswered or post_signed(
            webhook.url, webhook.secret, str(delivery.id), body_of(delivery), clock.now()
        )
        unanswered = attempt if attempt.status is None else None
        delivery.note(attempt)
        Delivery.collection().replace_one(
            {"community": delivery.community, "_id": delivery.id}, delivery.to_mongo()
        )


def body_of(delivery: Delivery) -> str:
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
