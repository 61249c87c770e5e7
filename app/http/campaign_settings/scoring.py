"""Formulas, measures, and a score's format."""

from typing import Any

from app.http.campaign_settings.objects import RulesSchema, ValueSchema
from app.http.fields import Choice, Number, Text, Whole
from app.rules.formulas import LONGEST_FORMULA
from app.rules.measures import LONGEST_NAME, Aggregate, Measure
from app.rules.numbers import PLACES
from app.rules.score_format import LONGEST_UNIT, ScoreFormat, Style


class FormulaText(Text):
    def __init__(self, doc: str, **options: Any) -> None:
        super().__init__(1, LONGEST_FORMULA, multiline=True, allow_none=True, doc=doc, **options)

    def _deserialize(self, value: Any, *arguments: Any, **options: Any) -> str:
        # The formula's own check refuses a long one, and points at the place.
        is_long = isinstance(value, str) and len(value) > LONGEST_FORMULA
        return value if is_long else super()._deserialize(value, *arguments, **options)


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


class ScoreFormatSchema(ValueSchema):
    struct = ScoreFormat

    style = Choice(Style, doc="A `duration` is in seconds.")
    decimals = Whole(0, PLACES, allow_none=True)
    unit = Text(1, LONGEST_UNIT, allow_none=True)
