"""Periods whose scores have changed since they closed."""

from flask import Blueprint, Response, request

from app.actions.periods.acceptance import accept_period
from app.errors import ConflictError
from app.http.fields import Text
from app.http.parsing import load_field
from app.queries.oversight.outdated import list_outdated
from app.web.staff.forms import posted_reason
from app.web.staff.lookups import period_of
from app.web.staff.pages import done, link, render
from app.web.staff.parameters import Paging
from app.web.staff.sessions import actor, community

routes = Blueprint("outdated", __name__)

SEEN = Text(1, 19, pattern=("[0-9]+", "must be as the page gave it."))


@routes.get("/outdated")
def show() -> Response:
    paging = Paging()
    rows, total = list_outdated(community(), paging.offset, paging.limit)
    return render("outdated.html", rows=rows, paging=paging, total=total)


@routes.post("/boards/<board_id>/periods/<period_id>/accept")
def accept(board_id: str, period_id: str) -> Response:
    _, period = period_of(board_id, period_id)
    reason, seen = posted_reason(), load_field("The change", SEEN, request.form.get("as_of", ""))
    if not accept_period(actor(), period, reason, int(seen)):
        raise ConflictError("Nothing was accepted, because this period is not outdated any more.")
    return done(
        link("periods.payouts", board_id=board_id, period_id=period.id), "The result stands as it is."
    )
