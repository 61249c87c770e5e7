"""Mail: whether members get any, a test message, and what was sent."""

from flask import Blueprint, Response, request
from werkzeug.datastructures import MultiDict

from app.actions.communities.setup import update_community
from app.actions.mail.decisions import retry_mail, send_test
from app.communities.members import load_members
from app.http.fields import Choice, Mailbox
from app.journal.mail import Mail
from app.journal.outbox import DeliveryState
from app.settings import settings
from app.web.base.wording import counted
from app.web.staff.forms import Form
from app.web.staff.pages import done, link, render
from app.web.staff.parameters import Paging, asked
from app.web.staff.sessions import actor, community, session

routes = Blueprint("mail", __name__, url_prefix="/mail")

_SWITCHES = ("sends_member_mail", "allows_email_sign_in")


@routes.get("")
def show() -> Response:
    return _page(Form())


@routes.post("")
def save() -> Response:
    sends, allows = (bool(request.form.get(name)) for name in _SWITCHES)
    update_community(actor(), sends_member_mail=sends, allows_email_sign_in=allows)
    return done(link("mail.show"), "The settings are saved.")


@routes.post("/test")
def test() -> Response:
    form = Form(request.form)
    address = form.require("address", Mailbox())
    with form.noting_refusal():
        form.insist()
        send_test(actor(), address or "")
        return done(link("mail.show"), "The test is queued. Reload this page to see how it went.")
    return _page(form, 400)


@routes.post("/retry")
def retry() -> Response:
    return done(link("mail.show"), f"Queued {counted(retry_mail(actor()), 'message')} again.")


def _page(form: Form, status: int = 200) -> Response:
    paging, state = Paging(), asked("state", Choice(DeliveryState))
    where = {"community": community()} | ({"state": state} if state else {})
    messages = Mail.some(paging.offset, paging.limit, "-created_at", **where)
    return render(
        "mail.html",
        status,
        form=form,
        switches=Form(MultiDict({name: "on" for name in _SWITCHES if session().community[name]})),
        sender=settings().mail_from if settings().smtp_url else None,
        state=state,
        messages=messages,
        members=load_members(community(), (each.member for each in messages if each.member)),
        paging=paging,
        total=Mail.how_many(**where),
    )
