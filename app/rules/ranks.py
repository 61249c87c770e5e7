"""Ranks and awards for a run of entrants in rank order. Live pages and archives both come from here."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from app.rules.numbers import SCALE, Amount
from app.rules.prizes import Award, PrizeList
from app.rules.scoring import Rule

_result = attrgetter("result")


class Contender(NamedTuple):
    result: tuple[object, ...]
    may_win: bool
    best_place: int = 1
    """Whose prize they may still have, after letting a better one lapse."""
    unmet: frozenset[str | None] = frozenset()
    """The conditions of the prizes that they may not have. None stands for those that have no condition."""


class Placing(NamedTuple):
    rank: int
    award: Award | None


class Ahead(NamedTuple):
    """A number of entrants, and how many of them may win a prize."""

    entrants: int = 0
    eligible: int = 0


def tie_sizes(contenders: Iterable[Contender]) -> Iterator[int]:
    """For each result in turn, how many entrants who may win have it."""
    for _, tie in groupby(contenders, key=_result):
        yield sum(contender.may_win for contender in tie)


def placings(
    rule: Rule,
    prizes: PrizeList,
    contenders: Iterable[Contender],
    sizes: Iterator[int],
    ahead: Ahead = Ahead(),  # noqa: B008
    ahead_of_tie: Ahead = Ahead(),  # noqa: B008
) -> Iterator[Placing]:
    """Place each contender. `sizes` is their `tie_sizes`, which is read only as far as prizes go.

    A run that starts below the top says who is `ahead` of its first entrant, and of that entrant's tie.
    """
    entrants, eligible = ahead
    last_place = prizes.last_place
    for number, (_, tie) in enumerate(groupby(contenders, key=_result)):
        better, better_eligible = (entrants, eligible) if number else ahead_of_tie
        tied = next(sizes) if rule.joint_ranks and better_eligible < last_place else 1
        for contender in tie:
            if not rule.joint_ranks:
                better, better_eligible = entrants, eligible
            award = None
            if contender.may_win and better_eligible < last_place:
                award = prizes.award(better_eligible + 1, tied, tie_index=eligible - better_eligible)
            yield Placing(better + 1, award)
            entrants += 1
            eligible += contender.may_win


def window_start(position: int, radius: int, total: int) -> int:
    """Where a window around `position` (from 0) starts, so that it keeps its size at either end."""
    return max(0, min(position - radius, total - (2 * radius + 1)))


def percentile(rank: int, total: int) -> Amount:
    """The share of entrants who rank the same or lower, in per cent to two places. First is 100."""
    return Amount((total - rank + 1) * 10_000 // total * SCALE // 100)
