"""Members, their groups and their fields."""

from typing import Any

from marshmallow import fields, post_dump

from app.communities.members import Status
from app.http.fields import Choice, Identifier, Instant, Items, Number, Object, Schema, SeparateItems, Text

EMAIL = (r"[^@\s]+@[^@\s]+", "must be an email address.")
MOST_AT_ONCE = 1_000


class Label(Identifier):
    """Text or a whole number, kept as whichever it is."""

    def _serialize(self, value: Any, *_: Any, **__: Any) -> Any:
        return value

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        text = super()._deserialize(value)
        return value if type(value) is int and abs(value) < 2**53 else text


class ProfileSchema(Schema):
    read_only = ("_id", "id", "coins", "xp", "createdAt")

    username = Text(1, 100)
    email = Text(3, 254, pattern=EMAIL, allow_none=True)
    display_name = Text(0, 100, data_key="displayname", allow_none=True)
    external_id = Identifier(200, data_key="externalId", allow_none=True)
    roles = Items(Identifier(), 200)
    tags = Items(Identifier(), 200)
    status = Choice((Status.ACTIVE, Status.SUSPENDED))
    tier = Label(100, allow_none=True)
    level = Label(100, allow_none=True)
    badges = Items(Text(1, 200), 100)


class NewUserSchema(ProfileSchema):
    username = Text(1, 100, required=True)


class ManyUsersSchema(Schema):
    users = SeparateItems(Object(ProfileSchema), MOST_AT_ONCE, required=True)


class UserSchema(Schema):
    id = fields.String(data_key="_id", required=True)
    number = fields.Integer(data_key="id", required=True)
    username = fields.String(required=True)
    email = fields.String(required=True, allow_none=True)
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


class GroupSchema(Schema):
    id = fields.String(data_key="_id", required=True, dump_only=True)
    name = Text(1, 100, required=True)
