"""Joining a leaderboard, and leaving it."""

from collections.abc import Mapping, Sequence
from typing import Any

from marshmallow import fields

from app.actions.entries.changes import Application, enter, withdraw
from app.actions.entries.leaders import MOST_RANKS, enter_leaders
from app.actions.entries.open_period import already_scored
from app.actions.scores.events import MOST_SUBMISSIONS
from app.api.campaigns.access import actor, credential, requires, viewer, visible_board
from app.api.campaigns.envelope import PageQuery, Paging, Reply, Routes
from app.api.campaigns.rejections import rejections, separated
from app.api.campaigns.schemas.members import PersonSchema, RejectionSchema
from app.api.campaigns.schemas.teams import TeamSchema
from app.boards.board import Board
from app.boards.entries import Entry, EntryRequest, accepted_terms, list_entries
from app.boards.teams import LONGEST_TEAM_NAME, Team, team_named, teams_of
from app.communities.credentials import Permission
from app.communities.directory import find_member
from app.communities.members import load_members
from app.errors import ForbiddenError
from app.http.fields import Flag, Identifier, Instant, Object, Schema, SeparateItems, Text, Whole
from app.http.warnings import warn
from app.queries.oversight.entry_requests import without_lapsed_requests
from app.queries.viewers.masking import Person
from app.queries.viewers.permissions import ME
from app.results.periods import find_period
from app.rules.divisions import DivisionRules
from app.storage.clock import clock

routes = Routes("Entries", __name__, url_prefix="/v1/leaderboards/<id>/entries")


class ApplicationSchema(Schema):
    user = Identifier(required=True, doc="With a member token, `me`.")
    accepts_terms = Flag(data_key="acceptTerms")
    team = Identifier(
        LONGEST_TEAM_NAME,
        allow_none=True,
        doc="By name or `_id`. A new name makes a team, and null takes the member out of theirs.",
    )
    division = Identifier(100, data_key="group", allow_none=True, doc="One of `groups.names`.")


class NewEntriesSchema(Schema):
    entries = SeparateItems(Object(ApplicationSchema), MOST_SUBMISSIONS, required=True)
    createUsers = Flag(load_default=False)


class LeadersSchema(Schema):
    leaderboard = Identifier(required=True, doc="The one that they come from, by `_id` or slug.")
    period = Identifier(required=True, doc="An archived one of it, by `_id` or label.")
    top = Whole(1, MOST_RANKS, required=True, doc="The last rank that is entered, in each group.")
    acceptTerms = Flag(load_default=False)
    group = Identifier(100, doc="One of `groups.names`. Without it, each keeps the one that they had.")


class EntriesQuery(PageQuery):
    user = Text(1, 300, doc="Only this member's.")
    team = Text(1, LONGEST_TEAM_NAME, doc="Only this team's, by name or `_id`.")
    division = Text(1, 100, data_key="group", doc="Only those in this one of `groups.names`.")


class EnteredSchema(Schema):
    entered = fields.Integer(required=True)
    changed = fields.Integer(required=True, metadata={"description": "Moved, or accepted newer terms."})
    duplicates = fields.Integer(required=True)
    waiting = fields.Integer(
        required=True, metadata={"description": "Rejected as `ALREADY_SCORED`, and kept as an entry request."}
    )
    rejected = fields.List(fields.Nested(RejectionSchema), required=True)


class EnteredLeadersSchema(EnteredSchema):
    users = fields.List(
        fields.Nested(PersonSchema),
        required=True,
        metadata={"description": "By rank. `rejected` has their indexes."},
    )


class EntryRequestSchema(Schema):
    id = fields.String(data_key="_id", required=True)
    team = fields.Nested(TeamSchema, required=True, allow_none=True)
    group = fields.String(required=True, allow_none=True)
    withdraws = fields.Boolean(required=True)
    requestedAt = Instant(required=True)


class ContestEntrySchema(Schema):
    user = fields.Nested(PersonSchema, required=True)
    team = fields.Nested(TeamSchema, required=True, allow_none=True)
    group = fields.String(required=True, allow_none=True)
    enteredAt = Instant(required=True)
    terms = fields.String(required=True, allow_none=True, metadata={"description": "As they were accepted."})
    request = fields.Nested(EntryRequestSchema, required=True, allow_none=True)


@routes.post("")
@requires(Permission.LEADERBOARD, or_member=True)
@routes.body(NewEntriesSchema)
@routes.replies(EnteredSchema, "Enter leaderboard success.")
def enter_leaderboard(body: dict[str, Any], id: str) -> dict[str, object]:
    """Enter up to 1,000 members; one that is rejected fails no other"""
    board = visible_board(id)
    sent, errors = separated(body["entries"], "entries")
    if body["createUsers"]:
        credential().require(Permission.CREATE_USER)
    applications = list(map(_application, sent.values()))
    result = enter(actor(), board.id, applications, body["createUsers"])
    _warn_if_open_to_all(board)
    has_fixed_groups = board.terms.divisions and board.terms.divisions.names
    if has_fixed_groups and any(each.get("division", "") is None for each in sent.values()):
        warn(["A null group changes nothing: every entry is in one of groups.names."])
    indexes = list(sent)
    errors |= {indexes[number]: error for number, error in result.rejected.items()}
    return vars(result) | {"rejected": rejections(errors)}


@routes.post("/from-period")
@requires(Permission.LEADERBOARD)
@routes.body(LeadersSchema)
@routes.replies(EnteredLeadersSchema, "Enter leaderboard success.")
def enter_from_period(body: dict[str, Any], id: str) -> dict[str, object]:
    """Enter the top ranks of a finished period of another leaderboard"""
    board = visible_board(id)
    period = find_period(visible_board(body["leaderboard"]), body["period"], clock.now())
    members, result = enter_leaders(
        actor(), board, period, body["top"], body["acceptTerms"], body.get("group")
    )
    _warn_if_open_to_all(board)
    return vars(result) | {
        "rejected": rejections(result.rejected),
        "users": list(map(Person.in_full, members)),
    }


@routes.get("")
@requires(Permission.LEADERBOARD, or_member=True)
@routes.query(EntriesQuery)
@routes.replies(ContestEntrySchema, "Read entries success.", many=True)
def get_entries(id: str, paging: Paging, user: str = "", team: str = "", division: str = "") -> Reply:
    """List entries, earliest first; a member token gets its own"""
    board, member = visible_board(id), viewer().member
    member = find_member(board.community, _reference(user)) if user else member
    only: dict[str, object] = {"entrant": member.entrant} if member else {}
    only |= {"team": team_named(board.community, board.id, team)[0].id} if team else {}
    only |= {"division": (board.terms.divisions or DivisionRules()).spelling(division)} if division else {}
    entries, total = list_entries(board.community, paging.offset, paging.limit, board=board.id, **only)
    return paging.reply(presented_entries(entries), total)


@routes.delete("/<path:user>")
@requires(Permission.LEADERBOARD, or_member=True)
@routes.replies(ContestEntrySchema, "Withdraw entry success.")
def withdraw_entry(id: str, user: str) -> dict[str, object]:
    """Withdraw a member from the open period and later ones

    A member's own withdrawal from a team that has scored gets a 409, and is kept as an entry request.
    """
    board = visible_board(id)
    member = find_member(board.community, _reference(user))
    if (entry := withdraw(actor(), board.id, member)) is None:
        raise already_scored()
    return presented_entries([entry])[0]


def _warn_if_open_to_all(board: Board) -> None:
    if not board.terms.reads_entries:
        warn(["entry.mode is automatic, so members are ranked whether or not they enter."])


def _application(sent: dict[str, Any]) -> Application:
    return Application(**sent)._replace(
        user=_reference(sent["user"]), leaves_team=sent.get("team", "") is None
    )


def _reference(user: str) -> str:
    if (member := viewer().member) is None:
        return user
    if user != ME:
        raise ForbiddenError(f"A member token acts only for its own member; name the user {ME}.")
    return f"_id:{member.entrant}"


def presented_entries(entries: Sequence[Entry]) -> list[dict[str, object]]:
    members = load_members(viewer().community, (entry.entrant for entry in entries))
    teams, terms = teams_of(viewer().community, entries), accepted_terms(entries)
    return [
        {
            "user": Person.in_full(members[entry.entrant])._replace(shows_external_id=viewer().sees_all),
            "team": teams.get(str(entry.team)),
            "group": entry.division,
            "enteredAt": entry.entered_at,
            "terms": terms.get(entry.terms),
            "request": _presented_request(entry.request, teams) if entry.request else None,
        }
        for entry in without_lapsed_requests(entries, clock.now())
    ]


def _presented_request(request: EntryRequest, teams: Mapping[str, Team]) -> dict[str, object]:
    return {
        "id": request.id,
        "team": teams.get(str(request.team)),
        "group": request.division,
        "withdraws": request.withdraws,
        "requestedAt": request.made_at,
    }
