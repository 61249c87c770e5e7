"""Events and wallet entries."""

from typing import Any

from marshmallow import fields

from app.actions.scores.events import MOST_SUBMISSIONS
from app.api.campaigns.schemas.members import PersonSchema, RejectionSchema
from app.http.event_fields import EventFields
from app.http.fields import Choice, Flag, Identifier, Instant, Number, Object, Schema, SeparateItems, Text
from app.rules.measures import Action

ACTIONS = (Action.ADD, Action.SUBTRACT, Action.OVERWRITE)
LONGEST_KEY = 200


class NewEventSchema(Schema):
    entrant = Identifier(data_key="user", required=True)
    metric = Text(1, 100, required=True)
    value = Number(required=True)
    action = Choice(ACTIONS, doc="`add` if left out.")
    occurred_at = Instant(data_key="occurredAt", allow_none=True, doc="Now, if left out.")
    key = Identifier(LONGEST_KEY, data_key="id", allow_none=True, doc="Makes a retry count once.")
    replace = Flag(doc="Take the place of the earlier event with this `id`.")
    event_fields = EventFields(
        "Numbers and short texts for measures to read.",
        attribute="fields",
        data_key="fields",
        allow_none=True,
    )


class NewEventsSchema(Schema):
    events = SeparateItems(Object(NewEventSchema), MOST_SUBMISSIONS, required=True)
    createUsers = Flag(load_default=False)


class NewHistorySchema(Schema):
    value = fields.Raw(
        required=True,
        metadata={"type": ["number", "string", "boolean"], "description": "A number, for a numerical field."},
        error_messages={"required": "is required.", "null": "cannot be null."},
    )
    action = Choice(ACTIONS, doc="`add` if left out. A field that is not numerical is always overwritten.")
    occurred_at = Instant(data_key="occurredAt", allow_none=True)


class ReferralSchema(Schema):
    referrer = Identifier(required=True)
    referee = Identifier(required=True)
    completedAt = Instant(allow_none=True)


class LateSchema(Schema):
    index = fields.Integer(required=True)
    leaderboardId = fields.String(required=True)
    periodId = fields.String(required=True)


class OutdatedSchema(Schema):
    leaderboardId = fields.String(attribute="board.id", required=True)
    slug = fields.String(attribute="board.slug", required=True)
    periodId = fields.String(attribute="period.id", required=True)
    label = fields.String(attribute="period.label", required=True)


def outdated_periods() -> fields.Field[Any]:
    about = "The closed periods whose scores this has changed. Absent when empty."
    return fields.List(fields.Nested(OutdatedSchema), metadata={"description": about})


class VoidedSchema(Schema):
    at = Instant(required=True)
    by = fields.String(required=True)
    reason = fields.String(required=True)


class VoidedRepeatSchema(VoidedSchema):
    index = fields.Integer(required=True)


class RecordedSchema(Schema):
    recorded = fields.Integer(required=True)
    replaced = fields.Integer(required=True)
    duplicates = fields.Integer(required=True)
    late = fields.List(fields.Nested(LateSchema), required=True)
    rejected = fields.List(fields.Nested(RejectionSchema), required=True)
    voided = fields.List(
        fields.Nested(VoidedRepeatSchema),
        metadata={"description": "Duplicates of voided events, which do not count. Absent when empty."},
    )
    outdated = outdated_periods()


class EventSchema(Schema):
    _id = fields.String(required=True)
    id = fields.String(required=True, allow_none=True, metadata={"description": "The caller's own."})
    user = fields.Nested(PersonSchema, required=True)
    metric = fields.String(required=True)
    action = Choice(ACTIONS, required=True)
    value: fields.Field[Any] = fields.Raw(
        required=True, allow_none=True, metadata={"type": ["number", "string"]}
    )
    occurredAt = Instant(required=True)
    arrivedAt = Instant(required=True)
    event_fields = EventFields("Absent if it has none.", attribute="fields", data_key="fields")
    late = fields.List(fields.Nested(LateSchema), required=True)
    voided = fields.Nested(VoidedSchema, required=True, allow_none=True)
    replaces = fields.String(metadata={"description": "The `_id` of the event whose place it took, if any."})
    duplicate = fields.Boolean(metadata={"description": "In the reply to a write: whether it was a repeat."})
    outdated = outdated_periods()
