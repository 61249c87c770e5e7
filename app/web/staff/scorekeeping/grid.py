"""Typing in a day's scores, in a grid of a campaign's entrants and its metrics."""

from datetime import date

from flask import Blueprint, Response, request

from app.actions.scores.grid import Cell, type_scores, typed_events
from app.boards.board import Board, Kind
from app.boards.days import instant_on, is_in_time, today
from app.boards.entries import EntryMode, list_entries, load_entries
from app.communities.listing import list_members, search_members
from app.communities.members import Member, Status, load_members
from app.errors import InvalidError
from app.queries.oversight.outdated import outdated_warnings
from app.rules.instants import FOREVER
from app.rules.names import accentless_key
from app.rules.numbers import Amount
from app.storage.clock import clock
from app.storage.documents import object_id
from app.web.base.wording import counted
from app.web.staff.forms import Day, Figure, Form
from app.web.staff.lookups import boards_called, campaign_of, metric_names
from app.web.staff.pages import done, render
from app.web.staff.parameters import MOST_FOUND, LongPaging, asked, search_text
from app.web.staff.scorekeeping.names import name_of
from app.web.staff.sessions import actor, community

routes = Blueprint("grid", __name__, url_prefix="/scores")


@routes.get("")
def choose() -> Response:
    paging, boards = LongPaging(), boards_called("", Kind.CAMPAIGN)
    return render(
        "grids.html", boards=paging.of(boards), metrics=metric_names(), paging=paging, total=len(boards)
    )


@routes.get("/<board_id>")
def show(board_id: str) -> Response:
    return _page(campaign_of(board_id), Form())


@routes.post("/<board_id>")
def save(board_id: str) -> Response:
    board, form, now = campaign_of(board_id), Form(request.form), clock.now()
    with form.noting_refusal():
        day = form.require("day", Day())
        values = _changes(board, form, day) if day else {}
        form.insist()
        if not (day and (occurred_at := instant_on(board, day, now))):
            raise InvalidError("The campaign has not run on this day.")
        if not is_in_time(board, occurred_at, now) and values.keys() - typed_events(community(), values):
            raise InvalidError("This day's period has closed, so new scores would not count in it.")
        warnings = outdated_warnings(type_scores(actor(), values, occurred_at))
        return done(request.full_path, f"{counted(len(values), 'score')} saved.", warnings)
    return _page(board, form, 400)


def _changes(board: Board, form: Form, day: date) -> dict[Cell, Amount | None]:
    """Only the cells that were typed in, so that colleagues do not undo each other's."""
    entrants = [each for each in form.ticked("entrants")[: LongPaging.limit] if object_id(each)]
    members = _ranked(board, list(load_members(community(), entrants).values()))
    changed = {
        Cell(entrant, metric, day): form.read(name, Figure())
        for entrant in entrants
        for metric in board.terms.metrics
        if form.text(name := f"{entrant}:{metric}") != form.text(f"was:{name}")
    }
    if {cell.entrant for cell in changed} - {each.entrant for each in members}:
        raise InvalidError("Nothing was saved: one of these members is no longer in the campaign. Try again.")
    return changed


def _ranked(board: Board, members: list[Member]) -> list[Member]:
    audience = board.terms.audience
    if board.definition.entry_rules.mode is EntryMode.JOIN:
        entries = load_entries(community(), [(board.id, each.entrant) for each in members]).values()
        entered = {each.entrant for each in entries if each.is_active}
        members = [each for each in members if each.entrant in entered]
    return [
        each
        for each in members
        if each.status is Status.ACTIVE
        and audience
        and audience.judge(each.entrant, each.groups_at(FOREVER)).is_ranked
    ]


def _entrants(board: Board, paging: LongPaging, search: str) -> tuple[list[Member], int]:
    if search:
        # Only by the name that is shown, or a search would tell whose an email is.
        words, found = accentless_key(search).split(), search_members(community(), search, MOST_FOUND)
        return [each for each in found if all(word in accentless_key(name_of(each)) for word in words)], 0
    if board.definition.entry_rules.mode is EntryMode.JOIN:
        entries, total = list_entries(community(), paging.offset, paging.limit, board=board.id)
        return list(load_members(community(), (each.entrant for each in entries)).values()), total
    return list_members(community(), paging.offset, paging.limit)


def _page(board: Board, form: Form, status: int = 200) -> Response:
    now, paging, search = clock.now(), LongPaging(), search_text()
    day = form.read("day", Day()) or asked("day", Day()) or today(board, now)
    members, total = _entrants(board, paging, search)
    names = {each.entrant: name_of(each) for each in _ranked(board, members)}
    cells = [Cell(entrant, metric, day) for entrant in names for metric in board.terms.metrics]
    occurred_at = instant_on(board, day, now)
    return render(
        "grid.html",
        status,
        board=board,
        form=form,
        day=day,
        today=today(board, now),
        has_run=occurred_at is not None,
        is_open=occurred_at is not None and is_in_time(board, occurred_at, now),
        names=sorted(names.items(), key=lambda each: accentless_key(each[1])),
        metrics=metric_names(),
        typed={cell[:2]: str(event.value) for cell, event in typed_events(community(), cells).items()},
        search=search,
        paging=paging,
        total=total,
    )
