"""Webhooks and their deliveries."""

from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from flask import Blueprint, Response, request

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
from app.boards.board import Board
from app.communities.members import load_members
from app.http.fields import Choice, QueryWhole, Text, WebAddress
from app.http.parsing import load_field
from app.journal.outbox import DeliveryState, MessageFormat, Topic, Webhook, WebhookDelivery
from app.queries.oversight.attention import webhook_backlogs
from app.queries.viewers.announcements import announceable
from app.rules.exact_json import from_json, to_json
from app.web.staff.forms import Form, showing
from app.web.staff.pages import done, link, render
from app.web.staff.parameters import Paging, asked
from app.web.staff.sessions import actor, community, session

routes = Blueprint("webhooks", __name__, url_prefix="/webhooks")

TOPICS = [(topic, topic) for topic in Topic]
FORMATS = {
    MessageFormat.JSON: "Signed JSON, for your own server",
    MessageFormat.DISCORD: "A message in Discord",
    MessageFormat.SLACK: "A message in Slack",
}
_INPUTS = {"boards": "leaderboards"}
MINUTE = timedelta(minutes=1)
OVERLAPS = {USUAL_OVERLAP // MINUTE: "For a day", LONGEST_OVERLAP // MINUTE: "For a week", 0: "No longer"}
WILL_ANNOUNCE = "The channel will be told the winners of the boards that are picked or open to guests."
COPY_SECRET = "Copy the signing secret now. It is shown this once."


@routes.get("")
def show() -> Response:
    return _page(Form())


@routes.post("")
def create() -> Response:
    form = Form(request.form)
    with form.noting_refusal():
        webhook = create_webhook(actor(), **_settings(form))
        if webhook.format is not MessageFormat.JSON:
            return done(link("webhooks.show"), WILL_ANNOUNCE)
        return done(link("webhooks.show"), COPY_SECRET, secret=webhook.secret)
    return _page(form, 400)


@routes.get("/<webhook_id>")
def deliveries(webhook_id: str) -> Response:
    webhook = find_webhook(community(), webhook_id)
    return _webhook_page(webhook, Form(showing(_stored(webhook))))


@routes.post("/<webhook_id>")
def update(webhook_id: str) -> Response:
    webhook, form = find_webhook(community(), webhook_id), Form(request.form)
    form.compare_with(_stored(webhook))
    with form.noting_refusal():
        changes = {
            name: value for name, value in _settings(form).items() if form.changed(_INPUTS.get(name, name))
        }
        update_webhook(actor(), webhook_id, **changes)
        return done(link("webhooks.deliveries", webhook_id=webhook_id), "The webhook is saved.")
    return _webhook_page(webhook, form, 400)


@routes.post("/<webhook_id>/<any(enable, disable):switch>")
def turn(webhook_id: str, switch: str) -> Response:
    update_webhook(actor(), webhook_id, is_enabled=switch == "enable")
    return done(link("webhooks.deliveries", webhook_id=webhook_id), f"The webhook is {switch}d.")


@routes.post("/<webhook_id>/rotate-secret")
def rotate(webhook_id: str) -> Response:
    sent = request.form.get("overlap", str(USUAL_OVERLAP // MINUTE))
    minutes = load_field("The overlap", QueryWhole(0, LONGEST_OVERLAP // MINUTE), sent)
    secret = rotate_secret(actor(), webhook_id, minutes * MINUTE).secret
    return done(link("webhooks.deliveries", webhook_id=webhook_id), COPY_SECRET, secret=secret)


@routes.post("/<webhook_id>/deliveries/<delivery_id>/resend")
def send_again(webhook_id: str, delivery_id: str) -> Response:
    resend(actor(), find_webhook(community(), webhook_id), delivery_id)
    return done(link("webhooks.deliveries", webhook_id=webhook_id), "The delivery is queued again.")


@routes.post("/<webhook_id>/delete")
def delete(webhook_id: str) -> Response:
    delete_webhook(actor(), webhook_id)
    return done(link("webhooks.show"), "The webhook is deleted.")


def _page(form: Form, status: int = 200) -> Response:
    webhooks = [(webhook, _address(webhook)) for webhook in Webhook.each("id", community=community())]
    backlogs = webhook_backlogs(community())
    return render(
        "webhooks.html",
        status,
        webhooks=webhooks,
        backlogs=backlogs,
        topics=TOPICS,
        formats=FORMATS,
        announceable=_announceable(),
        form=form,
    )


def _webhook_page(webhook: Webhook, form: Form, status: int = 200) -> Response:
    paging, state = Paging(), asked("state", Choice(DeliveryState))
    wanted = {"community": community(), "webhook": webhook.id} | ({"state": state} if state else {})
    deliveries = WebhookDelivery.some(paging.offset, paging.limit, "-id", **wanted)
    data = [from_json(delivery.data) for delivery in deliveries]
    boards = Board.each(
        community=community(), id__in=[each["leaderboardId"] for each in data if "leaderboardId" in each]
    )
    return render(
        "deliveries.html",
        status,
        webhook=webhook,
        address=_address(webhook),
        deliveries=list(zip(deliveries, data, strict=True)),
        boards={str(board.id): board for board in boards},
        members=load_members(community(), (delivery.member for delivery in deliveries if delivery.member)),
        as_json=to_json,
        states=DeliveryState,
        state=state,
        paging=paging,
        total=WebhookDelivery.how_many(**wanted),
        form=form,
        topics=TOPICS,
        formats=FORMATS,
        announceable=_announceable(),
        overlaps=OVERLAPS,
    )


def _stored(webhook: Webhook) -> list[tuple[str, str]]:
    return [
        ("url", webhook.url),
        ("format", webhook.format.value),
        *(("topics", topic.value) for topic in webhook.topics),
        *(("leaderboards", str(board)) for board in webhook.boards),
    ]


def _settings(form: Form) -> dict[str, Any]:
    url, topics = form.require("url", WebAddress()), form.read_all("topics", Choice(Topic))
    if not topics:
        form.errors["topics"] = "Tick at least one event."
    format = form.read("format", Choice(MessageFormat)) or MessageFormat.JSON
    boards = form.read_all("leaderboards", Text(1, 100))
    form.insist()
    return {"url": url, "topics": topics, "format": format, "boards": boards}


def _announceable() -> list[tuple[str, str]]:
    return [(str(board.id), board.name) for board in announceable(community())]


def _address(webhook: Webhook) -> str:
    """A viewer sees only the host, because the rest may itself be a secret."""
    return webhook.url if session().is_admin else urlsplit(webhook.url).netloc
