"""Teams and groups, as they stand."""

from typing import Any

from marshmallow import fields, post_dump

from app.api.campaigns.schemas.members import PersonSchema
from app.api.campaigns.schemas.prizes import AwardSchema
from app.api.campaigns.schemas.results import RankedGroupSchema, without_hidden
from app.http.fields import Choice, Instant, Number, Schema
from app.rules.divisions import Movement
from app.rules.teams import CONTRIBUTIONS_KEPT


class TeamSchema(Schema):
    id = fields.String(data_key="_id", required=True)
    name = fields.String(required=True)


class TeamRowSchema(Schema):
    """A blurred row holds `rank` and `blurred` alone. `score` is left out where it is masked."""

    rank = fields.Integer(required=True)
    is_blurred = fields.Boolean(data_key="blurred")
    team = fields.Nested(TeamSchema)
    score = Number()
    members = fields.Integer(data_key="memberCount")
    finished_at = Instant(data_key="finishedAt", doc="Only once it has reached `teams.finishAt`.")
    may_win = fields.Boolean(data_key="qualified")
    award = fields.Nested(AwardSchema, data_key="prize", allow_none=True)
    cancelled_award = fields.Nested(
        AwardSchema,
        data_key="cancelledPrize",
        allow_none=True,
        metadata={"description": "In place of `prize`, once every member's payout of it is cancelled."},
    )
    missing = fields.Integer(
        data_key="missingScores",
        metadata={"description": "Where the lowest sum wins, a team ranks after those that lack fewer."},
    )

    @post_dump
    def _withhold(self, row: dict[str, Any], **_: object) -> dict[str, Any]:
        return without_hidden(row)


class GroupSizeSchema(RankedGroupSchema):
    members = fields.Integer(
        data_key="memberCount", required=True, metadata={"description": "Who are ranked."}
    )


class ContributionSchema(Schema):
    person = fields.Nested(PersonSchema, data_key="user", required=True, allow_none=True)
    score = Number(required=True, allow_none=True)
    counts = fields.Boolean(required=True)


class OwnTeamSchema(TeamRowSchema):
    contributions = fields.List(
        fields.Nested(ContributionSchema),
        required=True,
        metadata={
            "description": f"Of its best {CONTRIBUTIONS_KEPT} members. Those who are blurred are null."
        },
    )


class ProspectsSchema(Schema):
    division = fields.Nested(RankedGroupSchema, data_key="group", required=True)
    movement = Choice(Movement, required=True, allow_none=True)
    next_tier = fields.String(data_key="nextTier", required=True, allow_none=True)
    gap = Number(data_key="gapToPromotion", required=True, allow_none=True)
    unmet = fields.String(
        required=True, allow_none=True, metadata={"description": "`promoteWhen`, if they fail it."}
    )
