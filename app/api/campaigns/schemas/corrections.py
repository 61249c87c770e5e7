"""Explanations and corrections."""

from typing import Any

from marshmallow import fields

from app.api.campaigns.schemas.members import PersonSchema
from app.api.campaigns.schemas.payouts import PayoutSchema
from app.api.campaigns.schemas.prizes import AwardSchema, GivenSchema, PrizeRowUsedSchema
from app.api.campaigns.schemas.results import PeriodSchema, RevisionSchema, RoundResultSchema, RowSchema
from app.api.campaigns.schemas.teams import OwnTeamSchema, ProspectsSchema
from app.http.campaign_settings.prizes import award_rows, prize_rows
from app.http.event_fields import EventFields
from app.http.fields import Choice, Flag, Identifier, Instant, Items, Number, Schema, Text, Whole
from app.queries.ties import Decider
from app.rules.audience import Eligibility
from app.rules.divisions import Movement
from app.rules.measures import Limit
from app.rules.payouts import PayoutState
from app.rules.prizes import AwardKind
from app.standings.tables import Omission


def reason(required: bool = True) -> Text:
    return Text(1, 1_000, multiline=True, required=required)


def as_of(source: str, doc: str) -> Text:
    return Text(1, 19, pattern=("[0-9]+", f"must be as {source} gave it."), doc=doc)


class CorrectionSchema(Schema):
    reason = reason()
    disqualify = Items(Identifier(), 1_000, load_default=list)
    reinstate = Items(Identifier(), 1_000, load_default=list)
    admit = Items(
        Identifier(), 1_000, load_default=list, doc="Members whose entry, role or tag came too late."
    )
    includeLate = Flag(load_default=False)
    prizes = prize_rows()
    teamPrizes = prize_rows()
    awards = award_rows()
    dryRun = Flag(load_default=False)
    basedOnRevision = Whole(1, doc="Refuse the correction if the period has moved on from this revision.")
    asOf = as_of("a dry run", "A dry run's, to publish what it showed.")


class ChangeSchema(Schema):
    user = fields.Nested(PersonSchema, required=True)
    previousRank = fields.Integer(required=True, allow_none=True)
    rank = fields.Integer(required=True, allow_none=True)
    previousMovement = Choice(Movement, required=True, allow_none=True)
    movement = Choice(Movement, required=True, allow_none=True)
    previousScore = Number(required=True, allow_none=True)
    score = Number(required=True, allow_none=True)
    previousPrize = fields.Nested(AwardSchema, required=True, allow_none=True)
    prize = fields.Nested(AwardSchema, required=True, allow_none=True)
    payoutState = Choice(
        PayoutState, required=True, allow_none=True, doc="Null if their prize stays the same."
    )


class CorrectedSchema(RevisionSchema):
    dryRun = fields.Boolean(required=True)
    period = fields.Nested(PeriodSchema, required=True)
    changes = fields.List(
        fields.Nested(ChangeSchema), required=True, metadata={"description": "At most 1,000."}
    )
    changeCount = fields.Integer(required=True)
    payouts = fields.Dict(
        Choice(PayoutState),
        fields.Integer(),
        required=True,
        metadata={"description": "How many of the payouts whose prize changes come to be in each state."},
    )
    beyondPrizes = fields.Nested(
        GivenSchema,
        required=True,
        metadata={
            "description": "What winners were given and keep on top of these prizes, until it is reclaimed."
        },
    )
    asOf = fields.String(required=True)


class LineSchema(Schema):
    id = fields.String(attribute="event.id", data_key="_id", required=True)
    key = fields.String(attribute="event.key", data_key="id", required=True, allow_none=True)
    metric = fields.String(attribute="event.metric", required=True)
    action = fields.String(attribute="event.action", required=True)
    value = Number(attribute="event.value", required=True)
    occurred_at = Instant(attribute="event.occurred_at", data_key="occurredAt", required=True)
    arrived_at = Instant(attribute="event.arrived_at", data_key="arrivedAt", required=True)
    omission = Choice([*Omission, *Limit], data_key="reason", required=True, allow_none=True)
    score_after = Number(data_key="scoreAfter", required=True)
    has_score = fields.Boolean(
        data_key="hasScore", required=True, metadata={"description": "If not, `scoreAfter` is 0."}
    )
    limits = fields.Dict(
        fields.String(),
        Choice(Limit),
        data_key="leftOut",
        required=True,
        metadata={"description": "By measure, what left out the event or a part of it."},
    )
    is_start = fields.Boolean(
        data_key="isStart",
        required=True,
        metadata={"description": "Whether a change may be measured from it."},
    )
    event_fields = EventFields("Absent if it has none.", attribute="fields", data_key="fields")
    numbers = fields.Dict(
        fields.String(), Number(), required=True, metadata={"description": "By measure, what `each` gave."}
    )


class RoundStepSchema(RoundResultSchema):
    is_kept = fields.Boolean(data_key="counts", required=True)

    def get_attribute(self, obj: Any, attr: str, default: Any) -> Any:
        return obj.is_kept if attr == "is_kept" else getattr(obj.result, attr)


class PartStepSchema(Schema):
    name = fields.String(data_key="per", required=True, metadata={"description": "A first day, or a value."})
    uncapped = Number(data_key="beforeCap", required=True)
    number = Number(required=True)
    is_kept = fields.Boolean(data_key="counts", required=True)


class WorkingsSchema(Schema):
    measure = fields.String(attribute="measure.name", required=True)
    rounds = fields.List(fields.Nested(RoundStepSchema), required=True)
    parts = fields.List(fields.Nested(PartStepSchema), required=True)


class DecidingTieBreakSchema(Schema):
    index = fields.Integer(required=True, metadata={"description": "In `tieBreaks`, from 0."})
    by = fields.String(attribute="rule.by", required=True, allow_none=True)
    countback = fields.String(attribute="rule.countback", required=True, allow_none=True)
    nth = fields.Integer(
        data_key="nthBest",
        required=True,
        metadata={"description": "Which events a countback came to, from 1."},
    )
    own = Number(required=True, allow_none=True)
    theirs = Number(required=True, allow_none=True)


class TieSchema(Schema):
    tieBreak = fields.Nested(DecidingTieBreakSchema, metadata={"description": "If one decided."})
    rival = fields.Nested(RowSchema, required=True)
    decidedBy = Choice(Decider, required=True)
    won = fields.Boolean(required=True, allow_none=True)


class EligibilitySchema(Schema):
    status = Choice([each.value for each in Eligibility], required=True)
    ranked = fields.Boolean(required=True)
    mayWin = fields.Boolean(required=True)


class ParticipationSchema(Schema):
    kind = Choice(AwardKind, attribute="rule.kind", required=True)
    name = fields.String(attribute="rule.name", data_key="prizeName", required=True)
    lacks = fields.Function(
        lambda own: [each.sentence() for each in own.lacks],
        required=True,
        metadata={"description": "To take part, in words.", "type": "array", "items": {"type": "string"}},
    )
    times = Number(required=True, allow_none=True)
    weight = Number(required=True, allow_none=True)
    total_weight = Number(data_key="totalWeight", required=True, allow_none=True)
    tickets = fields.Integer(required=True, allow_none=True)
    won = fields.Nested(AwardSchema, data_key="prize", required=True, allow_none=True)


class ExplanationSchema(Schema):
    user = fields.Nested(PersonSchema, required=True)
    period = fields.Nested(PeriodSchema, required=True)
    summary = fields.String(required=True)
    rank = fields.Integer(required=True, allow_none=True)
    score = Number(required=True, allow_none=True)
    measures = fields.Dict(fields.String(), Number(allow_none=True), required=True)
    working = fields.String(
        required=True, allow_none=True, metadata={"description": "The formula, filled in."}
    )
    steps = fields.List(
        fields.Nested(WorkingsSchema),
        required=True,
        metadata={"description": "Of measures with `round` or `per`."},
    )
    qualified = fields.Boolean(required=True)
    lacks = fields.List(
        fields.String(), required=True, metadata={"description": "To qualify, in words for the member."}
    )
    team = fields.Nested(OwnTeamSchema, required=True, allow_none=True)
    league = fields.Nested(ProspectsSchema, required=True, allow_none=True)
    reachedAt = Instant(required=True, allow_none=True)
    finishedAt = Instant(required=True, allow_none=True, doc="When they reached `finishAt`.")
    disqualifiedBy = fields.List(
        fields.String(),
        required=True,
        metadata={"description": "What they meet of `disqualifyWhen`, in words."},
    )
    eligibility = fields.Nested(EligibilitySchema, required=True)
    counted = fields.List(fields.Nested(LineSchema), required=True)
    notCounted = fields.List(fields.Nested(LineSchema), required=True)
    ties = fields.List(fields.Nested(TieSchema), required=True)
    prize = fields.Nested(AwardSchema, required=True, allow_none=True)
    awards = fields.List(fields.Nested(ParticipationSchema), required=True)
    prizeRow = fields.Nested(PrizeRowUsedSchema, required=True, allow_none=True)
    lastWinner = fields.Nested(RowSchema, required=True, allow_none=True)
    payout = fields.Nested(PayoutSchema, required=True, allow_none=True)
