"""The first page: what needs attention, and every board."""

from datetime import datetime
from typing import NamedTuple

from flask import Blueprint, Response, request

from app.boards.board import Board, Kind
from app.boards.catalog import catalog
from app.http.fields import Choice
from app.queries.oversight.attention import needing_attention
from app.queries.oversight.first_steps import first_steps
from app.queries.periods import Current, current_ranking
from app.storage.clock import clock
from app.web.staff.labels import player_name
from app.web.staff.lookups import boards_called, members_on
from app.web.staff.pages import render
from app.web.staff.parameters import Paging, asked, search_text
from app.web.staff.sessions import community

routes = Blueprint("overview", __name__)


class Summary(NamedTuple):
    board: Board
    current: Current
    entrants: int = 0
    leader: str | None = None


@routes.get("")
def show() -> Response:
    now, known, paging = clock.now(), catalog(community()), Paging()
    kind, search = asked("kind", Choice(Kind)), search_text()
    attention = needing_attention(now, community())
    found = boards_called(search, kind)
    if only_overdue := "overdue" in request.args:
        found = sorted(filter(None, map(known.get, attention.overdue)), key=lambda board: board.name)
    return render(
        "overview.html",
        attention=attention,
        first_steps=first_steps(known),
        only_overdue=only_overdue,
        kinds=[each for each in Kind if known.boards(each)],
        kind=kind,
        search=search,
        summaries=[_summary(board, now) for board in paging.of(found)],
        paging=paging,
        total=len(found),
    )


def _summary(board: Board, now: datetime) -> Summary:
    current = current_ranking(board, now)
    rows, entrants = current.ranking.page(0, 1) if current.ranking else ([], 0)
    if not rows:
        return Summary(board, current)
    leader = members_on(board, [rows[0].entrant]).get(rows[0].entrant)
    return Summary(
        board, current, entrants, leader.name if leader else player_name(board, rows[0]) or rows[0].entrant
    )
