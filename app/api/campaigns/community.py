"""The key's community: its settings, roles, tags, user fields and audit log."""

from typing import Any

from marshmallow import fields

from app.actions.communities.setup import (
    create_field,
    create_group,
    delete_field,
    delete_group,
    set_self_report,
    update_community,
)
from app.api.campaigns.access import actor, community_fields, requires, viewer
from app.api.campaigns.envelope import PageQuery, Paging, Reply, Routes
from app.api.campaigns.schemas.members import GroupSchema, NewGroupSchema
from app.communities.community import MOST_ORIGINS, Community
from app.communities.credentials import Permission
from app.communities.directory import Directory
from app.communities.fields import NUMERICAL_TYPES, TEXT_TYPES, UserField, find_field
from app.communities.member_groups import MemberGroup, MemberGroupKind
from app.http.campaign_settings.objects import RulesSchema, ValueSchema
from app.http.currencies import CurrencySchema
from app.http.fields import Choice, Flag, Instant, Items, Number, Object, Origin, Schema, Text, Whole
from app.journal.audit import audit_trail
from app.rules.cash import MOST_OWN_CURRENCIES
from app.rules.metrics import METRIC
from app.rules.self_reports import MOST_BACKDATE_DAYS, Evidence, ReportRules, Review

routes = Routes("Community", __name__, url_prefix="/v1")


class CommunityEditSchema(Schema):
    read_only = ("_id", "createdAt")

    name = Text(1, 100)
    allow_guest_preview = Flag(data_key="allowGuestPreview")
    sends_member_mail = Flag(data_key="sendMemberMail", doc="Members hear by mail of their prizes.")
    allows_email_sign_in = Flag(data_key="allowEmailSignIn", doc="Members can have a link mailed to them.")
    allowed_origins = Items(
        Origin(),
        MOST_ORIGINS,
        data_key="allowedOrigins",
        doc="The sites whose scripts may call the API with a member token, or as a guest.",
    )
    currencies = Items(
        Object(CurrencySchema), MOST_OWN_CURRENCIES, doc="Its own units for cash prizes, such as ETH."
    )


class CommunitySchema(CommunityEditSchema):
    id = fields.String(data_key="_id", required=True)
    created_at = Instant(data_key="createdAt", required=True)


class ReportRulesSchema(RulesSchema, ValueSchema):
    struct = ReportRules

    review = Choice(Review, doc="Whether staff see a report `before` it counts, the default, or `after`.")
    evidence = Choice(Evidence, doc="Whether it needs a link or a photo. By default it is `optional`.")
    max_value = Number(data_key="maxValue", allow_none=True, doc="The most in one report.")
    backdate_days = Whole(0, MOST_BACKDATE_DAYS, data_key="backdateDays", doc="7 by default.")


class UserFieldEditSchema(Schema):
    self_report = Object(
        ReportRulesSchema,
        data_key="selfReport",
        allow_none=True,
        doc="Lets members report their own values of a numerical field. An edit replaces it whole.",
    )


class NewUserFieldSchema(UserFieldEditSchema):
    key = Text(1, 100, data_key="field", pattern=METRIC, required=True)
    name = Text(1, 100, doc="The key, if left out.")
    type = Choice(NUMERICAL_TYPES + TEXT_TYPES, required=True, doc="Only numerical fields can rank.")


class UserFieldSchema(NewUserFieldSchema):
    id = fields.String(data_key="_id", required=True)
    created_at = Instant(data_key="createdAt", required=True)


class AuditQuery(PageQuery):
    actor = Text()
    action = Text(doc="A prefix, such as `payouts.`")
    user = Text(1, 300, doc="Only entries about this member. An erased one goes by `_id` or `id`.")


class AuditEntrySchema(Schema):
    id = fields.String(data_key="_id", required=True)
    at = Instant(required=True)
    actor = fields.String(required=True)
    role = fields.String(required=True)
    action = fields.String(required=True)
    target = fields.String(required=True)
    details = fields.Dict(required=True)


@routes.get("/community")
@requires()
@routes.replies(CommunitySchema, "Read community success.")
def get_community() -> Community:
    """Read the key's community"""
    return Community.one(id=viewer().community)


@routes.patch("/community")
@requires(Permission.LEADERBOARD)
@routes.body(CommunityEditSchema)
@routes.replies(CommunitySchema, "Update community success.")
def edit_community(body: dict[str, Any]) -> Community:
    """Change the key's community"""
    return update_community(actor(), **body)


@routes.post("/communities/<communityId>/user-fields")
@requires(Permission.USER_FIELDS)
@routes.body(NewUserFieldSchema)
@routes.replies(UserFieldSchema, "Create user field success.", 201)
def create_user_field(body: dict[str, Any], communityId: str) -> UserField:
    """Create a user field"""
    community_fields(communityId)
    return create_field(
        actor(), body["key"], body.get("name", body["key"]), body["type"], body.get("self_report")
    )


@routes.patch("/communities/<communityId>/user-fields/<field>")
@requires(Permission.USER_FIELDS)
@routes.body(UserFieldEditSchema)
@routes.replies(UserFieldSchema, "Update user field success.")
def edit_user_field(body: dict[str, Any], communityId: str, field: str) -> UserField:
    """Let members report a field, or stop them with null"""
    found = find_field(community_fields(communityId), field)
    return set_self_report(actor(), found.key, body["self_report"]) if "self_report" in body else found


@routes.get("/communities/<communityId>/user-fields")
@requires(Permission.USER_FIELDS)
@routes.query(PageQuery)
@routes.replies(UserFieldSchema, "Read user fields success.", many=True)
def list_user_fields(communityId: str, paging: Paging) -> Reply:
    """List user fields"""
    return paging.of(list(community_fields(communityId).values()))


@routes.delete("/communities/<communityId>/user-fields/<field>")
@requires(Permission.USER_FIELDS)
@routes.replies(UserFieldSchema, "Delete user field success.")
def delete_user_field(communityId: str, field: str) -> UserField:
    """Delete a user field that has no events, and that no leaderboard uses"""
    community_fields(communityId)
    return delete_field(actor(), field)


@routes.get("/audit")
@requires(Permission.GET_USER_DATA)
@routes.query(AuditQuery)
@routes.replies(AuditEntrySchema, "Read audit log success.", many=True)
def get_audit(paging: Paging, user: str | None = None, **filters: str) -> Reply:
    """List administrative changes, newest first"""
    community = viewer().community
    about = Directory(community, [user], with_erased=True)[user].id if user else None
    return paging.reply(*audit_trail(community, paging.offset, paging.limit, **filters, about=about))


def _add_group_routes(kind: MemberGroupKind) -> None:
    @routes.post(f"/{kind}s", endpoint=f"create_{kind}")
    @routes.doc(summary=f"Create a {kind}")
    @requires(Permission.CREATE_USER)
    @routes.body(NewGroupSchema)
    @routes.replies(GroupSchema, f"Create {kind} success.", 201)
    def create(body: dict[str, Any]) -> MemberGroup:
        return create_group(actor(), kind, body["name"])

    @routes.get(f"/{kind}s", endpoint=f"list_{kind}s")
    @routes.doc(summary=f"List {kind}s by name")
    @requires(Permission.CREATE_USER, Permission.GET_USER_DATA, Permission.LEADERBOARD)
    @routes.query(PageQuery)
    @routes.replies(GroupSchema, f"Read {kind}s success.", many=True)
    def list_all(paging: Paging) -> Reply:
        return paging.of(list(MemberGroup.each("name", community=viewer().community, kind=kind)))

    @routes.delete(f"/{kind}s/<path:name>", endpoint=f"delete_{kind}")
    @routes.doc(summary=f"Delete a {kind} that no leaderboard names")
    @requires(Permission.CREATE_USER)
    @routes.replies(GroupSchema, f"Delete {kind} success.")
    def delete(name: str) -> MemberGroup:
        return delete_group(actor(), kind, name)


for _kind in MemberGroupKind:
    _add_group_routes(_kind)
