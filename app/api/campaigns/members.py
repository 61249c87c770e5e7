"""Members, who are called users on the wire."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, cast

from flask import Response
from marshmallow import fields
from msgspec import structs

from app.actions.communities.keys import TOKEN_LIFETIME, create_token, revoke_tokens
from app.actions.members.changes import create_member, erase_member, update_member, upsert_members
from app.actions.members.roster import Profile
from app.api.campaigns.access import actor, credential, for_members, requires, viewer
from app.api.campaigns.envelope import PageQuery, Paging, Reply, Routes, warn
from app.api.campaigns.payouts import presented_payouts
from app.api.campaigns.rejections import rejections, separated
from app.api.campaigns.schemas.members import (
    ManyUsersSchema,
    NewUserSchema,
    UpsertedSchema,
    UserChangesSchema,
    UserSchema,
)
from app.api.campaigns.schemas.payouts import PayoutSchema
from app.communities.credentials import Permission
from app.communities.directory import find_member
from app.communities.listing import list_members
from app.communities.member_groups import MemberGroupKind, MemberGroups
from app.communities.members import Member, Status
from app.http.downloads import download
from app.http.fields import Instant, Schema, Text, Whole
from app.ledger.wallets import balances
from app.queries.exports import members_file
from app.results.payouts import Payout
from app.storage.spreadsheets import FileFormat

routes = Routes("Members", __name__, url_prefix="/v1")


class SearchQuery(PageQuery):
    search = Text(doc="Any id, or the start of a username, email or word of a display name.")
    role = Text(doc="Only members with this role, by name or id.")
    tag = Text(doc="Only members with this tag, by name or id.")
    status = Text(doc="Only members who are `active`, or `suspended`.")


class NewTokenSchema(Schema):
    expiresInSeconds = Whole(1, 86_400, load_default=int(TOKEN_LIFETIME.total_seconds()))


class TokenSchema(Schema):
    secret = fields.String(data_key="token", required=True)
    expires_at = Instant(attribute="credential.expires_at", data_key="expiresAt", required=True)


class RevokedSchema(Schema):
    revoked = fields.Integer(required=True, metadata={"description": "How many tokens were still good."})


@routes.post("/users")
@requires(Permission.CREATE_USER)
@routes.body(NewUserSchema)
@routes.replies(UserSchema, "Create user success.", 201)
def create_user(profile: Profile) -> dict[str, object]:
    """Create a member"""
    return _presented([create_member(actor(), profile)])[0]


@routes.put("/users")
@requires(Permission.CREATE_USER)
@routes.body(ManyUsersSchema)
@routes.replies(UpsertedSchema, "Upsert users success.")
def upsert_users(body: dict[str, Any]) -> dict[str, object]:
    """Create or update up to 1,000 members, by `externalId`, else by username"""
    profiles, errors = separated(body["users"], "users")
    created, updated, rejected = upsert_members(actor(), list(profiles.values()))
    indexes = list(profiles)
    errors |= {indexes[number]: error for number, error in rejected.items()}
    return {"created": created, "updated": updated, "rejected": rejections(errors)}


@routes.get("/users")
@requires(Permission.GET_USER_DATA)
@routes.query(SearchQuery)
@routes.replies(UserSchema, "Read users success.", many=True)
def list_users(paging: Paging, search: str | None = None, status: str | None = None, **named: str) -> Reply:
    """List members, oldest first"""
    community = viewer().community
    found = {kind: MemberGroups(community).find(MemberGroupKind(kind), name) for kind, name in named.items()}
    unknown = [
        f"{kind} {named[kind]} is not a {kind} of this community." for kind in found if not found[kind]
    ]
    if status not in (None, Status.ACTIVE, Status.SUSPENDED):
        unknown.append(f"status {status} is neither active nor suspended.")
    if unknown:
        warn(unknown)
        return paging.reply([], 0)
    groups, wanted = filter(None, found.values()), Status(status) if status else None
    members, total = list_members(community, paging.offset, paging.limit, search, groups, wanted)
    return paging.reply(_presented(members), total)


@routes.exports("/users")
@requires(Permission.GET_USER_DATA)
def export_users(file_format: FileFormat) -> Response:
    """Export every member, oldest first"""
    return download(file_format, members_file(file_format, viewer().community), "members")


@routes.get("/users/<path:user>")
@requires(Permission.GET_USER_DATA)
@routes.replies(UserSchema, "Read user success.")
def get_user(user: str) -> dict[str, object]:
    """Read a member by any id, username or email"""
    return _presented([find_member(viewer().community, user)])[0]


@routes.patch("/users/<path:user>")
@requires(Permission.CREATE_USER)
@routes.body(UserChangesSchema)
@routes.replies(UserSchema, "Update user success.")
def edit_user(body: dict[str, Any], user: str) -> dict[str, object]:
    """Change a member; every leaderboard shows it in its next read"""
    reason = body.pop("reason", None)
    return _presented([update_member(actor(), user, cast(Profile, body), reason)])[0]


@routes.delete("/users/<path:user>")
@requires(Permission.CREATE_USER)
@routes.replies(UserSchema, "Delete user success.")
def delete_user(user: str) -> dict[str, object]:
    """Erase a member; archives keep an anonymous row"""
    return _presented([erase_member(actor(), user)])[0]


@routes.post("/users/<path:user>/tokens")
@requires(Permission.CREATE_USER)
@routes.body(NewTokenSchema, required=False)
@routes.replies(TokenSchema, "Create token success.", 201)
def create_user_token(body: dict[str, Any], user: str) -> object:
    """Issue a short-lived token that acts as this member"""
    member, lifetime = find_member(viewer().community, user), timedelta(seconds=body["expiresInSeconds"])
    if not viewer().sees_claims:
        warn(["Without the permission payouts, a key's tokens neither claim prizes nor show voucher codes."])
    elif not viewer().sees_codes:
        warn(["Without the permission payouts, a key's tokens do not show voucher codes."])
    return create_token(member, lifetime, credential().permissions)


@routes.post("/users/<path:user>/tokens/revoke")
@requires(Permission.CREATE_USER)
@routes.replies(RevokedSchema, "Revoke tokens success.")
def revoke_user_tokens(user: str) -> dict[str, int]:
    """End all of this member's tokens at once, as when they sign out"""
    return {"revoked": revoke_tokens(actor(), find_member(viewer().community, user))}


@routes.get("/users/me/payouts")
@for_members
@routes.query(PageQuery)
@routes.replies(PayoutSchema, "Read payouts success.", many=True)
def list_own_payouts(paging: Paging) -> Reply:
    """List the token's member's payouts, newest first, also on leaderboards that they cannot see"""
    own = {"community": viewer().community, "entrant": credential().subject}
    payouts = Payout.some(paging.offset, paging.limit, "-created_at", "id", **own)
    return paging.reply(presented_payouts(payouts), Payout.how_many(**own))


def _presented(members: Sequence[Member]) -> list[dict[str, object]]:
    groups = MemberGroups(viewer().community)
    wallets = balances(viewer().community, (member.entrant for member in members))
    return [
        {
            **structs.asdict(member),
            **structs.asdict(wallets[member.entrant]),
            "roles": [role.name for role in groups.expand(member.roles)],
            "tags": [tag.name for tag in groups.expand(member.tags)],
        }
        for member in members
    ]
