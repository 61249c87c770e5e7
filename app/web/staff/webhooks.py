"""Webhooks and their deliveries."""

from urllib.parse import urlsplit

from flask import Blueprint, Response, request

from app.actions.attention import webhook_backlogs
from app.actions.webhooks import create_webhook, delete_webhook, find_webhook, resend
from app.http.fields import Choice, WebAddress
from app.journal.outbox import Delivery, DeliveryState, Topic, Webhook
from app.web.staff.forms import Form
from app.web.staff.pages import done, link, render
from app.web.staff.queries import Paging, asked
from app.web.staff.sessions import actor, community, session

routes = Blueprint("webhooks", __name__, url_prefix="/webhooks")


@routes.get("")
def show() -> Response:
    return _page(Form())


@routes.post("")
def create() -> Response:
    form = Form(request.form)
    url, topics = form.require("url", WebAddress()), form.read_all("topics", Choice(Topic))
    if not topics:
        form.errors["topics"] = "Tick at least one event."
    with form.noting_refusal():
        form.insist()
        secret = create_webhook(actor(), url or "", topics).secret
        return done(
            link("webhooks.show"), "Copy the signing secret now. It is shown this once.", secret=secret
        )
    return _page(form, 400)


@routes.get("/<webhook_id>")
def deliveries(webhook_id: str) -> Response:
    webhook, paging = find_webhook(community(), webhook_id), Paging()
    state = asked("state", Choice(DeliveryState))
    wanted = {"community": community(), "webhook": webhook.id} | ({"state": state} if state else {})
    return render(
        "deliveries.html",
        webhook=webhook,
        address=_address(webhook),
        deliveries=Delivery.some(paging.offset, paging.limit, "-id", **wanted),
        states=DeliveryState,
        state=state,
        paging=paging,
        total=Delivery.how_many(**wanted),
    )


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
    backlogs, topics = webhook_backlogs(community()), [(topic, topic) for topic in Topic]
    return render("webhooks.html", status, webhooks=webhooks, backlogs=backlogs, topics=topics, form=form)


def _address(webhook: Webhook) -> str:
    """A viewer sees only the host, because the rest may itself be a secret."""
    return webhook.url if session().is_admin else urlsplit(webhook.url).netloc
