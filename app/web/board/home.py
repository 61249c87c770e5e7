"""A member's home page: the community's campaigns, their own places, and their prizes to claim."""

from typing import NamedTuple

from flask import Blueprint, Response, request

from app.actions.mail.decisions import choose_mail
from app.boards.appearance import Widget
from app.boards.board import Board, BoardState
from app.boards.catalog import catalog
from app.communities.community import Community
from app.communities.links import PAGES, Purpose, find_link
from app.communities.mailing import sends_member_mail
from app.communities.members import Member
from app.communities.state import State
from app.http.bodies import json_body
from app.http.fields import Flag, Text
from app.http.parsing import load_field
from app.queries.periods import cached_ranking
from app.queries.viewers.permissions import Viewer
from app.results.payouts import Payout
from app.rules.payouts import PayoutState
from app.rules.score_format import ScoreFormat
from app.standings.ranking import Row
from app.web.base.headers import protect
from app.web.board.letters import name_of
from app.web.board.rendering import render, respond
from app.web.board.visits import admit_to_community, sign_in

routes = Blueprint("home", __name__, url_prefix=f"{PAGES}/<community>")


class Place(NamedTuple):
    board: Board
    name: str
    state: BoardState
    row: Row | None
    form: ScoreFormat


class Claim(NamedTuple):
    board: Board
    name: str
    payout: Payout


@routes.get("")
def page(community: str) -> Response:
    if request.args.get("view") == "mail":
        return respond(render("stop_mail.html", Widget()))
    viewer, member, state = _signed_in(community)
    html = render(
        "home.html",
        Widget(),
        community=Community.one(id=state.community),
        member=member,
        places=[
            _place(board, member, state) for board in viewer.boards(catalog(state.community, state.version))
        ],
        claims=_claims(member),
        gets_mail=bool(member.email) and sends_member_mail(state.community),
    )
    return respond(html)


@routes.post("/mail")
def choose(community: str) -> Response:
    """By a member who is signed in, or with the code from a message."""
    body = json_body()
    stops = load_field("stops", Flag(), body.get("stops", True))
    if "code" in body:
        admit_to_community(community)
        link = find_link(load_field("code", Text(), body["code"]), Purpose.STOP_MAIL)
        choose_mail(link.community, str(link.member), stops=True)
    else:
        _, member, state = _signed_in(community)
        choose_mail(state.community, member.entrant, stops)
    return protect(Response(status=204))


def _signed_in(community: str) -> tuple[Viewer, Member, State]:
    viewer, state = admit_to_community(community)
    if not (viewer and viewer.member and state and viewer.community == state.community):
        raise sign_in()
    return viewer, viewer.member, state


def _place(board: Board, member: Member, state: State) -> Place:
    current = cached_ranking(board, state)
    rows = current.ranking.among([member.entrant]).rows if current.ranking else []
    form = board.display.score_format or ScoreFormat()
    return Place(board, name_of(board), current.state, next(iter(rows), None), form)


def _claims(member: Member) -> list[Claim]:
    """On boards that they can no longer see too."""
    own = {"community": member.community, "entrant": member.entrant}
    payouts = list(Payout.each("created_at", state=PayoutState.AWAITING_CLAIM, **own))
    boards = {each.id: each for each in Board.each(id__in=[payout.board for payout in payouts])}
    return [
        Claim(board, name_of(board), payout) for payout in payouts if (board := boards[payout.board]).campaign
    ]
