"""The numbers between an entrant's events and a measure: one for each round, and for each part of `per`."""

from collections.abc import Iterable
from typing import NamedTuple

from app.rules.measures import Limit, Measure, Move, RoundResult, Total
from app.rules.numbers import Amount
from app.rules.scoring import Scoring


class RoundStep(NamedTuple):
    result: RoundResult
    is_kept: bool


class PartStep(NamedTuple):
    name: str
    """The value of the field, or the first day."""
    uncapped: Amount
    number: Amount
    is_kept: bool


class Workings(NamedTuple):
    measure: Measure
    rounds: list[RoundStep]
    parts: list[PartStep]


class Kept:
    """What `best` keeps in the end."""

    def __init__(self, scoring: Scoring, measure: Measure, total: Total) -> None:
        self._measure, self._zone = measure, scoring.zone
        parts = measure.kept(total.parts, scoring.rule.lower_is_better)
        self._names = {each.name.casefold() for each in parts}

    def has_part(self, name: str) -> bool:
        return not self._measure.best or name.casefold() in self._names

    def has(self, move: Move) -> bool:
        return self.has_part(self._measure.part_of(move, self._zone))


def has_workings(measure: Measure) -> bool:
    return bool(measure.round or measure.unit)


def workings(scoring: Scoring, measure: Measure, moves: Iterable[Move]) -> Workings:
    total, zone = Total(), scoring.zone
    in_rounds: list[Move] = []
    parts: dict[str, tuple[str, Amount, Amount]] = {}
    for move in (each for each in moves if each.metric == measure.metric):
        if (after := measure.take(total, move, zone, scoring.rule.lower_is_better)) is None:
            continue
        if measure.round:
            in_rounds.append(move)
        if measure.unit and not (move.is_early or isinstance(measure.read(total, move), Limit)):
            name, uncapped = measure.part_of(move, zone), measure.part_number(after, move, zone)
            name = parts.get(name.casefold(), (name,))[0]
            parts[name.casefold()] = name, uncapped, uncapped - after.excess
        total = after
    kept = Kept(scoring, measure, total)
    return Workings(
        measure,
        [
            RoundStep(result, result.number is not None and kept.has(move))
            for result, move in zip(total.rounds, in_rounds, strict=True)
        ],
        [PartStep(*part, kept.has_part(part[0])) for part in parts.values()],
    )
