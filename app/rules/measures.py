"""A measure: one number that follows from an entrant's events of one metric, such as their count.

Its steps, each optional: `where`, `first_events`, `round`, `each`, `per` and `cap`, `best`, `aggregate`.
"""

from collections.abc import Mapping
from datetime import date, timedelta
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import Struct, structs

from app.rules.calendar import Zone
from app.rules.event_fields import FINISHERS, NO_FIELDS, PLACE, VALUE, Fields
from app.rules.formulas import Exact, exact, formula, rounded
from app.rules.instants import from_millis
from app.rules.numbers import INT64_MAX, INT64_MIN, SCALE, ZERO, Amount

MOST_MEASURES = 12
LONGEST_NAME = 40
MOST_PARTS = 1_000
"""Of an entrant's rounds, values of a `per` field, or best numbers. Their row holds each."""
DAY, WEEK, MONTH = CALENDAR_UNITS = ("day", "week", "month")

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


class Placing(NamedTuple):
    """In a round. No place is known for a new result until everyone's have been compared."""

    place: int | None = None
    finishers: int | None = None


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
    fields: Fields = NO_FIELDS
    placings: "Mapping[str, Placing | Limit]" = {}
    """By measure with rounds: its place, or why it does not count there. `rounds.placed` fills it in."""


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
    DRAWDOWN = "drawdown"
    LOW_POINT = "lowPoint"


class Limit(StrEnum):
    """Why a measure leaves out an event, or a part of it."""

    MIN_VALUE = "below-minimum"
    MAX_VALUE = "above-maximum"
    FIRST_EVENTS = "beyond-first-events"
    DAILY_CAP = "daily-cap"
    CAP = "cap"
    WHERE = "condition"
    MISSING_FIELD = "missing-field"
    NO_VALUE = "no-value"
    OTHER_IN_ROUND = "other-in-round"
    NOT_BEST = "not-among-best"
    TOO_MANY = "too-many"

    @property
    def is_partial(self) -> bool:
        return self in (Limit.DAILY_CAP, Limit.CAP)


class RoundOrder(StrEnum):
    HIGHEST = "highest"
    LOWEST = "lowest"
    EARLIEST = "earliest"


class Round(Struct, frozen=True):
    field: str
    order: RoundOrder


class RoundResult(Struct, frozen=True, array_like=True, gc=False):
    """An entrant's event that counts in a round."""

    name: str
    mark: Amount
    """What the round is ordered by. The lowest is first."""
    place: int | None
    finishers: int | None
    """Only if the measure reads it, or each new result would change the rows of all before it."""
    number: Amount | None
    """What `each` gave."""


class Total(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a measure keeps of the events so far."""

    value: Amount = ZERO
    count: int = 0
    day: date | None = None
    """Of the latest event; for a capped sum, the first of its day, week or month."""
    start: Amount | None = None
    """Where a change or the latest part of a capped sum began; a drawdown's peak; a low point's sum."""
    excess: Amount = ZERO
    """What the cap has taken off the latest event's part."""
    parts: "tuple[Part, ...]" = ()
    """Those that may still change or be dropped, in order."""
    settled: "Total | None" = None
    """The aggregate of the parts before those."""
    numbers: int = 0
    """How many parts `value` is the aggregate of."""
    rounds: tuple[RoundResult, ...] = ()


class Part(Struct, frozen=True, array_like=True, gc=False):
    """The events that `per` combines into one number. For `best` alone, one event."""

    name: str
    total: Total


class Measure(Struct, frozen=True, omit_defaults=True, dict=True):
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
    label: str | None = None
    where: str | None = None
    round: Round | None = None
    each: str | None = None
    per: str | None = None
    per_aggregate: Aggregate | None = None
    cap: Amount | None = None
    best: int | None = None

    @cached_property
    def unit(self) -> str | None:
        """`per`, or what its short form stands for."""
        return self.per if self.daily_cap is None else DAY

    @cached_property
    def ceiling(self) -> Amount | None:
        return self.cap if self.daily_cap is None else self.daily_cap

    @cached_property
    def fields(self) -> tuple[str, ...]:
        """Those that an event needs in order to count."""
        grouping = (
            self.round.field if self.round else None,
            None if self.per in CALENDAR_UNITS else self.per,
        )
        return tuple(
            dict.fromkeys(filter(None, (*_fields_in(self.where), *_fields_in(self.each), *grouping)))
        )

    @cached_property
    def reads_finishers(self) -> bool:
        return bool(self.each and FINISHERS in formula(self.each).names)

    @cached_property
    def looks_back(self) -> bool:
        """Whether it measures a change from the last event before counting began."""
        if self.unit:
            return self.per_aggregate is Aggregate.CHANGE and self.unit in CALENDAR_UNITS and not self.round
        return self.aggregate is Aggregate.CHANGE and not (self.round or self.best)

    @property
    def ignores_order(self) -> bool:
        """Whether additions and subtractions give the same in any order."""
        has_limit = self.first_events or self.unit or self.best or self.round or self.stops_at_64_bits
        return self.aggregate in _IN_ANY_ORDER and not has_limit

    def refusal(self, move: Move) -> Limit | None:
        """The step `where`, with its short forms."""
        if self.min_value is not None and self.value_of(move) < self.min_value:
            return Limit.MIN_VALUE
        if self.max_value is not None and self.value_of(move) > self.max_value:
            return Limit.MAX_VALUE
        if self.where:
            try:
                if not formula(self.where).holds(self._values(self.where, move)):
                    return Limit.WHERE
            except KeyError:
                return Limit.MISSING_FIELD
        return Limit.MISSING_FIELD if self.fields and not move.fields.has(self.fields) else None

    def read(self, total: Total, move: Move) -> Amount | Limit:
        """The steps up to `each`: the move's number, or what leaves it out whole."""
        if self.round:
            if isinstance(placing := move.placings[self.name], Limit):
                return placing
            if placing.place is None:
                return Limit.NO_VALUE
        elif limit := self.refusal(move):
            return limit
        elif self.first_events and total.count >= self.first_events:
            return Limit.FIRST_EVENTS
        is_full = len(total.parts) >= MOST_PARTS and self.per not in CALENDAR_UNITS
        if is_full and self.per and _find(total.parts, move.fields.text(self.per)) is None:
            return Limit.TOO_MANY
        if not self.each:
            return self.value_of(move)
        number = rounded(formula(self.each).evaluate(self._values(self.each, move)))
        return Limit.NO_VALUE if number is None else number

    def limit_on(self, total: Total, move: Move) -> Limit | None:
        """What leaves the move out whole."""
        return found if isinstance(found := self.read(total, move), Limit) else None

    def take(self, total: Total, move: Move, zone: Zone, lower_is_better: bool = False) -> Total | None:
        """None if it leaves the move out."""
        if (self.reads_second and move.second is None) or (move.is_early and not self.looks_back):
            return None
        number = self.read(total, move)
        if isinstance(number, Limit):
            return self._with_round(total, total, move, None) if self.round else None
        if move.is_early:
            return Total(start=number)
        if self._is_capped_sum:
            after = self._capped(total, number, move, zone)
        elif self.unit or self.best:
            after = self._in_parts(total, number, move, zone, lower_is_better)
        else:
            after = self._aggregated(self.aggregate, total, number, move, zone)
            if self.stops_at_64_bits:
                after = Total(max(INT64_MIN, min(after.value, INT64_MAX)), after.count)
        return self._with_round(total, after, move, number) if self.round else after

    def result(self, total: Total) -> Exact:
        if self.aggregate is Aggregate.AVERAGE and total.count:
            return exact(total.value, total.numbers or total.count)
        # Where the lowest sum of places wins, a first result would lead until it had its place.
        if not total.count and any(each.place is None for each in total.rounds):
            return None
        return exact(total.value) if total.count or self.aggregate in _FROM_ZERO else None

    def value_of(self, move: Move) -> Amount:
        number = move.second or ZERO if self.reads_second else move.value
        return -number if move.action is Action.SUBTRACT else number

    def counted_back(self, move: Move) -> Amount | None:
        """What a countback compares of a move that it has taken: its place in a round, or else its value."""
        if not self.round:
            return self.value_of(move)
        placing = move.placings[self.name]
        return Amount.of(placing.place) if isinstance(placing, Placing) and placing.place else None

    def mark_of(self, move: Move) -> Amount:
        """What orders it in its round, the lowest first."""
        order = self.round and self.round.order
        if order is RoundOrder.EARLIEST:
            return Amount.of(move.moment[0])
        return -self.value_of(move) if order is RoundOrder.HIGHEST else self.value_of(move)

    def part_of(self, move: Move, zone: Zone) -> str:
        """A day, week or month is named by its first day."""
        if self.unit in CALENDAR_UNITS:
            return self._first_day(move, zone).isoformat()
        return move.fields.text(self.unit) if self.unit else "{}/{}".format(*move.moment)

    def part_number(self, total: Total, move: Move, zone: Zone) -> Amount:
        """What the part of the move that `total` took last comes to, before the cap."""
        if self._is_capped_sum:
            return total.value + total.excess - (total.start or ZERO)
        return self._uncapped(total.parts[_find(total.parts, self.part_of(move, zone)) or 0])

    def kept(self, parts: tuple[Part, ...], lower_is_better: bool) -> tuple[Part, ...]:
        """The step `best`. They stay in their order, and of equal numbers the earlier is kept."""
        if not self.best or len(parts) <= self.best:
            return parts
        numbers = [self._number_of(each) for each in parts]
        ranked = sorted(range(len(parts)), key=numbers.__getitem__, reverse=not lower_is_better)
        return tuple(parts[index] for index in sorted(ranked[: self.best]))

    @cached_property
    def _is_capped_sum(self) -> bool:
        """A sum of the sums of days, weeks or months needs no parts: its total is all that it keeps."""
        are_sums = self.aggregate is Aggregate.SUM and self.per_aggregate in (None, Aggregate.SUM)
        return are_sums and self.unit in CALENDAR_UNITS and not self.best

    def _values(self, text: str, move: Move) -> dict[str, Exact]:
        values: dict[str, Exact] = {}
        for name in formula(text).names:
            if name == VALUE:
                values[name] = exact(self.value_of(move))
            elif name in (PLACE, FINISHERS):
                values[name] = exact(getattr(move.placings[self.name], name) * SCALE)
            else:
                number = move.fields.numbers.get(name)
                values[name] = move.fields.texts[name] if number is None else exact(number)
        return values

    def _with_round(self, before: Total, after: Total, move: Move, number: Amount | None) -> Total | None:
        if not self.round or isinstance(placing := move.placings[self.name], Limit):
            return None
        result = RoundResult(move.fields.text(self.round.field), self.mark_of(move), *placing, number)
        return structs.replace(after, rounds=(*before.rounds, result))

    def _first_day(self, move: Move, zone: Zone) -> date:
        day = _day(move, zone)
        return day - timedelta({WEEK: day.weekday(), MONTH: day.day - 1}.get(self.unit or DAY, 0))

    def _capped(self, total: Total, number: Amount, move: Move, zone: Zone) -> Total:
        """The cap is on the part's net sum, so what is subtracted comes off the excess first."""
        day = self._first_day(move, zone)
        start, excess = (total.start or ZERO, total.excess) if day == total.day else (total.value, ZERO)
        uncapped = total.value + excess + number if self._adds(move) else number
        value = uncapped if self.ceiling is None else min(uncapped, start + self.ceiling)
        return Total(value, total.count + 1, day, start, uncapped - value)

    def _adds(self, move: Move) -> bool:
        """A result in one round cannot overwrite those of the others."""
        return move.action in SUMS or self.round is not None

    def _in_parts(self, total: Total, number: Amount, move: Move, zone: Zone, lower_is_better: bool) -> Total:
        name, parts, settled = self.part_of(move, zone), total.parts, total.settled
        if (index := _find(parts, name)) is None:
            # Only the value of a field can come again. The other parts are final, and few need be kept.
            if not self.per or self.per in CALENDAR_UNITS:
                settled = None if self.best else self._whole(settled, parts)
                parts = self.kept(parts, lower_is_better) if self.best else ()
            index, parts = len(parts), (*parts, Part(name, Total(start=total.start)))
        within = self.per_aggregate or Aggregate.SUM
        part = Part(parts[index].name, self._aggregated(within, parts[index].total, number, move, zone))
        parts = (*parts[:index], part, *parts[index + 1 :])
        whole = self._whole(settled, self.kept(parts, lower_is_better)) or _EMPTY
        return Total(
            whole.value,
            total.count + 1,
            start=number if self.looks_back else None,
            excess=self._uncapped(part) - self._number_of(part),
            parts=parts,
            settled=settled,
            numbers=whole.count,
        )

    def _aggregated(
        self, aggregate: Aggregate, total: Total, number: Amount, move: Move, zone: Zone
    ) -> Total:
        if aggregate is Aggregate.DAYS:
            day = _day(move, zone)
            return Total(total.value + SCALE * (day != total.day), total.count + 1, day)
        return _with_number(aggregate, total, number, self._adds(move))

    def _whole(self, settled: Total | None, parts: tuple[Part, ...]) -> Total | None:
        for part in parts:
            settled = _with_number(self.aggregate, settled or _EMPTY, self._number_of(part))
        return settled

    def _uncapped(self, part: Part) -> Amount:
        if self.per_aggregate is Aggregate.AVERAGE:
            return Amount(round(exact(part.total.value, part.total.count) * SCALE))
        return part.total.value

    def _number_of(self, part: Part) -> Amount:
        return self._uncapped(part) if self.ceiling is None else min(self._uncapped(part), self.ceiling)


_EMPTY = Total()
_FROM_ZERO = (Aggregate.SUM, Aggregate.COUNT, Aggregate.DAYS)
_IN_ANY_ORDER = (Aggregate.SUM, Aggregate.COUNT, Aggregate.MAX, Aggregate.MIN, Aggregate.AVERAGE)


def _with_number(aggregate: Aggregate, total: Total, number: Amount, adds: bool = True) -> Total:
    """Unless it `adds`, the number takes the place of a sum."""
    count = total.count + 1
    match aggregate:
        case Aggregate.SUM:
            return Total(total.value + number if adds else number, count)
        case Aggregate.COUNT:
            return Total(Amount(count * SCALE), count)
        case Aggregate.AVERAGE:
            return Total(total.value + number, count)
        case Aggregate.CHANGE:
            start = number if total.start is None else total.start
            return Total(number - start, count, start=start)
        case Aggregate.DRAWDOWN:
            peak = number if total.start is None else max(total.start, number)
            # Only a peak above 0 has per cents.
            fall = round(exact(100 * (peak - number)) / exact(peak) * SCALE) if peak > 0 else 0
            return Total(max(total.value, Amount(fall)), count, start=peak)
        case Aggregate.LOW_POINT:
            running = (total.start or ZERO) + number if adds else number
            return Total(min(total.value, running) if total.count else running, count, start=running)
        case Aggregate.MAX | Aggregate.MIN if total.count:
            return Total((max if aggregate is Aggregate.MAX else min)(total.value, number), count)
        case Aggregate.FIRST if total.count:
            return Total(total.value, count)
    return Total(number, count)


def _find(parts: tuple[Part, ...], name: str) -> int | None:
    wanted = name.casefold()
    return next((index for index, part in enumerate(parts) if part.name.casefold() == wanted), None)


def _fields_in(text: str | None) -> list[str]:
    return [name for name in formula(text).names if name not in (VALUE, PLACE, FINISHERS)] if text else []


def _day(move: Move, zone: Zone) -> date:
    return zone.wall_clock(from_millis(move.moment[0])).date()
