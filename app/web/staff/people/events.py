"""Typing in a member's score, and voiding one."""

import re
from datetime import datetime
from decimal import Decimal
from typing import Any

from flask import Blueprint, Response, request
from marshmallow import ValidationError

from app.actions.scores.by_hand import record_by_hand
from app.actions.scores.submissions import Submission
from app.actions.scores.voids import void_event
from app.boards.board import Kind
from app.boards.catalog import catalog
from app.communities.fields import UserField
from app.communities.members import Member
from app.http.event_fields import EventFields
from app.http.fields import Choice, Number, Text
from app.ledger.reading import find_event
from app.queries.oversight.outdated import outdated_warnings
from app.queries.viewers.masking import TEXT
from app.rules.calendar import Zone
from app.rules.event_fields import Fields
from app.rules.measures import Action
from app.rules.numbers import ZERO
from app.storage.clock import clock
from app.web.staff.forms import FIGURE, REASON, Day, Form, TimeOfDay, posted_reason
from app.web.staff.labels import zone_name
from app.web.staff.lookups import member_of, metric_names
from app.web.staff.pages import done, link, render
from app.web.staff.sessions import actor, community, require_admin

routes = Blueprint("events", __name__)

ACTIONS = {Action.ADD: "Add it", Action.SUBTRACT: "Subtract it", Action.OVERWRITE: "Make it their total"}
LATE = "It is dated in a period that has closed. It counts there only if you correct that period."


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
        event = record_by_hand(actor(), submission, reason or "")
        return done(
            link("members.events", member_id=member.id),
            "The score is recorded.",
            [LATE] if event.late else [],
        )
    return _page(form, member, 400)


@routes.post("/events/<event_id>/void")
def void(event_id: str) -> Response:
    earlier = find_event(community(), event_id).void
    event, outdated = void_event(actor(), event_id, posted_reason())
    text = "The event is void, and live standings have dropped it."
    if earlier:
        text = f"{earlier.by} had voided this event already. Your reason is in the audit log, beside theirs."
    return done(link("members.events", member_id=event.entrant), text, outdated_warnings(outdated))


class FieldLines(EventFields):
    """One to a line."""

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Fields | None:
        pairs = [[part.strip() for part in line.split("=", 1)] for line in value.splitlines() if line.strip()]
        if any(len(pair) != 2 for pair in pairs) or len({pair[0] for pair in pairs}) < len(pairs):
            raise ValidationError("must give each name once, on a line such as race = Monza.")
        given = {
            name: Decimal(text) if re.fullmatch(f"-?(?:{FIGURE})", text) else text for name, text in pairs
        }
        try:
            return super()._deserialize(given)
        except ValidationError as error:
            if isinstance(error.messages, dict):
                ((name, (problem,)),) = error.messages.items()
                raise ValidationError(f"has {name}, which {problem}") from None
            raise


def _submission(form: Form, member: Member) -> Submission:
    """It holds only if the form has no errors afterwards."""
    entrant, metric = f"_id:{member.id}", form.require("metric", Choice(metric_names())) or ""
    action = form.require("action", Choice(ACTIONS)) or Action.ADD
    field = UserField.first(community=community(), key=metric)
    if field is None or field.is_numerical:
        value, fields = form.require("value", Number()) or ZERO, form.read("fields", FieldLines())
        return Submission(entrant, metric, value, action, _instant(form), fields=fields)
    if form.text("fields"):
        form.errors["fields"] = "Only a number can have fields."
    if action is Action.SUBTRACT:
        form.errors["action"] = "A text cannot be subtracted."
    text = form.require("value", Text(1, 2_000))
    return Submission(
        entrant, metric, action=Action.OVERWRITE, occurred_at=_instant(form), payload={TEXT: text}
    )


def _instant(form: Form) -> datetime | None:
    """None stands for now."""
    if not form.text("when"):
        return None
    (date, _, time), zones = form.text("when").partition("T"), _zones()
    day, at = form.checked("when", Day(), date), form.checked("when", TimeOfDay(), time or "00:00")
    zone = form.require("zone", Choice(zones))
    instant = zones[zone].instant(day, at) if day and at and zone else None
    if instant and instant > clock.now():
        form.errors["when"] = f"This is still to come in {zone}."
    return instant


def _zones() -> dict[str, Zone]:
    """Those of the campaigns, by name."""
    boards = sorted(catalog(community()).boards(Kind.CAMPAIGN), key=lambda board: board.position)
    return {zone_name(zone): zone for zone in (*(board.definition.zone for board in boards), Zone())}


def _page(form: Form, member: Member, status: int = 200) -> Response:
    return render(
        "event_form.html",
        status,
        form=form,
        member=member,
        metrics=metric_names(),
        actions=ACTIONS,
        zones=_zones(),
    )
