"""Typing in a member's score, and voiding one."""

from flask import Blueprint, Response, request

from app.actions.scores.by_hand import record_by_hand
from app.actions.scores.submissions import Submission
from app.actions.scores.voids import void_event
from app.communities.fields import UserField
from app.communities.members import Member
from app.http.fields import Choice, Text
from app.ledger.reading import find_event
from app.queries.oversight.outdated import outdated_warnings
from app.queries.viewers.masking import TEXT
from app.rules.measures import Action
from app.rules.numbers import ZERO
from app.web.staff.forms import REASON, Figure, Form, posted_reason
from app.web.staff.lookups import member_of, metric_names
from app.web.staff.pages import done, link, render
from app.web.staff.sessions import actor, community, require_admin

routes = Blueprint("events", __name__)

ACTIONS = {Action.ADD: "Add it", Action.SUBTRACT: "Subtract it", Action.OVERWRITE: "Make it their total"}


@routes.get("/members/<member_id>/events/new")
def start(member_id: str) -> Response:
    require_admin()
    return _page(Form(), member_of(member_id))


@routes.post("/members/<member_id>/events/new")
def record(member_id: str) -> Response:
    member, form = member_of(member_id), Form(request.form)
    submission, reason = _submission(form, member), form.require("reason", REASON)
    with form.noting_refusal():
        form.insist()
        record_by_hand(actor(), submission, reason or "")
        return done(link("members.events", member_id=member.id), "The score is recorded.")
    return _page(form, member, 400)


@routes.post("/events/<event_id>/void")
def void(event_id: str) -> Response:
    earlier = find_event(community(), event_id).void
    event, outdated = void_event(actor(), event_id, posted_reason())
    text = "The event is void, and live standings have dropped it."
    if earlier:
        text = f"{earlier.by} had voided this event already. Your reason is in the audit log, beside theirs."
    return done(link("members.events", member_id=event.entrant), text, outdated_warnings(outdated))


def _submission(form: Form, member: Member) -> Submission:
    """It holds only if the form has no errors afterwards."""
    entrant, metric = f"_id:{member.id}", form.require("metric", Choice(metric_names())) or ""
    action = form.require("action", Choice(ACTIONS)) or Action.ADD
    field = UserField.first(community=community(), key=metric)
    if field is None or field.is_numerical:
        return Submission(entrant, metric, form.require("value", Figure()) or ZERO, action)
    if action is Action.SUBTRACT:
        form.errors["action"] = "A text cannot be subtracted."
    text = form.require("value", Text(1, 2_000))
    return Submission(entrant, metric, action=Action.OVERWRITE, payload={TEXT: text})


def _page(form: Form, member: Member, status: int = 200) -> Response:
    return render(
        "event_form.html", status, form=form, member=member, metrics=metric_names(), actions=ACTIONS
    )
