"""A leaderboard's measures, its score's format, and its rules of entry."""

from typing import Any

from marshmallow import post_dump, post_load

from app.boards.entries import LONGEST_TERMS, CountFrom, EntryMode
from app.http.fields import Choice, Instant, Number, Schema, Text, Whole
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


class SparseSchema(Schema):
    """What was not given is left out of a response."""

    @post_dump
    def without_nulls(self, settings: dict[str, Any], **_: object) -> dict[str, Any]:
        return {name: value for name, value in settings.items() if value is not None}


class MeasureSchema(SparseSchema):
    name = Text(1, LONGEST_NAME, required=True, doc="What formulas call it.")
    metric = Text(1, 100, required=True)
    aggregate = Choice(Aggregate, doc="`sum` if left out.")
    min_value = Number(data_key="minValue", allow_none=True, doc="Lower events are left out.")
    max_value = Number(data_key="maxValue", allow_none=True, doc="Higher events are left out.")
    first_events = Whole(1, data_key="firstEvents", allow_none=True, doc="Only this many count.")
    daily_cap = Number(data_key="dailyCap", allow_none=True, doc="The most that a day adds to a sum.")

    @post_load
    def typed(self, measure: dict[str, Any], **_: object) -> Measure:
        return Measure(**measure)


class ScoreFormatSchema(SparseSchema):
    style = Choice(Style, doc="A `duration` is in seconds.")
    decimals = Whole(0, PLACES, allow_none=True)
    unit = Text(1, LONGEST_UNIT, allow_none=True)

    @post_load
    def typed(self, given: dict[str, Any], **_: object) -> ScoreFormat:
        return ScoreFormat(**given)


class EntryRulesSchema(SparseSchema):
    """An edit changes only the keys that it sends."""

    mode = Choice(EntryMode, doc="With `join`, only those who have entered are ranked.")
    closes_at = Instant(data_key="closesAt", allow_none=True)
    max_entrants = Whole(1, data_key="maxEntrants", allow_none=True)
    terms = Text(1, LONGEST_TERMS, multiline=True, allow_none=True)
    count_from = Choice(CountFrom, data_key="countFrom")
