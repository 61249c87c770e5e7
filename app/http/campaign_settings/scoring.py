"""Formulas, measures, and a score's format."""

from typing import Any

from app.http.campaign_settings.objects import RulesSchema, ValueSchema
from app.http.fields import Choice, Number, Object, Text, Whole
from app.rules.formulas import LONGEST_FORMULA
from app.rules.measures import LONGEST_NAME, MOST_PARTS, Aggregate, Measure, Round, RoundOrder
from app.rules.numbers import PLACES
from app.rules.score_format import LONGEST_UNIT, ScoreFormat, Style


class FormulaText(Text):
    def __init__(self, doc: str, **options: Any) -> None:
        super().__init__(1, LONGEST_FORMULA, multiline=True, allow_none=True, doc=doc, **options)

    def _deserialize(self, value: Any, *arguments: Any, **options: Any) -> str:
        # The formula's own check refuses a long one, and points at the place.
        is_long = isinstance(value, str) and len(value) > LONGEST_FORMULA
        return value if is_long else super()._deserialize(value, *arguments, **options)


class RoundSchema(ValueSchema, RulesSchema):
    struct = Round

    field = Text(
        1, LONGEST_NAME, required=True, label="the field of rounds", doc="Its values name the rounds."
    )
    order = Choice(RoundOrder, required=True, doc="Which event is best, and so first.")


class MeasureSchema(ValueSchema, RulesSchema):
    struct = Measure

    name = Text(1, LONGEST_NAME, required=True, label="the name", doc="What formulas call it.")
    metric = Text(1, 100, required=True, label="the metric")
    aggregate = Choice(Aggregate, doc="`sum` if left out.")
    min_value = Number(data_key="minValue", allow_none=True, doc="Lower events are left out.")
    max_value = Number(
        data_key="maxValue", allow_none=True, label="the upper limit", doc="Higher events are left out."
    )
    first_events = Whole(1, data_key="firstEvents", allow_none=True, doc="Only this many count.")
    daily_cap = Number(
        data_key="dailyCap", allow_none=True, label="the daily cap", doc="The most that a day adds to a sum."
    )
    label = Text(1, 60, allow_none=True, doc="What members read in place of its name.")
    where = FormulaText("Which events count, by `value` and their fields.", label="the condition")
    round = Object(RoundSchema, allow_none=True, doc="A member's best event in each round gains a place.")
    each = FormulaText(
        "An event's number, from `value`, its fields, `place` and `finishers`.", label="the formula"
    )
    per = Text(
        1,
        LONGEST_NAME,
        allow_none=True,
        label="“Combine per”",
        doc="`day`, `week`, `month` or a field. The events of each become one number.",
    )
    per_aggregate = Choice(
        Aggregate, data_key="perAggregate", allow_none=True, label="“Combine by”", doc="`sum` if left out."
    )
    cap = Number(allow_none=True, label="the cap", doc="The most that each number of `per` comes to.")
    best = Whole(1, MOST_PARTS, allow_none=True, doc="Only so many numbers count: the best, by `rankOrder`.")


class ScoreFormatSchema(ValueSchema):
    struct = ScoreFormat

    style = Choice(Style, doc="A `duration` is in seconds.")
    decimals = Whole(0, PLACES, allow_none=True)
    unit = Text(1, LONGEST_UNIT, allow_none=True)
