"""A measure: one number that follows from an entrant's events of one metric, such as their count."""

import re
from collections.abc import Sequence
from datetime import date
from enum import StrEnum
from typing import Any, NamedTuple

from msgspec import Struct, structs

from app.errors import Field, InvalidError
from app.rules.calendar import Zone
from app.rules.formulas import KEYWORDS, NAME, Exact, exact
from app.rules.instants import from_millis
from app.rules.numbers import INT64_MAX, INT64_MIN, SCALE, ZERO, Amount

MOST_MEASURES = 12
LONGEST_NAME = 40
RESERVED = (*KEYWORDS, "score", "rank", "topscore")

Payload = dict[str, Any]
Moment = tuple[int, int]
"""When an event occurred, in milliseconds, then its sequence number, which is its order of arrival."""


class Action(StrEnum):
    ADD = "add"
    SUBTRACT = "subtract"
    OVERWRITE = "overwrite"
    BEST = "best"
    REMOVE = "remove"
    COUNT_DOWN = "count-down"
    """Sets the score of a newcomer, and subtracts from anyone else's."""


SUMS = (Action.ADD, Action.SUBTRACT)


class Move(NamedTuple):
    """An event as one table sees it."""

    moment: Moment
    metric: str
    action: Action
    value: Amount
    second: Amount | None = None
    payload: Payload | None = None
    breaks_ties: bool = False
    """Whether its sequence number says who got there first within a millisecond."""
    is_early: bool = False
    """It occurred before counting began, and can only be where a change starts from."""


class Aggregate(StrEnum):
    SUM = "sum"
    COUNT = "count"
    DAYS = "days"
    MAX = "max"
    MIN = "min"
    AVERAGE = "average"
    FIRST = "first"
    LAST = "last"
    CHANGE = "change"


class Limit(StrEnum):
    """Why a measure leaves out an event, or a part of it."""

    MIN_VALUE = "below-minimum"
    MAX_VALUE = "above-maximum"
    FIRST_EVENTS = "beyond-first-events"
    DAILY_CAP = "daily-cap"


class Total(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a measure keeps of the events so far."""

    value: Amount = ZERO
    count: int = 0
    day: date | None = None
    """Of the latest event."""
    start: Amount | None = None
    """Where a change, or the day of a capped sum, began."""
    excess: Amount = ZERO
    """What the cap has taken off that day."""


class Measure(Struct, frozen=True, omit_defaults=True):
    name: str
    metric: str
    aggregate: Aggregate = Aggregate.SUM
    min_value: Amount | None = None
    max_value: Amount | None = None
    first_events: int | None = None
    daily_cap: Amount | None = None
    reads_second: bool = False
    """For a board whose submissions hold two numbers."""
    stops_at_64_bits: bool = False

    @property
    def ignores_order(self) -> bool:
        """Whether additions and subtractions give the same in any order."""
        has_limit = self.first_events or self.daily_cap is not None or self.stops_at_64_bits
        return self.aggregate in _IN_ANY_ORDER and not has_limit

    def limit_on(self, total: Total, move: Move) -> Limit | None:
        """What leaves the move out whole."""
        if self.min_value is not None and self._number(move) < self.min_value:
            return Limit.MIN_VALUE
        if self.max_value is not None and self._number(move) > self.max_value:
            return Limit.MAX_VALUE
        return Limit.FIRST_EVENTS if self.first_events and total.count >= self.first_events else None

    def take(self, total: Total, move: Move, zone: Zone) -> Total | None:
        """None if it leaves the move out."""
        if self.limit_on(total, move) or (self.reads_second and move.second is None):
            return None
        aggregate, number, count = self.aggregate, self._number(move), total.count + 1
        if move.is_early:
            return Total(start=number) if aggregate is Aggregate.CHANGE else None
        if aggregate is Aggregate.SUM:
            if self.daily_cap is not None:
                return self._capped(total, move, self.daily_cap, _day(move, zone))
            value = total.value + number if move.action in SUMS else number
            return Total(max(INT64_MIN, min(value, INT64_MAX)) if self.stops_at_64_bits else value, count)
        match aggregate:
            case Aggregate.COUNT:
                return Total(Amount(count * SCALE), count)
            case Aggregate.DAYS:
                day = _day(move, zone)
                return Total(total.value + SCALE * (day != total.day), count, day)
            case Aggregate.AVERAGE:
                return Total(total.value + number, count)
            case Aggregate.CHANGE:
                start = number if total.start is None else total.start
                return Total(number - start, count, start=start)
            case Aggregate.MAX | Aggregate.MIN if total.count:
                return Total((max if aggregate is Aggregate.MAX else min)(total.value, number), count)
            case Aggregate.FIRST if total.count:
                return structs.replace(total, count=count)
        return Total(number, count)

    def result(self, total: Total) -> Exact:
        if self.aggregate is Aggregate.AVERAGE and total.count:
            return exact(total.value, total.count)
        return exact(total.value) if total.count or self.aggregate in _FROM_ZERO else None

    def _number(self, move: Move) -> Amount:
        number = move.second or ZERO if self.reads_second else move.value
        return -number if move.action is Action.SUBTRACT else number

    def _capped(self, total: Total, move: Move, cap: Amount, day: date) -> Total:
        """The cap is on the day's net sum, so what is subtracted comes off the excess first."""
        start, excess = (total.start or ZERO, total.excess) if day == total.day else (total.value, ZERO)
        uncapped = total.value + excess + self._number(move) if move.action in SUMS else move.value
        value = min(uncapped, start + cap)
        return Total(value, total.count + 1, day, start, uncapped - value)


def check_measures(measures: Sequence[Measure]) -> list[str]:
    """Returns their names."""
    names = [measure.name for measure in measures]
    for index, measure in enumerate(measures):
        low, high = measure.min_value, measure.max_value
        is_taken = measure.name.lower() in map(str.lower, names[:index])
        for setting, is_wrong, problem in (
            (
                "name",
                not re.fullmatch(NAME, measure.name),
                "must be letters, digits and underscores, from a letter on",
            ),
            (
                "name",
                measure.name.lower() in RESERVED,
                f"cannot be {measure.name}, which formulas have a use for",
            ),
            ("name", is_taken, "is that of an earlier measure"),
            ("max_value", low is not None and high is not None and high < low, "is below the least value"),
            (
                "daily_cap",
                measure.daily_cap is not None and measure.aggregate is not Aggregate.SUM,
                "needs a sum",
            ),
            ("daily_cap", measure.daily_cap is not None and measure.daily_cap <= 0, "must be above 0"),
        ):
            if is_wrong:
                raise InvalidError(
                    "{field} {problem}.", field=Field("measures", index, setting), problem=problem
                )
    return names


_FROM_ZERO = (Aggregate.SUM, Aggregate.COUNT, Aggregate.DAYS)
_IN_ANY_ORDER = (Aggregate.SUM, Aggregate.COUNT, Aggregate.MAX, Aggregate.MIN, Aggregate.AVERAGE)


def _day(move: Move, zone: Zone) -> date:
    return zone.wall_clock(from_millis(move.moment[0])).date()
