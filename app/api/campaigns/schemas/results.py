"""Periods and their rows."""

from datetime import datetime
from typing import Any

from marshmallow import fields

from app.api.campaigns.envelope import ListMetaSchema, MetaSchema
from app.api.campaigns.schemas.members import PersonSchema
from app.api.campaigns.schemas.prizes import AwardSchema, TotalSchema
from app.boards.board import BoardState
from app.http.fields import Choice, Instant, Number, Schema
from app.queries.caching.summary_parts import Age
from app.queries.viewers.masking import BlurredRow
from app.results.periods import PeriodState
from app.rules.divisions import Movement
from app.rules.instants import FOREVER, iso


class End(Instant):
    def _serialize(self, value: datetime | None, *_: Any, **__: Any) -> str | None:
        return None if value == FOREVER else super()._serialize(value)


class SpanSchema(Schema):
    label = fields.String(required=True)
    start = Instant(required=True)
    end = End(required=True, allow_none=True, doc="The first instant after it; null if it has no end.")


class PeriodSchema(SpanSchema):
    id = fields.String(data_key="_id", required=True)
    state = Choice(PeriodState, required=True)
    entrants = fields.Integer(required=True)
    revision = fields.Integer(
        required=True, allow_none=True, metadata={"description": "Null until archived."}
    )


class RankedGroupSchema(Schema):
    id = fields.String(data_key="_id", required=True)
    name = fields.String(required=True)
    tier = fields.String(required=True, allow_none=True)


class RoundResultSchema(Schema):
    name = fields.String(data_key="round", required=True)
    place = fields.Integer(
        required=True, allow_none=True, metadata={"description": "Null until it is known."}
    )
    finishers = fields.Integer(required=True, allow_none=True, metadata={"description": "If `each` uses it."})
    number = Number(required=True, allow_none=True, doc="What `each` gave.")


class RowSchema(Schema):
    """A blurred row holds `rank` and `blurred` alone. `score` and `qualified` are left out where hidden."""

    rank = fields.Integer(required=True)
    is_blurred = fields.Boolean(data_key="blurred")
    score = Number()
    tie_break = Number(data_key="tieBreakScore", allow_none=True)
    finished_at = Instant(data_key="finishedAt", doc="Only once they have reached `finishAt`.")
    person = fields.Nested(PersonSchema, data_key="user")
    previous_rank = fields.Integer(data_key="previousRank", allow_none=True)
    award = fields.Nested(AwardSchema, data_key="prize", allow_none=True)
    columns = fields.Dict()
    measures = fields.Dict(
        metadata={
            "description": "By name; of others, only the columns. Null without a value, and `***` if masked."
        }
    )
    rounds = fields.Dict(
        fields.String(),
        fields.List(fields.Nested(RoundResultSchema)),
        metadata={"description": "By measure, where its value is shown. Absent when empty."},
    )
    is_qualified = fields.Boolean(data_key="qualified")
    division = fields.Nested(RankedGroupSchema, data_key="group", allow_none=True)
    movement = Choice(
        Movement, allow_none=True, doc="In a league: what the close does, or did, with this row."
    )

    def dump(self, obj: Any, *, many: bool | None = None) -> Any:
        """Rows are the bulk of all replies, and this is many times quicker than going field by field."""
        if many:
            return [self.dump(row) for row in obj]
        if isinstance(obj, BlurredRow):
            return {"rank": obj.rank, "blurred": True}
        person, group = obj.person, obj.division
        user: dict[str, object] = {
            "_id": str(person.id),
            "id": int(person.number),
            "username": person.username,
            "displayName": person.display_name,
        }
        if person.shows_external_id:
            user["externalId"] = person.external_id
        row = {
            "rank": obj.rank,
            "score": obj.score,
            "tieBreakScore": obj.tie_break,
            "user": user,
            "previousRank": obj.previous_rank,
            "prize": obj.award and self.fields["award"].serialize("award", obj),
            "columns": obj.columns,
            "measures": obj.measures,
            "qualified": obj.is_qualified,
            "group": group and {"_id": group.id, "name": group.name, "tier": group.tier},
            "movement": obj.movement,
        }
        if obj.finished_at:
            row["finishedAt"] = iso(obj.finished_at)
        if obj.rounds:
            row["rounds"] = self.fields["rounds"].serialize("rounds", obj)
        return without_hidden(row)


def without_hidden(row: dict[str, Any]) -> dict[str, Any]:
    for name in ("score", "qualified", "finishedAt", "rounds"):
        if row.get(name) is None:
            row.pop(name, None)
    return row


class OwnRowSchema(RowSchema):
    percentile = Number(doc="The share of ranked members who rank the same or lower, from 0 to 100.")
    around = fields.List(fields.Nested(RowSchema))

    def dump(self, obj: Any, *, many: bool | None = None) -> Any:
        row = super().dump
        return row(obj["own"]) | {"percentile": obj["percentile"], "around": list(map(row, obj["around"]))}


class AgeMetaSchema(MetaSchema):
    calculatedAt = Instant(
        allow_none=True,
        doc="Only where a large table's stored result is used: when that was worked out. Null if not yet.",
    )
    isCurrent = fields.Boolean(metadata={"description": "Whether nothing in it has changed since then."})


class AgedListMetaSchema(AgeMetaSchema, ListMetaSchema):
    pass


def age_meta(age: Age | None) -> dict[str, object]:
    return {"calculatedAt": age.made_at, "isCurrent": age.is_current} if age else {}


class StandingMetaSchema(AgeMetaSchema):
    period = fields.Nested(PeriodSchema, required=True, allow_none=True)
    state = Choice(BoardState)
    group = fields.Nested(RankedGroupSchema, metadata={"description": "If the rows are those of one group."})
    window = fields.Nested(SpanSchema, metadata={"description": "What a time filter covers."})
    revision = fields.Integer(metadata={"description": "The revision that the rows come from."})
    total = fields.Integer(required=True)


class StandingsMetaSchema(StandingMetaSchema, ListMetaSchema):
    pass


class PrizePreviewSchema(Schema):
    period = fields.Nested(PeriodSchema, required=True, allow_none=True)
    winners = fields.List(fields.Nested(RowSchema), required=True)
    total = fields.Nested(TotalSchema, required=True)


class RevisionSchema(Schema):
    number = fields.Integer(data_key="revision", required=True)
    entrants = fields.Integer(required=True)
    winners = fields.Integer(required=True)
    total = fields.Nested(TotalSchema, required=True)
    author = fields.String(data_key="by", required=True, allow_none=True)
    reason = fields.String(required=True, allow_none=True)
    created_at = Instant(data_key="createdAt", required=True)
