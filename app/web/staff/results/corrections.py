"""Correcting an archived period: a form, its preview, and then the confirmation."""

from collections.abc import Sequence
from typing import NamedTuple

from flask import Blueprint, Response, request
from werkzeug.datastructures import MultiDict

from app.actions.periods.corrections import Correction, correct_period, terms_under
from app.boards.award_rows import AwardRow
from app.boards.board import Board
from app.boards.prize_rows import PrizeRow
from app.communities.members import Member
from app.errors import ConflictError
from app.http.fields import QueryWhole
from app.http.parsing import load_field
from app.results.archive import Revision, find_revision
from app.results.periods import Period
from app.rules.timeline import Terms
from app.web.staff.campaign_form.awards import AWARDS, award_row_of
from app.web.staff.campaign_form.inputs import S, Values
from app.web.staff.campaign_form.prizes import PRIZES, TEAM_PRIZES, row_of
from app.web.staff.campaign_form.rows import RowList
from app.web.staff.forms import REASON, Form
from app.web.staff.lookups import members_on, period_of
from app.web.staff.pages import done, link, render
from app.web.staff.people.member_lists import members_in
from app.web.staff.sessions import actor, require_admin

routes = Blueprint("corrections", __name__, url_prefix="/boards/<board_id>/periods/<period_id>/correct")

_LISTS = ("disqualify", "reinstate", "admit")


class _PrizeRows(NamedTuple):
    prizes: list[PrizeRow]
    team_prizes: list[PrizeRow]
    awards: list[AwardRow]

    @classmethod
    def of(cls, terms: Terms) -> "_PrizeRows":
        return cls(
            list(map(row_of, terms.prizes.prizes)),
            list(map(row_of, terms.teams.prizes if terms.teams else ())),
            list(map(award_row_of, terms.prizes.awards)),
        )

    def values(self) -> Values:
        yield from PRIZES.values(self.prizes)
        yield from TEAM_PRIZES.values(self.team_prizes)
        yield from AWARDS.values(self.awards)


@routes.get("")
def start(board_id: str, period_id: str) -> Response:
    require_admin()
    board, period = _correctable(board_id, period_id)
    revision = find_revision(period)
    suggested = [(name, request.args.get(name, "")) for name in (*_LISTS, "include_late")]
    rows = _PrizeRows.of(terms_under(board, period, revision))
    values = [*suggested, ("based_on", str(revision.number)), *rows.values()]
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
        correction = _correction(form, old, terms_under(board, period, old), named)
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


def _correction(form: Form, old: Revision, terms: Terms, named: dict[str, list[Member]]) -> Correction:
    reason, stored = form.require("reason", REASON), _PrizeRows.of(terms)
    prizes = _changed(PRIZES, form, stored.prizes)
    team_prizes = _changed(TEAM_PRIZES, form, stored.team_prizes)
    awards = _changed(AWARDS, form, stored.awards)
    form.insist()
    return Correction(
        reason=reason or "",
        disqualify=tuple(member.entrant for member in named["disqualify"]),
        reinstate=tuple(member.entrant for member in named["reinstate"]),
        admit=tuple(member.entrant for member in named["admit"]),
        include_late=bool(form.text("include_late")),
        prizes=prizes,
        team_prizes=team_prizes,
        awards=awards,
        based_on=old.number,
        as_of=load_field("The preview", QueryWhole(0, 2**63), form.text("as_of"))
        if form.text("as_of")
        else None,
    )


def _changed(rows: RowList[S], form: Form, stored: Sequence[S]) -> tuple[S, ...] | None:
    shown = rows.cells_in(Form(MultiDict(rows.values(stored))))
    return None if rows.cells_in(form) == shown else rows.read(form, stored)


def _form_page(form: Form, board: Board, period: Period, status: int = 200) -> Response:
    revision = find_revision(period)
    context = {
        "form": form,
        "terms": terms_under(board, period, revision),
        "disqualified": list(members_on(board, revision.rulings.disqualified).values()),
        "prizes": PRIZES,
        "team_prizes": TEAM_PRIZES,
        "awards": AWARDS,
    }
    return render("correction_form.html", status, board=board, period=period, **context)
