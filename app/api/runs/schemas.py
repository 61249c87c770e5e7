"""The bodies of the routes for keys."""

from typing import Any

from marshmallow import fields, post_load

from app.api.campaigns.schemas.members import PersonSchema
from app.boards.prize_rows import MOST_PRIZE_ROWS
from app.http.campaign_settings.prizes import PrizeRowSchema
from app.http.fields import Choice, Flag, Identifier, Items, Object, Schema, Text, Whole
from app.runs.friends import MOST_FRIENDS
from app.runs.run import RunState


class RunSettingsSchema(Schema):
    read_only = ("weeklyLeaderboardId",)

    max_points_per_second = Whole(1, 2**63 - 1, data_key="maxPointsPerSecond", doc="2,000 by default.")
    provisional_depth = Whole(
        data_key="provisionalDepth",
        doc="A run that enters this many ranks needs a verdict; 1,000 by default.",
    )
    runs_per_minute = Whole(1, data_key="runsPerMinute", doc="For each player; 30 by default.")
    has_external_validator = Flag(
        data_key="externalValidator", doc="Without one, a job checks the evidence again and accepts."
    )
    prize_rows = Items(Object(PrizeRowSchema), MOST_PRIZE_ROWS, data_key="prizes", doc="Paid for each week.")
    requires_approval = Flag(data_key="requirePrizeApproval", doc="Payouts are held until they are approved.")

    @post_load
    def frozen(self, sent: dict[str, Any], **_: object) -> dict[str, Any]:
        return {name: tuple(value) if isinstance(value, list) else value for name, value in sent.items()}


class SavedRunSettingsSchema(RunSettingsSchema):
    weeklyLeaderboardId = Text(
        required=True, doc="The weeks and their payouts are under `/v1/leaderboards/{id}/periods`."
    )


class NewFriendsSchema(Schema):
    friends = Items(Identifier(), MOST_FRIENDS, required=True)


class FriendsSchema(Schema):
    friends = fields.List(fields.Nested(PersonSchema), required=True)


class VerdictSchema(Schema):
    user = Identifier(required=True, doc="A run's id is unique only for its member.")
    accepted = Flag(required=True)
    reason = Text(0, 1_000, multiline=True, allow_none=True)


class RunSchema(Schema):
    runId = fields.String(required=True)
    user = fields.Nested(PersonSchema, required=True)
    state = Choice(RunState, required=True)
    provisionalOn = fields.List(fields.String(), required=True)
    score = fields.Integer(required=True)
    durationMs = fields.Integer(required=True)
    endedAt = fields.String(required=True, metadata={"format": "date-time"})
    arrivedAt = fields.String(required=True, metadata={"format": "date-time"})
    summary = fields.String(required=True)
    signature = fields.String(required=True)
    publicKey = fields.String(required=True)
