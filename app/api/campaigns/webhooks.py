"""Webhooks and their deliveries."""

from datetime import timedelta
from typing import Any

from marshmallow import fields

from app.actions.webhooks.endpoints import (
    LONGEST_OVERLAP,
    USUAL_OVERLAP,
    create_webhook,
    delete_webhook,
    find_webhook,
    resend,
    rotate_secret,
    update_webhook,
)
from app.api.campaigns.access import actor, requires, viewer
from app.api.campaigns.envelope import PageQuery, Paging, Reply, Routes, warn
from app.communities.credentials import Permission
from app.http.fields import Choice, Flag, FreeForm, Instant, Items, Schema, Text, WebAddress, Whole
from app.journal.outbox import DeliveryState, MessageFormat, Topic, Webhook, WebhookDelivery

MINUTE = timedelta(minutes=1)
FORMAT_DOC = (
    "`discord` and `slack` announce the winners of a period as a chat message. At first it is `json`."
)
BOARDS_DOC = "By `_id` or slug. A chat channel hears of these, besides those that guests can see."
MOST_PICKED = 1_000

routes = Routes("Webhooks", __name__, url_prefix="/v1/webhooks")


class NewWebhookSchema(Schema):
    url = WebAddress(required=True)
    topics = Items(Choice(Topic), 20, 1, data_key="events", required=True)
    format = Choice(MessageFormat, doc=FORMAT_DOC)
    boards = Items(Text(1, 100), MOST_PICKED, data_key="leaderboards", doc=BOARDS_DOC)


class WebhookChangesSchema(Schema):
    url = WebAddress()
    topics = Items(Choice(Topic), 20, 1, data_key="events")
    format = Choice(MessageFormat, doc=FORMAT_DOC)
    boards = Items(Text(1, 100), MOST_PICKED, data_key="leaderboards", doc=BOARDS_DOC)
    is_enabled = Flag(data_key="isEnabled", doc="While it is false, deliveries wait.")


class RotationSchema(Schema):
    overlap_minutes = Whole(
        0,
        LONGEST_OVERLAP // MINUTE,
        data_key="overlapMinutes",
        load_default=USUAL_OVERLAP // MINUTE,
        doc="How long earlier secrets go on signing beside the new one.",
    )


class WebhookSchema(NewWebhookSchema):
    id = fields.String(data_key="_id", required=True)
    is_enabled = Flag(data_key="isEnabled", required=True, doc="A reply that it is gone makes it false.")
    paused_until = Instant(data_key="pausedUntil", required=True, allow_none=True)
    created_at = Instant(data_key="createdAt", required=True)


class CreatedWebhookSchema(WebhookSchema):
    secret = fields.String(required=True, metadata={"description": "The signing secret, given this once."})


class AttemptSchema(Schema):
    at = Instant(required=True)
    status = fields.Integer(data_key="statusCode", required=True, allow_none=True)
    error = fields.String(required=True, allow_none=True)
    reason = fields.String(
        required=True, allow_none=True, metadata={"description": "Why Discord or Slack refused it."}
    )


class DeliverySchema(Schema):
    id = fields.String(data_key="_id", required=True, metadata={"description": "Sent as `webhook-id`."})
    topic = Choice(Topic, data_key="type", required=True)
    data = FreeForm(required=True)
    member = fields.String(data_key="userId", required=True, allow_none=True)
    state = Choice(DeliveryState, required=True)
    attempts = fields.List(fields.Nested(AttemptSchema), required=True)
    due_at = Instant(data_key="nextAttemptAt", required=True, allow_none=True)
    created_at = Instant(data_key="createdAt", required=True)


class DeliveriesQuery(PageQuery):
    state = Choice(DeliveryState)


@routes.post("")
@requires(Permission.WEBHOOKS)
@routes.body(NewWebhookSchema)
@routes.replies(CreatedWebhookSchema, "Create webhook success.", 201)
def add_webhook(body: dict[str, Any]) -> Webhook:
    """Register a webhook"""
    return create_webhook(actor(), **body)


@routes.get("")
@requires(Permission.WEBHOOKS)
@routes.query(PageQuery)
@routes.replies(WebhookSchema, "Read webhooks success.", many=True)
def list_webhooks(paging: Paging) -> Reply:
    """List webhooks"""
    return paging.of(list(Webhook.each("id", community=viewer().community)))


@routes.get("/<id>")
@requires(Permission.WEBHOOKS)
@routes.replies(WebhookSchema, "Read webhook success.")
def get_webhook(id: str) -> Webhook:
    """Read a webhook"""
    return find_webhook(viewer().community, id)


@routes.patch("/<id>")
@requires(Permission.WEBHOOKS)
@routes.body(WebhookChangesSchema)
@routes.replies(WebhookSchema, "Update webhook success.")
def change_webhook(body: dict[str, Any], id: str) -> Webhook:
    """Change a webhook's address, events or format, or enable or disable it"""
    return update_webhook(actor(), id, **body)


@routes.post("/<id>/rotate-secret")
@requires(Permission.WEBHOOKS)
@routes.body(RotationSchema, required=False)
@routes.replies(CreatedWebhookSchema, "Rotate webhook secret success.")
def rotate_webhook_secret(body: dict[str, Any], id: str) -> Webhook:
    """Give a webhook a new signing secret"""
    return rotate_secret(actor(), id, body["overlap_minutes"] * MINUTE)


@routes.delete("/<id>")
@requires(Permission.WEBHOOKS)
@routes.replies(WebhookSchema, "Delete webhook success.")
def remove_webhook(id: str) -> Webhook:
    """Delete a webhook and its deliveries"""
    return delete_webhook(actor(), id)


@routes.get("/<id>/deliveries")
@requires(Permission.WEBHOOKS)
@routes.query(DeliveriesQuery)
@routes.replies(DeliverySchema, "Read deliveries success.", many=True)
def list_deliveries(id: str, paging: Paging, **conditions: object) -> Reply:
    """List a webhook's deliveries with their attempts, newest first"""
    conditions |= {"community": viewer().community, "webhook": find_webhook(viewer().community, id).id}
    return paging.reply(
        WebhookDelivery.some(paging.offset, paging.limit, "-id", **conditions),
        WebhookDelivery.how_many(**conditions),
    )


@routes.post("/<id>/deliveries/<deliveryId>/resend")
@requires(Permission.WEBHOOKS)
@routes.replies(DeliverySchema, "Resend delivery success.")
def resend_delivery(id: str, deliveryId: str) -> WebhookDelivery:
    """Send a delivery again, under the same id"""
    webhook = find_webhook(viewer().community, id)
    if not webhook.is_enabled:
        warn(["The webhook is disabled, so this waits until isEnabled is true again."])
    return resend(actor(), webhook, deliveryId)
