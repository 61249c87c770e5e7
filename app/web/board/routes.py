"""The page, and the claim that can be made from it."""

from datetime import datetime

from flask import Blueprint, Response, request
from marshmallow import fields
from werkzeug.exceptions import UnsupportedMediaType

from app.actions.payouts import claim_payout
from app.actions.rankings import Current, current_ranking, period_ranking
from app.boards.board import Board
from app.http.bodies import json_body
from app.http.fields import Text
from app.http.parsing import load_field
from app.results.payouts import find_payout, unknown_payout
from app.results.periods import find_period
from app.storage.clock import clock
from app.web.base.headers import protect
from app.web.board.choices import Choices
from app.web.board.heading import Countdown, Heading
from app.web.board.past import neighbours, own_wins, recent_podiums
from app.web.board.rendering import render
from app.web.board.sheet import read_sheet
from app.web.board.tabs import tabs_of
from app.web.board.visits import admit_visitor, sign_in
from app.web.board.widget import Widget

PREFIX = "/c"

routes = Blueprint("board", __name__, url_prefix=f"{PREFIX}/<community>/<slug>")

_ANSWERS = fields.Dict(Text(1, 100), Text(0, 2_000, multiline=True))


@routes.get("")
def page(community: str, slug: str) -> Response:
    """Nothing in it tells the time, so its ETag changes only when there is news."""
    visit, choices, now = admit_visitor(community, slug), Choices.asked(), clock.now()
    board = visit.board
    chosen = _chosen(board, choices, now)
    period, ranking = chosen.period, chosen.ranking
    response = render(
        "board.html",
        visit=visit,
        choices=choices,
        heading=Heading.of(visit.campaign, choices.languages),
        button=Widget.of(visit.campaign.display).button,
        zone=visit.campaign.zone,
        state=chosen.state,
        countdown=Countdown.of(board, now),
        period=period,
        table=ranking.table if ranking else None,
        sheet=read_sheet(visit, ranking, choices.page) if ranking else None,
        tabs=tabs_of(visit, now),
        neighbours=neighbours(board, period, now) if period else None,
        prizes=(ranking.table if ranking and ranking.table.period else board).terms.prizes,
        podiums=recent_podiums(visit),
        wins=own_wins(visit),
    )
    response.add_etag()
    response.make_conditional(request)
    return response


@routes.post("/claims/<payout>")
def claim(community: str, slug: str, payout: str) -> Response:
    visit = admit_visitor(community, slug)
    if visit.actor is None or visit.viewer.member is None:
        raise sign_in()
    # No other site can send JSON here, which holds even behind a proxy that turns a cookie into the token.
    if not request.is_json:
        raise UnsupportedMediaType("Send the claim as application/json.")
    if find_payout(visit.board.community, payout).board != visit.board.id:
        raise unknown_payout(payout)
    answers = load_field("fields", _ANSWERS, json_body().get("fields", {}))
    claim_payout(visit.actor, payout, answers, visit.viewer.member.entrant)
    return protect(Response(status=204))


def _chosen(board: Board, choices: Choices, now: datetime) -> Current:
    if choices.period is None:
        return current_ranking(board, now, choices.time_filter)
    period = find_period(board, choices.period, now)
    return Current(board.state(now), period, period_ranking(board, period))
