"""Who has joined a campaign. Staff enter members, move them between teams or divisions, and withdraw them."""

import re

from flask import Blueprint, Response, request

from app.actions.entries.changes import Application, Entered, enter, withdraw
from app.actions.entries.leaders import MOST_RANKS, enter_leaders
from app.actions.entries.teams import rename_team
from app.boards.board import Board, Kind
from app.boards.catalog import catalog
from app.boards.entries import accepted_terms, list_entries
from app.boards.teams import LONGEST_TEAM_NAME, Team, load_teams, team_named
from app.communities.directory import Directory
from app.communities.listing import search_members
from app.errors import InvalidError
from app.http.fields import Choice, Text, Whole
from app.http.parsing import load_field
from app.queries.team_choices import find_team
from app.results.periods import Period
from app.web.base.wording import counted
from app.web.staff.forms import Form
from app.web.staff.lookups import campaign_of, member_of, members_on
from app.web.staff.pages import done, link, render
from app.web.staff.parameters import MOST_FOUND, Paging, asked, search_text
from app.web.staff.people.member_lists import references_in
from app.web.staff.sessions import actor, community
from app.web.staff.wording import worded

routes = Blueprint("entries", __name__, url_prefix="/boards/<board_id>/entries")

TEAMS_SUGGESTED = 200
PERIODS_OFFERED = 200
_NAME = Text(1, LONGEST_TEAM_NAME)


@routes.get("")
def show(board_id: str) -> Response:
    return _page(campaign_of(board_id), Form())


@routes.post("")
def add(board_id: str) -> Response:
    board, form = campaign_of(board_id), Form(request.form.copy())
    if not (named := references_in(form, "members")):
        form.errors.setdefault("members", "Name at least one member.")
    if form.text("creates_members"):
        _refuse_lists(form, named)
    refused = {}
    with form.noting_refusal():
        team = _team(form, board)
        applications = [_application(form, each, team) for each in named]
        form.insist()
        result = enter(actor(), board.id, applications, creates_members=bool(form.text("creates_members")))
        outcome = _outcome(result)
        if not result.rejected:
            return done(link("entries.show", board_id=board.id), outcome)
        refused = {named[index]: worded(error) for index, error in result.rejected.items()}
        form.values["members"] = "\n".join(refused)
        form.problem = f"{outcome} Those who could not be entered are still in the form."
    return _page(board, form, 400, refused)


@routes.post("/from-period")
def add_leaders(board_id: str) -> Response:
    board, form, refused = campaign_of(board_id), Form(request.form), {}
    chosen = form.require("period", Choice(_finished_periods(board)))
    top, division = form.require("top", Whole(1, MOST_RANKS)), form.read("leaders_division", _NAME)
    with form.noting_refusal():
        form.insist()
        period = Period.one(community=community(), id=chosen)
        accepts_terms = bool(form.text("leaders_accept_terms"))
        members, result = enter_leaders(actor(), board, period, top or 1, accepts_terms, division)
        if not result.rejected:
            return done(link("entries.show", board_id=board.id), _outcome(result))
        refused = {members[index].username: worded(error) for index, error in result.rejected.items()}
        form.problem = f"{_outcome(result)} Those below could not be entered."
    return _page(board, form, 400, refused)


@routes.post("/<member_id>/move")
def move(board_id: str, member_id: str) -> Response:
    board, member, form = campaign_of(board_id), member_of(member_id), Form(request.form)
    application = _application(form, f"_id:{member.id}", _team(form, board))
    if not (place := application.team or application.division):
        raise InvalidError(next(iter(form.errors.values()), "Name the team or division to move them to."))
    if error := enter(actor(), board.id, [application]).rejected.get(0):
        raise error
    return done(link("entries.show", board_id=board.id), f"{member.name} is now in {place}.")


@routes.post("/<member_id>/withdraw")
def take_out(board_id: str, member_id: str) -> Response:
    board = campaign_of(board_id)
    withdraw(actor(), board.id, member_of(member_id))
    return done(link("entries.show", board_id=board.id), "The entry is withdrawn.")


def _outcome(result: Entered) -> str:
    outcome = f"{counted(result.entered, 'member')} entered."
    if result.changed:
        outcome += f" {counted(result.changed, 'entry', 'entries')} changed."
    if result.duplicates:
        outcome += f" {result.duplicates:,} had entered already."
    return outcome


def _finished_periods(board: Board) -> dict[str, str]:
    """The latest of the other campaigns: what each is called, by id."""
    others = {
        each.id: each.name for each in catalog(community()).boards(Kind.CAMPAIGN) if each.id != board.id
    }
    found = Period.some(
        0, PERIODS_OFFERED, "-end", community=community(), board__in=list(others), revision__gte=1
    )
    return {str(period.id): f"{others[period.board]}: {period.label}" for period in found}


@routes.post("/rename-team")
def rename(board_id: str) -> Response:
    board, form = campaign_of(board_id), Form(request.form)
    old, new = (load_field(f"The {name}", _NAME, form.text(name)) for name in ("team", "name"))
    team = rename_team(actor(), board.id, old, new)
    return done(link("entries.show", board_id=board.id, team=team.id), f"The team is now called {new}.")


def _refuse_lists(form: Form, named: list[str]) -> None:
    """Several names on one line would become one new member."""
    lists = [line for line in named if re.search("[,;]", line)]
    known = Directory(community(), lists)
    if line := next((each for each in lists if not known.fitting(each)), None):
        form.errors["members"] = (
            f"“{line[:60]}” looks like several names. Put each on its own line. "
            "If it is one name, add it under Members first."
        )


def _team(form: Form, board: Board) -> str | None:
    """Only the input for a new team makes one."""
    picked, new = form.read("team", _NAME), form.read("new_team", _NAME)
    if picked and new:
        raise InvalidError("Pick a team or name a new one, but not both.")
    return find_team(community(), board.id, picked).name if picked else new


def _application(form: Form, member: str, team: str | None) -> Application:
    return Application(member, bool(form.text("accepts_terms")), team, form.read("division", _NAME))


def _page(board: Board, form: Form, status: int = 200, refused: dict[str, str] | None = None) -> Response:
    paging, search, wanted = Paging(), search_text(), asked("team", _NAME)
    team = team_named(community(), board.id, wanted)[0] if wanted else None
    among: dict[str, object] = {"team": team.id} if team else {}
    if search:
        among["entrant"] = {"$in": [each.entrant for each in search_members(community(), search, MOST_FOUND)]}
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
        team=team,
        teams=load_teams(community(), (entry.team for entry in entries)),
        suggested=Team.some(0, TEAMS_SUGGESTED, "name", community=community(), board=board.id),
        finished=_finished_periods(board),
        search=search,
        paging=paging,
        total=total,
    )
