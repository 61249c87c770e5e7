"""The page, and the claim that can be made from it."""

from functools import partial

from flask import Blueprint, Response, request
from marshmallow import fields
from werkzeug.exceptions import UnsupportedMediaType

from app.actions.payouts.claims import claim_payout
from app.http.bodies import json_body
from app.http.fields import Text
from app.http.parsing import load_field
from app.queries.shared_pages import shared_page
from app.results.payouts import find_payout, unknown_payout
from app.web.base.headers import protect
from app.web.board.choices import Choices
from app.web.board.page import draw_page, draw_prizes_page
from app.web.board.rendering import respond
from app.web.board.visits import admit_visitor, sign_in

PREFIX = "/c"

routes = Blueprint("board", __name__, url_prefix=f"{PREFIX}/<community>/<slug>")

_ANSWERS = fields.Dict(Text(1, 100), Text(0, 2_000, multiline=True))


@routes.get("")
def page(community: str, slug: str) -> Response:
    visit = admit_visitor(community, slug)
    choices = Choices.asked()
    draw = partial(draw_page if visit.sees_board else draw_prizes_page, visit, choices)
    response = respond(
        draw() if visit.viewer.member else shared_page(visit.board, visit.version, choices, draw)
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
