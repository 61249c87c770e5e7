"""Correcting an archived period: a form, its preview, and then the confirmation."""

from flask import Blueprint, Response, request
from werkzeug.datastructures import MultiDict

from app.actions.periods.corrections import Correction, correct_period
from app.boards.board import Board
from app.boards.prize_rows import PrizeRow
from app.communities.members import Member
from app.errors import ConflictError
from app.http.fields import QueryWhole
from app.http.parsing import load_field
from app.results.archive import Revision, find_revision
from app.results.periods import Period
from app.web.staff.campaign_form.prizes import PRIZES, row_of
from app.web.staff.forms import REASON, Form
from app.web.staff.lookups import members_on, period_of
from app.web.staff.pages import done, link, render
from app.web.staff.people.member_lists import members_in
from app.web.staff.sessions import actor, require_admin

routes = Blueprint("corrections", __name__, url_prefix="/boards/<board_id>/periods/<period_id>/correct")

_LISTS = ("disqualify", "reinstate", "admit")


@routes.get("")
def start(board_id: str, period_id: str) -> Response:
    require_admin()
    board, period = _correctable(board_id, period_id)
    revision = find_revision(period)
    suggested = [(name, request.args.get(name, "")) for name in (*_LISTS, "include_late")]
    values = [*suggested, ("based_on", str(revision.number)), *PRIZES.values(_prize_rows(revision))]
    return _form_page(Form(MultiDict(values)), board, period)


@routes.post("")
def submit(board_id: str, period_id: str) -> Response:
    board, period = _correctable(board_id, period_id)
    form, step = Form(request.form), request.form.get("step")
    if step == "change":
        return _form_page(form, board, period)
    old = find_revision(period, load_field("The revision", QueryWhole(1), form.text("based_on")))
    with form.noting_refusal():
        named = {name: members_in(form, name) for name in _LISTS}
        correction = _correction(form, old, named)
        _, new, changes, outlook = correct_period(
            actor(), board, period, correction, dry_run=step != "confirm"
        )
        if step == "confirm":
            page = link("periods.changes", board_id=board.id, period_id=period.id, number=new.number)
            return done(page, f"Revision {new.number} is published.")
        return render(
            "correction_preview.html",
            board=board,
            period=period,
            form=form,
            correction=correction,
            named=named,
            old=old,
            new=new,
            changes=changes,
            outlook=outlook,
            members=members_on(board, (change.entrant for change in changes.listed)),
        )
    return _form_page(form, board, period, 400)


def _correctable(board_id: str, period_id: str) -> tuple[Board, Period]:
    board, period = period_of(board_id, period_id)
    period.require_archived()
    if board.terms.audience is None:
        raise ConflictError("This board has no members and no prizes, so there is nothing to correct.")
    return board, period


def _correction(form: Form, old: Revision, named: dict[str, list[Member]]) -> Correction:
    reason, stored = form.require("reason", REASON), _prize_rows(old)
    shown = PRIZES.cells_in(Form(MultiDict(PRIZES.values(stored))))
    rows = None if PRIZES.cells_in(form) == shown else PRIZES.read(form, stored)
    form.insist()
    return Correction(
        reason=reason or "",
        disqualify=tuple(member.entrant for member in named["disqualify"]),
        reinstate=tuple(member.entrant for member in named["reinstate"]),
        admit=tuple(member.entrant for member in named["admit"]),
        include_late=bool(form.text("include_late")),
        prizes=None if rows is None else tuple(rows),
        based_on=old.number,
        as_of=load_field("The preview", QueryWhole(0, 2**63), form.text("as_of"))
        if form.text("as_of")
        else None,
    )


def _prize_rows(revision: Revision) -> list[PrizeRow]:
    return [row_of(prize) for prize in revision.prizes.prizes]


def _form_page(form: Form, board: Board, period: Period, status: int = 200) -> Response:
    disqualified = members_on(board, find_revision(period).rulings.disqualified).values()
    context = {"form": form, "prizes": PRIZES, "disqualified": list(disqualified)}
    return render("correction_form.html", status, board=board, period=period, **context)
