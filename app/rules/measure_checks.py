"""Refusing measures that cannot work, or whose steps contradict each other."""

import re
from collections.abc import Iterator, Sequence

from app.errors import Field, InvalidError
from app.rules.event_fields import FINISHERS, PLACE, VALUE, name_problem
from app.rules.formulas import KEYWORDS, NAME, check_formula, formula
from app.rules.measures import CALENDAR_UNITS, Aggregate, Measure

RESERVED = (*KEYWORDS, "score", "rank", "topscore")

_Problems = Iterator[tuple[tuple[str, ...], str]]
"""The path of a setting within its measure, and what reads on from its name."""


def check_measures(measures: Sequence[Measure]) -> list[str]:
    """Returns their names."""
    names = [measure.name for measure in measures]
    for index, measure in enumerate(measures):
        for setting, text in (("where", measure.where), ("each", measure.each)):
            if text:
                check_formula(text, None, Field("measures", index, setting))
        for path, problem in (*_in_settings(measure, names[:index]), *_in_fields(measure)):
            raise InvalidError("{field} {problem}.", field=Field("measures", index, *path), problem=problem)
    return names


def _in_settings(measure: Measure, earlier: Sequence[str]) -> _Problems:
    name, low, high = measure.name, measure.min_value, measure.max_value
    is_daily, needs_per = measure.daily_cap is not None, "needs something to combine events per, such as day"
    for setting, is_wrong, problem in (
        ("name", not re.fullmatch(NAME, name), "must be letters, digits and underscores, from a letter on"),
        ("name", name.lower() in RESERVED, f"cannot be {name}, which formulas have a use for"),
        ("name", name.lower() in map(str.lower, earlier), "is that of an earlier measure"),
        ("max_value", low is not None and high is not None and high < low, "is below the least value"),
        ("daily_cap", is_daily and measure.aggregate is not Aggregate.SUM, "needs a sum"),
        (
            "daily_cap",
            is_daily and (measure.per or measure.cap is not None),
            "is short for a cap per day, so give only one of the two",
        ),
        ("cap", measure.cap is not None and not measure.per, needs_per),
        ("per_aggregate", measure.per_aggregate and not measure.per, needs_per),
        (
            "daily_cap" if is_daily else "cap",
            measure.ceiling is not None and measure.ceiling <= 0,
            "must be above 0",
        ),
        (
            "aggregate",
            measure.aggregate is Aggregate.DAYS and (measure.per or measure.best),
            "cannot be days once events are combined or the best are kept; use count",
        ),
        (
            "where",
            measure.where and not formula(measure.where).names,
            "names neither value nor a field, so it is the same for every event",
        ),
    ):
        if is_wrong:
            yield (setting,), problem


def _in_fields(measure: Measure) -> _Problems:
    for setting, text in (("where", measure.where), ("each", measure.each)):
        for name in formula(text).names if text else ():
            if name not in (VALUE, PLACE, FINISHERS):
                if problem := name_problem(name):
                    yield (setting,), f"names the field {name}, which {problem}"
            elif name != VALUE and (setting == "where" or not measure.round):
                yield (setting,), f"uses {name}, which an event has only after the step of rounds"
    if measure.round and (problem := name_problem(measure.round.field)):
        yield ("round", "field"), problem
    if measure.per and measure.per not in CALENDAR_UNITS and (problem := name_problem(measure.per)):
        yield ("per",), f"must be day, week, month or a field, and {measure.per} {problem}"
