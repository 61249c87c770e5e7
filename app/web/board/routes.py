"""The page, and what a member can do from it: join, withdraw and claim."""

from functools import partial

from flask import Blueprint, Response, request
from marshmallow import fields
from werkzeug.exceptions import UnsupportedMediaType
from werkzeug.http import generate_etag

from app.actions.entries.changes import Application, enter, withdraw
from app.actions.entries.requests import cancel_request
from app.actions.payouts.claims import claim_payout
from app.boards.days import today
from app.boards.entries import terms_id
from app.boards.teams import LONGEST_TEAM_NAME
from app.communities.members import Member
from app.errors import ConflictError, InvalidError
from app.http.bodies import json_body
from app.http.caching import share_between_guests
from app.http.fields import Identifier, Text
from app.http.parsing import load_field
from app.journal.audit import Actor
from app.queries.caching.shared_pages import next_change, shared_page
from app.queries.team_choices import find_team
from app.results.payouts import find_payout, unknown_payout
from app.rules.instants import iso
from app.storage.clock import clock
from app.web.base.headers import protect
from app.web.board.batches import answer_in_a_batch
from app.web.board.choices import Choices, asked_priority, is_on_a_wall
from app.web.board.locales import read_figure
from app.web.board.pacing import REFRESH_HEADER, pacer
from app.web.board.page import draw_page, draw_prizes_page
from app.web.board.rendering import respond
from app.web.board.screen import draw_screen
from app.web.board.visits import Visit, admit_visitor, not_shown, sign_in

PREFIX = "/c"

routes = Blueprint("board", __name__, url_prefix=f"{PREFIX}/<community>/<slug>")

_ANSWERS = fields.Dict(Text(1, 100), Text(0, 2_000, multiline=True))


@routes.get("")
def page(community: str, slug: str) -> Response:
    with pacer.admitting(asked_priority()):
        return answer_in_a_batch(community, slug, _page)


def _page(visit: Visit) -> Response:
    choices = Choices.asked()
    # An ETag names the state at which the page was drawn, and then its content.
    stamp, held = _stamp(visit, choices), request.if_none_match.as_set(include_weak=True)
    if etag := next((each for each in held if each.startswith(stamp)), None):
        response = respond("", 304)
    else:
        html, content = _drawn(visit, choices) if visit.actor else _drawn_for_guests(visit, choices)
        response = respond("", 304) if any(each.endswith(content) for each in held) else respond(html)
        etag = stamp + content
    response.set_etag(etag)
    # The countdown goes by this, since a device's own clock may be wrong.
    response.headers["Laurel-Time"] = iso(clock.now())
    response.headers[REFRESH_HEADER] = str(pacer.wait)
    if visit.actor is None:
        share_between_guests()
    return response


def _drawn(visit: Visit, choices: Choices) -> tuple[bytes, str]:
    """The page, and its digest."""
    draw = draw_screen if is_on_a_wall() else draw_page if visit.sees_board else draw_prizes_page
    html = draw(visit, choices).encode()
    return html, generate_etag(html)


def _drawn_for_guests(visit: Visit, choices: Choices) -> tuple[bytes, str]:
    key = "guest", choices, request.host_url, today(visit.board, clock.now())
    return shared_page(visit.board, visit.state, key, partial(_drawn, visit, choices))


@routes.post("/claims/<payout>")
def claim(community: str, slug: str, payout: str) -> Response:
    visit, actor, member = _acting_member(community, slug)
    found = find_payout(visit.board.community, payout)
    if found.board != visit.board.id:
        raise unknown_payout(payout)
    visit.viewer.check_may_claim()
    answers = load_field("fields", _ANSWERS, json_body().get("fields", {}))
    numbers = {field.name for field in found.entitlement.claim_fields if field.is_number}
    answers = {name: read_figure(text) if name in numbers else text for name, text in answers.items()}
    claim_payout(actor, payout, answers, member.entrant)
    return protect(Response(status=204))


@routes.post("/join")
def join(community: str, slug: str) -> Response:
    """The field `terms` names the wording that the member accepts, which must still be the board's."""
    visit, actor, member = _acting_member(community, slug)
    if not visit.sees_board:
        raise not_shown()
    sent, terms = (
        load_field("fields", _ANSWERS, json_body().get("fields", {})),
        visit.campaign.entry_rules.terms,
    )
    accepted = sent.get("terms")
    if terms and accepted and accepted != str(terms_id(visit.board.id, terms)):
        raise ConflictError("The terms have changed since they were read.", "TERMS_CHANGED")
    team = _team(visit, sent)
    application = Application(f"_id:{member.entrant}", bool(accepted), team, sent.get("group"))
    result = enter(actor, visit.board.id, [application])
    if result.rejected and not result.waiting:
        raise result.rejected[0]
    return protect(Response(status=202 if result.waiting else 204))


@routes.post("/withdraw")
def leave(community: str, slug: str) -> Response:
    visit, actor, member = _acting_member(community, slug)
    if not visit.sees_board:
        raise not_shown()
    return protect(Response(status=204 if withdraw(actor, visit.board.id, member) else 202))


@routes.post("/cancel-request")
def take_back(community: str, slug: str) -> Response:
    visit, _, member = _acting_member(community, slug)
    if not visit.sees_board:
        raise not_shown()
    cancel_request(visit.board, member)
    return protect(Response(status=204))


def _team(visit: Visit, sent: dict[str, str]) -> str | None:
    """Only `new_team` makes one, so that a typo does not."""
    if sent.keys().isdisjoint(("team", "new_team")):
        return None
    picked, new = (sent.get(name, "").strip() for name in ("team", "new_team"))
    if bool(picked) == bool(new):
        raise InvalidError("Give either team or new_team.", "TEAM_REQUIRED")
    name: str = load_field("team", Identifier(LONGEST_TEAM_NAME), picked or new)
    return find_team(visit.board.community, visit.board.id, name).name if picked else name


def _stamp(visit: Visit, choices: Choices) -> str:
    """It changes with all that the page shows."""
    board, viewer = visit.board, visit.viewer
    who = viewer.member and (viewer.member.entrant, viewer.sees_codes, viewer.sees_claims)
    seen = visit.state, board.id, next_change(board, clock.now()), who, choices, today(board, clock.now())
    return generate_etag(repr(seen).encode())


def _acting_member(community: str, slug: str) -> tuple[Visit, Actor, Member]:
    visit = admit_visitor(community, slug)
    if visit.actor is None or visit.viewer.member is None:
        raise sign_in()
    # No other site can send JSON here, which holds even behind a proxy that turns a cookie into the token.
    if not request.is_json:
        raise UnsupportedMediaType("Send this as application/json.")
    return visit, visit.actor, visit.viewer.member
