"""Rounds: which of an entrant's events counts in each, and its place among everyone's."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from app.rules.measures import MOST_PARTS, Limit, Measure, Move, Placing, RoundResult, Total
from app.rules.numbers import Amount


class Result(NamedTuple):
    """What an entrant brings to a round."""

    measure: str
    round: str
    """In lower case, since texts match in any."""
    mark: Amount


PlaceOf = Callable[[Result], Placing]
Rounds = Mapping[str, Sequence[RoundResult]]
"""One entrant's, by measure."""
MOST_COLUMNS = 24
"""On a page, which shows the last so many."""


class RoundColumn(NamedTuple):
    measure: str
    name: str

    def result(self, rounds: Rounds) -> RoundResult | None:
        wanted = self.name.casefold()
        return next((each for each in rounds.get(self.measure, ()) if each.name.casefold() == wanted), None)


class Places:
    """Everyone's results, by division and round. It holds one number for each."""

    def __init__(
        self, measures: Iterable[Measure], entrants: Iterable[tuple[str | None, Iterable[Result]]]
    ) -> None:
        self._with_finishers = {each.name for each in measures if each.reads_finishers}
        self._marks = defaultdict[tuple[str | None, str, str], list[Amount]](list)
        for division, results in entrants:
            for measure, name, mark in results:
                self._marks[division, measure, name].append(mark)
        for marks in self._marks.values():
            marks.sort()

    def within(self, division: str | None) -> PlaceOf:
        return partial(self._place, division)

    def _place(self, division: str | None, result: Result) -> Placing:
        """Equal marks share the better place. One that is not listed gets the place that it would take."""
        marks = self._marks.get((division, result.measure, result.round), ())
        place = bisect_left(marks, result.mark) + 1
        return Placing(place, max(len(marks), place) if result.measure in self._with_finishers else None)


def placings_in(totals: Mapping[str, Total]) -> dict[Result, Placing]:
    """As a row holds them."""
    return {
        Result(measure, each.name.casefold(), each.mark): Placing(each.place, each.finishers)
        for measure, total in totals.items()
        for each in total.rounds
    }


def rounds_in(totals: Mapping[str, Total]) -> Rounds:
    return {measure: total.rounds for measure, total in totals.items() if total.rounds}


def round_columns(rows: Iterable[Rounds]) -> list[RoundColumn]:
    """In the order in which whoever has the most took part in them."""
    columns: dict[tuple[str, str], RoundColumn] = {}
    for row in sorted(rows, key=lambda row: -sum(map(len, row.values()))):
        for measure, results in row.items():
            for each in results:
                columns.setdefault((measure, each.name.casefold()), RoundColumn(measure, each.name))
    return sorted(columns.values(), key=lambda column: column.measure)


def as_held(measures: Iterable[Measure], totals: Mapping[str, Total]) -> PlaceOf:
    """The places in a row. A better result keeps that of its round until everyone's are compared again."""
    with_finishers = {each.name for each in measures if each.reads_finishers}
    held = {
        result[:2]: placing
        for result, placing in placings_in(totals).items()
        if placing.finishers or result.measure not in with_finishers  # The row may be older than an edit.
    }
    return lambda result: held.get(result[:2], _UNPLACED)


def results_of(measures: Iterable[Measure], moves: Sequence[Move]) -> Iterator[Result]:
    for measure in measures:
        yield from (each for each in _judged(measure, moves).values() if isinstance(each, Result))


def placed(measures: Iterable[Measure], moves: Sequence[Move], place_of: PlaceOf) -> list[Move]:
    """All of one entrant's moves, in order, with what becomes of each in the measures that have rounds."""
    placings: list[dict[str, Placing | Limit]] = [{} for _ in moves]
    for measure in measures:
        for index, verdict in _judged(measure, moves).items():
            placings[index][measure.name] = verdict if isinstance(verdict, Limit) else place_of(verdict)
    return [move._replace(placings=its) if its else move for move, its in zip(moves, placings, strict=True)]


def _judged(measure: Measure, moves: Sequence[Move]) -> dict[int, Result | Limit]:
    """By the index of each move of its metric. Of equal marks in a round, the first counts."""
    assert measure.round
    verdicts: dict[int, Result | Limit] = {}
    best: dict[str, tuple[Amount, int]] = {}
    passed = 0
    for index, move in enumerate(moves):
        if move.metric != measure.metric or move.is_early:
            continue
        if limit := measure.refusal(move):
            verdicts[index] = limit
        elif measure.first_events and passed >= measure.first_events:
            verdicts[index] = Limit.FIRST_EVENTS
        elif (name := move.fields.text(measure.round.field).casefold()) not in best and len(
            best
        ) >= MOST_PARTS:
            verdicts[index] = Limit.TOO_MANY
        else:
            passed, offered, verdicts[index] = (
                passed + 1,
                (measure.mark_of(move), index),
                Limit.OTHER_IN_ROUND,
            )
            best[name] = min(best.get(name, offered), offered)
    return verdicts | {index: Result(measure.name, name, mark) for name, (mark, index) in best.items()}


_UNPLACED = Placing()
