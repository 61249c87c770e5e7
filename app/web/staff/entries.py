"""Who has joined a campaign. Staff enter members, and withdraw them."""

from flask import Blueprint, Response, request

from app.actions.entries.changes import Application, enter, withdraw
from app.boards.board import Board
from app.boards.entries import accepted_terms, list_entries
from app.communities.listing import search_members
from app.web.base.wording import counted
from app.web.staff.forms import Form
from app.web.staff.lookups import campaign_of, member_of, members_on
from app.web.staff.member_lists import references_in
from app.web.staff.pages import done, link, render
from app.web.staff.queries import MOST_FOUND, Paging, search_text
from app.web.staff.sessions import actor, community
from app.web.staff.wording import worded

routes = Blueprint("entries", __name__, url_prefix="/boards/<board_id>/entries")


@routes.get("")
def show(board_id: str) -> Response:
    return _page(campaign_of(board_id)[0], Form())


@routes.post("")
def add(board_id: str) -> Response:
    (board, _), form = campaign_of(board_id), Form(request.form.copy())
    if not (named := references_in(form, "members")):
        form.errors.setdefault("members", "Name at least one member.")
    refused = {}
    with form.noting_refusal():
        form.insist()
        result = enter(
            actor(), board.id, [Application(each, bool(form.text("accepts_terms"))) for each in named]
        )
        outcome = f"{counted(result.entered, 'member')} entered."
        if known := result.changed + result.duplicates:
            outcome += f" {known:,} had entered already."
        if not result.rejected:
            return done(link("entries.show", board_id=board.id), outcome)
        refused = {named[index]: worded(error) for index, error in result.rejected.items()}
        form.values["members"] = "\n".join(refused)
        form.problem = f"{outcome} Those who could not be entered are still in the form."
    return _page(board, form, 400, refused)


@routes.post("/<member_id>/withdraw")
def take_out(board_id: str, member_id: str) -> Response:
    board, _ = campaign_of(board_id)
    withdraw(actor(), board.id, member_of(member_id))
    return done(link("entries.show", board_id=board.id), "The entry is withdrawn.")


def _page(board: Board, form: Form, status: int = 200, refused: dict[str, str] | None = None) -> Response:
    paging, search = Paging(), search_text()
    found = [member.entrant for member in search_members(community(), search, MOST_FOUND)] if search else []
    among = {"entrant": {"$in": found}} if search else {}
    entries, total = list_entries(community(), paging.offset, paging.limit, board=board.id, **among)
    return render(
        "entries.html",
        status,
        board=board,
        form=form,
        refused=refused,
        entries=entries,
        members=members_on(board, (entry.entrant for entry in entries)),
        accepted=accepted_terms(entries),
        search=search,
        paging=paging,
        total=total,
    )
