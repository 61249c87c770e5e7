"""Members, their groups and their fields."""

from typing import Any

from marshmallow import fields, post_dump

from app.communities.members import Status
from app.http.fields import Choice, Instant, Number, Object, Schema, SeparateItems, Text
from app.http.profiles import Label, ProfileSchema

MOST_AT_ONCE = 1_000


class NewUserSchema(ProfileSchema):
    username = Text(1, 100, required=True)


class UserChangesSchema(ProfileSchema):
    reason = Text(1, 1_000, multiline=True, doc="For the audit log, as when a member is suspended.")


class ManyUsersSchema(Schema):
    users = SeparateItems(Object(ProfileSchema), MOST_AT_ONCE, required=True)


class UserSchema(Schema):
    id = fields.String(data_key="_id", required=True)
    number = fields.Integer(data_key="id", required=True)
    username = fields.String(required=True)
    email = fields.String(required=True, allow_none=True)
    unconfirmed_email = fields.String(
        data_key="unconfirmedEmail",
        allow_none=True,
        metadata={"description": "What they typed, if they signed up with no mail server."},
    )
    display_name = fields.String(data_key="displayname", required=True, allow_none=True)
    external_id = fields.String(data_key="externalId", required=True, allow_none=True)
    roles = fields.List(fields.String(), required=True)
    tags = fields.List(fields.String(), required=True)
    status = Choice(Status, required=True)
    tier = Label(required=True, allow_none=True)
    level = Label(required=True, allow_none=True)
    badges = fields.List(fields.String(), required=True)
    coins = Number(required=True)
    xp = Number(required=True)
    created_at = Instant(data_key="createdAt", required=True)


class PersonSchema(Schema):
    id = fields.String(data_key="_id", required=True)
    number = fields.Integer(data_key="id", required=True)
    username = fields.String(required=True)
    display_name = fields.String(data_key="displayName", required=True)
    external_id = fields.String(
        data_key="externalId", allow_none=True, metadata={"description": "For API keys only."}
    )

    @post_dump(pass_original=True)
    def withhold(self, person: dict[str, Any], original: Any, **_: object) -> dict[str, Any]:
        if not original.shows_external_id:
            del person["externalId"]
        return person


class RejectionSchema(Schema):
    index = fields.Integer(required=True)
    code = fields.String(required=True)
    detail = fields.String(required=True)


class UpsertedSchema(Schema):
    created = fields.Integer(required=True)
    updated = fields.Integer(required=True)
    rejected = fields.List(fields.Nested(RejectionSchema), required=True)


class NewGroupSchema(Schema):
    name = Text(1, 100, required=True)


class GroupSchema(NewGroupSchema):
    id = fields.String(data_key="_id", required=True, dump_only=True)
