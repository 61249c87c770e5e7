"""Registering and changing webhooks."""

import secrets
from base64 import b64encode
from collections.abc import Iterable, Sequence
from datetime import timedelta
from urllib.parse import urlsplit

from bson import ObjectId

from app.communities.community import Change, change
from app.errors import Field, InvalidError, NotFoundError
from app.journal.audit import Actor, audit, diff
from app.journal.outbox import DeliveryState, MessageFormat, OldSecret, Topic, Webhook, WebhookDelivery
from app.queries.viewers.announcements import announceable
from app.storage.clock import clock
from app.storage.documents import object_id
from app.storage.transactions import transact

MOST_WEBHOOKS = 20
MOST_OLD_SECRETS = 5
USUAL_OVERLAP, LONGEST_OVERLAP = timedelta(days=1), timedelta(days=7)


def create_webhook(
    actor: Actor,
    url: str,
    topics: Iterable[Topic],
    format: MessageFormat = MessageFormat.JSON,
    boards: Sequence[str] = (),
) -> Webhook:
    _check_address(url)
    wanted = _distinct_topics(topics)
    _check_topics(wanted, format)
    picked = _picked(actor.community, boards, format)

    def work(changing: Change) -> Webhook:
        if Webhook.how_many(community=actor.community) >= MOST_WEBHOOKS:
            raise InvalidError(f"A community holds at most {MOST_WEBHOOKS} webhooks.", "LIMIT_REACHED")
        webhook = Webhook(
            community=actor.community,
            url=url,
            topics=wanted,
            format=format,
            boards=picked,
            secret=_new_secret(),
            created_at=changing.now,
        )
        audit(actor, "webhooks.create", webhook.insert().id, **_logged(webhook))
        return webhook

    return change(actor.community, work)


def find_webhook(community: ObjectId, reference: str) -> Webhook:
    identifier = object_id(reference)
    webhook = Webhook.first(community=community, id=identifier) if identifier else None
    if webhook is None:
        raise NotFoundError(f"No webhook has the id {reference}.", "WEBHOOK_NOT_FOUND")
    return webhook


def update_webhook(
    actor: Actor,
    reference: str,
    url: str | None = None,
    topics: Iterable[Topic] | None = None,
    is_enabled: bool | None = None,
    format: MessageFormat | None = None,
    boards: Sequence[str] | None = None,
) -> Webhook:
    """With a new address or format, or once it is enabled, what waits is sent at once and has a new day."""
    if url is not None:
        _check_address(url)
    wanted = None if topics is None else _distinct_topics(topics)

    def work() -> tuple[Webhook, bool]:
        webhook = find_webhook(actor.community, reference)
        before, logged = (webhook.url, webhook.is_enabled, webhook.format), _logged(webhook)
        webhook.format = format or webhook.format
        webhook.url, webhook.topics = url or webhook.url, wanted or webhook.topics
        webhook.is_enabled = webhook.is_enabled if is_enabled is None else is_enabled
        _check_topics(webhook.topics, webhook.format)
        if boards is not None or webhook.format is MessageFormat.JSON:
            webhook.boards = _picked(actor.community, boards or (), webhook.format, webhook.boards)
        if starts_afresh := (webhook.url, webhook.is_enabled, webhook.format) != before:
            webhook.pause = None
        webhook.save()
        audit(
            actor, "webhooks.update", webhook.id, **_logged(webhook), changes=diff(logged, _logged(webhook))
        )
        return webhook, starts_afresh

    webhook, starts_afresh = transact(work)
    if starts_afresh:
        _reschedule(webhook)
    return webhook


def rotate_secret(actor: Actor, reference: str, overlap: timedelta = USUAL_OVERLAP) -> Webhook:
    """Earlier secrets sign beside the new one for at most `overlap`, so a repeated request strands nobody."""

    def work() -> Webhook:
        webhook, now = find_webhook(actor.community, reference), clock.now()
        end = now + overlap
        earlier = (OldSecret(webhook.secret, end), *webhook.old_secrets)
        shortened = (OldSecret(old.secret, min(old.expires_at, end)) for old in earlier)
        webhook.old_secrets = tuple(old for old in shortened if old.expires_at > now)
        if len(webhook.old_secrets) > MOST_OLD_SECRETS:
            raise InvalidError(
                f"{MOST_OLD_SECRETS} earlier secrets still sign. Wait for one to expire, or use no overlap.",
                "LIMIT_REACHED",
            )
        webhook.secret = _new_secret()
        webhook.save()
        audit(actor, "webhooks.rotate", webhook.id, overlapMinutes=overlap // timedelta(minutes=1))
        return webhook

    return transact(work)


def delete_webhook(actor: Actor, reference: str) -> Webhook:
    def work() -> Webhook:
        webhook = find_webhook(actor.community, reference)
        webhook.delete()
        audit(actor, "webhooks.delete", webhook.id)
        return webhook

    webhook = transact(work)
    WebhookDelivery.objects(community=actor.community, webhook=webhook.id).delete()
    return webhook


def resend(actor: Actor, webhook: Webhook, reference: str) -> WebhookDelivery:
    """It goes out under its first id, so that a receiver can tell it is a repeat."""

    def work() -> WebhookDelivery:
        identifier = object_id(reference)
        delivery = (
            WebhookDelivery.first(community=actor.community, webhook=webhook.id, id=identifier)
            if identifier
            else None
        )
        if delivery is None:
            raise NotFoundError(f"This webhook has no delivery {reference}.", "DELIVERY_NOT_FOUND")
        delivery.queue(clock.now())
        delivery.expires_at = webhook.expiry_of_waiting(clock.now())
        delivery.save()
        audit(actor, "webhooks.resend", delivery.id, webhook=webhook.id)
        return delivery

    return transact(work)


def _check_address(url: str) -> None:
    if "@" in urlsplit(url).netloc:
        raise InvalidError(
            "{field} cannot hold a user name or password; check the signature instead.", field=Field("url")
        )


def _distinct_topics(topics: Iterable[Topic]) -> tuple[Topic, ...]:
    if not (distinct := tuple(dict.fromkeys(topics))):
        raise InvalidError("{field} must name at least one event.", field=Field("topics"))
    return distinct


def _check_topics(topics: Iterable[Topic], format: MessageFormat) -> None:
    if others := [topic for topic in topics if topic not in format.topics]:
        raise InvalidError(
            "{field} cannot hold {others}: the format {format} only announces {allowed}.",
            field=Field("topics"),
            others=", ".join(others),
            format=format,
            allowed=" and ".join(format.topics),
        )


def _picked(
    community: ObjectId, references: Sequence[str], format: MessageFormat, held: Iterable[ObjectId] = ()
) -> tuple[ObjectId, ...]:
    """By id or slug. One that is `held` may have been deleted since."""
    if not references:
        return ()
    if format is MessageFormat.JSON:
        sentence = "{field} is only for a chat message: the format json is told of every leaderboard."
        raise InvalidError(sentence, field=Field("leaderboards"))
    boards = announceable(community)
    known = {board.slug: board.id for board in reversed(boards)}
    known |= {str(each): each for each in (*held, *(board.id for board in boards))}
    for index, reference in enumerate(references):
        if reference not in known:
            sentence = "{field} names {name}, which is no campaign or weekly run board of this community."
            raise InvalidError(sentence, field=Field("leaderboards", index), name=reference)
    return tuple(dict.fromkeys(known[each] for each in references))


def _logged(webhook: Webhook) -> dict[str, object]:
    """The rest of the address may itself be a secret."""
    host = urlsplit(webhook.url).hostname
    logged = {"host": host, "events": webhook.topics, "format": webhook.format, "enabled": webhook.is_enabled}
    return logged | ({"leaderboards": list(map(str, webhook.boards))} if webhook.boards else {})


def _new_secret() -> str:
    return f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"


def _reschedule(webhook: Webhook) -> None:
    """There may be too many for one transaction. If this is cut off, they keep their earlier times."""
    waiting = WebhookDelivery.objects(
        community=webhook.community, webhook=webhook.id, state=DeliveryState.PENDING
    )
    now = clock.now()
    if webhook.is_enabled:
        waiting.update(queued_at=now, min__due_at=now, unset__expires_at=True)
    else:
        waiting.update(expires_at=webhook.expiry_of_waiting(now))
