"""Webhooks and their deliveries."""

from datetime import timedelta
from urllib.parse import urlsplit

from flask import Blueprint, Response, request
from werkzeug.datastructures import MultiDict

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
from app.http.fields import Choice, QueryWhole, WebAddress
from app.http.parsing import load_field
from app.journal.outbox import Delivery, DeliveryState, Topic, Webhook
from app.queries.attention import webhook_backlogs
from app.web.staff.forms import Form
from app.web.staff.pages import done, link, render
from app.web.staff.queries import Paging, asked
from app.web.staff.sessions import actor, community, session

routes = Blueprint("webhooks", __name__, url_prefix="/webhooks")

TOPICS = [(topic, topic) for topic in Topic]
MINUTE = timedelta(minutes=1)
OVERLAPS = {USUAL_OVERLAP // MINUTE: "For a day", LONGEST_OVERLAP // MINUTE: "For a week", 0: "No longer"}
COPY_SECRET = "Copy the signing secret now. It is shown this once."


@routes.get("")
def show() -> Response:
    return _page(Form())


@routes.post("")
def create() -> Response:
    form = Form(request.form)
    with form.noting_refusal():
        secret = create_webhook(actor(), *_address_and_topics(form)).secret
        return done(link("webhooks.show"), COPY_SECRET, secret=secret)
    return _page(form, 400)


@routes.get("/<webhook_id>")
def deliveries(webhook_id: str) -> Response:
    webhook = find_webhook(community(), webhook_id)
    stored = [("url", webhook.url), *(("topics", topic.value) for topic in webhook.topics)]
    return _webhook_page(webhook, Form(MultiDict(stored)))


@routes.post("/<webhook_id>")
def update(webhook_id: str) -> Response:
    webhook, form = find_webhook(community(), webhook_id), Form(request.form)
    with form.noting_refusal():
        update_webhook(actor(), webhook_id, *_address_and_topics(form))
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
    return render("webhooks.html", status, webhooks=webhooks, backlogs=backlogs, topics=TOPICS, form=form)


def _webhook_page(webhook: Webhook, form: Form, status: int = 200) -> Response:
    paging, state = Paging(), asked("state", Choice(DeliveryState))
    wanted = {"community": community(), "webhook": webhook.id} | ({"state": state} if state else {})
    return render(
        "deliveries.html",
        status,
        webhook=webhook,
        address=_address(webhook),
        deliveries=Delivery.some(paging.offset, paging.limit, "-id", **wanted),
        states=DeliveryState,
        state=state,
        paging=paging,
        total=Delivery.how_many(**wanted),
        form=form,
        topics=TOPICS,
        overlaps=OVERLAPS,
    )


def _address_and_topics(form: Form) -> tuple[str, list[Topic]]:
    url, topics = form.require("url", WebAddress()), form.read_all("topics", Choice(Topic))
    if not topics:
        form.errors["topics"] = "Tick at least one event."
    form.insist()
    return url or "", topics


def _address(webhook: Webhook) -> str:
    """A viewer sees only the host, because the rest may itself be a secret."""
    return webhook.url if session().is_admin else urlsplit(webhook.url).netloc
