"""How members get in with no program of the community's: links, sessions, signing up and signing in."""

from typing import Any

from flask import request
from marshmallow import fields

from app.actions.access.links import create_links
from app.actions.access.sessions import ask_to_sign_in, end_session, open_session
from app.actions.access.sign_ups import Applicant, decide_sign_up, sign_up
from app.api.campaigns.access import actor, credential, for_members, requires, viewer, visible_board
from app.api.campaigns.envelope import PageQuery, Paging, Reply, Routes, View, warn
from app.api.campaigns.members import TokenSchema
from app.boards.catalog import catalog, community_of, unknown_board
from app.boards.sign_ups import SignUp, SignUpState, waiting_sign_ups
from app.boards.teams import LONGEST_TEAM_NAME
from app.communities.credentials import Permission
from app.communities.directory import find_member
from app.communities.links import MOST_DAYS, PERSONAL_DAYS
from app.http.callers import admit_guest
from app.http.fields import Choice, Flag, Instant, Mailbox, Schema, Text, Whole
from app.http.guards import guard, refuses
from app.http.strangers import asked_language, count_address, count_client
from app.queries.admission import takes_sign_ups
from app.storage.clock import clock
from app.storage.documents import object_id

routes = Routes("Sessions", __name__, url_prefix="/v1")


class NewLinkSchema(Schema):
    leaderboard = Text(1, 300, doc="The page that it opens, by `_id` or slug. Else the member's home page.")
    expiresInDays = Whole(1, MOST_DAYS, load_default=PERSONAL_DAYS)


class LinkSchema(Schema):
    url = fields.String(required=True)
    expires_at = Instant(data_key="expiresAt", required=True)


class NewSessionSchema(Schema):
    code = Text(1, 200, required=True, doc="What follows `#code=` in a link.")


class SignInSchema(Schema):
    communityId = Text(required=True)
    email = Mailbox(required=True)


class NewSignUpSchema(Schema):
    display_name = Text(1, 100, data_key="displayName", required=True)
    email = Mailbox(required=True)
    accepts_terms = Flag(data_key="acceptTerms")
    terms = Text(
        data_key="termsId", doc="The public page sends this, to accept only the wording that it showed."
    )
    team = Text(1, LONGEST_TEAM_NAME, allow_none=True)
    division = Text(1, 100, data_key="group", allow_none=True)


class SignedUpSchema(Schema):
    state = Choice(SignUpState, required=True)
    token = fields.String(metadata={"description": "Once it is accepted."})
    expiresAt = Instant()
    code = fields.String(metadata={"description": "Without mail: it opens a session once staff approve."})


class SignUpSchema(Schema):
    id = fields.String(data_key="_id", required=True)
    board = fields.String(data_key="leaderboardId", required=True)
    display_name = fields.String(data_key="displayName", required=True)
    email = fields.String(required=True)
    is_confirmed = fields.Boolean(data_key="emailConfirmed", required=True)
    team = fields.String(required=True, allow_none=True)
    division = fields.String(data_key="group", required=True, allow_none=True)
    member = fields.String(data_key="userId", required=True, allow_none=True)
    created_at = Instant(data_key="createdAt", required=True)


class AcknowledgedSchema(Schema):
    at = Instant(required=True)


def for_anyone(view: View) -> View:
    return guard(admit_guest, 429, security=[], **{"x-permission": "none"})(view)


@routes.post("/users/<path:user>/links")
@requires(Permission.CREATE_USER)
@routes.body(NewLinkSchema, required=False)
@routes.replies(LinkSchema, "Create link success.", 201)
def create_link(body: dict[str, Any], user: str) -> object:
    """Make a personal link, which signs this member in"""
    member = find_member(viewer().community, user)
    board = visible_board(body["leaderboard"]) if "leaderboard" in body else None
    if not viewer().sees_claims:
        warn(["Without the permission payouts, a key's links neither claim prizes nor show voucher codes."])
    elif not viewer().sees_codes:
        warn(["Without the permission payouts, a key's links do not show voucher codes."])
    days, granted = body["expiresInDays"], credential().permissions
    return create_links(actor(), [member], request.host_url, board, days, granted)[0]._asdict()


@routes.post("/sessions")
@for_anyone
@refuses(401, 403, 404, 409)
@routes.body(NewSessionSchema)
@routes.replies(TokenSchema, "Create session success.", 201)
def create_session(body: dict[str, Any]) -> object:
    """Trade a link's code for a member token that lasts 30 days"""
    return open_session(body["code"], asked_language())


@routes.delete("/sessions/current")
@for_members
@routes.replies(AcknowledgedSchema, "Delete session success.")
def delete_session() -> dict[str, object]:
    """Sign out: end the token that is sent"""
    end_session(credential())
    return {"at": clock.now()}


@routes.post("/sign-in")
@for_anyone
@refuses(404)
@routes.body(SignInSchema)
@routes.replies(AcknowledgedSchema, "If this is a member's address, a link is on its way.", 202)
def request_sign_in(body: dict[str, Any]) -> dict[str, object]:
    """Mail a link that works once, for 15 minutes"""
    count_client()
    count_address(body["email"])
    ask_to_sign_in(body["communityId"], body["email"], asked_language())
    return {"at": clock.now()}


@routes.post("/leaderboards/<id>/sign-ups")
@for_anyone
@refuses(403, 404, 409)
@routes.body(NewSignUpSchema)
@routes.replies(SignedUpSchema, "Sign up success.", 201, also=202)
def create_sign_up(body: dict[str, Any], id: str) -> Reply:
    """Sign up for a leaderboard, named by its `_id`"""
    count_client()
    community = community_of(identifier) if (identifier := object_id(id)) else None
    board = catalog(community).get(identifier) if community and identifier else None
    if not (board and takes_sign_ups(board)):
        raise unknown_board(id)
    applicant = Applicant(**body | {"display_name": body["display_name"].strip()}, language=asked_language())
    state, session, code = sign_up(board, applicant, count_address)
    if session:
        return Reply({"state": state, "token": session.secret, "expiresAt": session.credential.expires_at})
    return Reply({"state": state} | ({"code": code} if code else {}), 202)


@routes.get("/leaderboards/<id>/sign-ups")
@requires(Permission.CREATE_USER)
@routes.query(PageQuery)
@routes.replies(SignUpSchema, "Read sign-ups success.", many=True)
def list_sign_ups(id: str, paging: Paging) -> Reply:
    """List the sign-ups that wait for approval, oldest first"""
    board = visible_board(id)
    return paging.reply(
        *waiting_sign_ups(board.community, board.id, clock.now(), paging.offset, paging.limit)
    )


@routes.post("/sign-ups/<signUpId>/accept")
@requires(Permission.CREATE_USER)
@routes.replies(SignUpSchema, "Accept sign-up success.")
def accept_sign_up(signUpId: str) -> SignUp:
    """Make the member, and enter them"""
    return decide_sign_up(actor(), signUpId, accepts=True)


@routes.post("/sign-ups/<signUpId>/reject")
@requires(Permission.CREATE_USER)
@routes.replies(SignUpSchema, "Reject sign-up success.")
def reject_sign_up(signUpId: str) -> SignUp:
    """Forget the sign-up"""
    return decide_sign_up(actor(), signUpId, accepts=False)
