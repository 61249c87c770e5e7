"""A leaderboard as responses give it."""

from typing import Any

from marshmallow import fields

from app.api.campaigns.schemas.definition import DurationSchema, KeptAsSent, PerformanceDisplaySchema
from app.api.campaigns.schemas.members import GroupSchema
from app.http.fields import Instant, Schema


class ListedMemberSchema(Schema):
    number = fields.Integer(data_key="id", required=True)
    id = fields.String(data_key="_id", required=True)
    username = fields.String(required=True)
    email = fields.String(required=True, allow_none=True)


class CircleSchema(Schema):
    users = fields.List(fields.Nested(ListedMemberSchema), required=True)
    roles = fields.List(fields.Nested(GroupSchema), required=True)
    tags = fields.List(fields.Nested(GroupSchema), required=True)


def _for_keys() -> fields.Field[Any]:
    return fields.Nested(CircleSchema, metadata={"description": "For API keys only."})


class LeaderboardSchema(KeptAsSent):  # type: ignore[misc]
    """Only `_id` is always present, because `fields=` can leave out any other."""

    _id = fields.String(required=True)
    communityID = fields.String()
    kind = fields.String()
    name = fields.String()
    slug = fields.String()
    description = fields.String()
    image = fields.String()
    rankBy = fields.String()
    displayedFields = fields.List(fields.String())
    displayFieldsOrder = fields.List(fields.String())
    timeFilters = fields.List(fields.String())
    performanceDisplay = fields.Nested(PerformanceDisplaySchema)
    duration = fields.Nested(DurationSchema)
    rankedUserRoles = _for_keys()
    viewPermissionUserRoles = _for_keys()
    excludedFromRank = _for_keys()
    excludedFromPrizes = _for_keys()
    enabled = fields.Boolean()
    previewEnabled = fields.Boolean()
    selected = fields.Boolean()
    displayOrder = fields.Integer()
    order = fields.Integer()
    endedAt = Instant(doc="When it was ended by hand.")
    updatedAt = Instant()
    createdAt = Instant()
