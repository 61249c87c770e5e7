"""Giving out places where not everyone may have each: after lapses, or where prizes have conditions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from app.rules.prizes import Award, PrizeList, TiePolicy
from app.rules.ranks import Contender, Placing
from app.rules.scoring import Rule


class _Bars(NamedTuple):
    """What keeps a contender from some places."""

    best_place: int
    unmet: frozenset[str | None]


class _Taken(NamedTuple):
    """By some of a tie, together."""

    place: int
    places: list[range]
    tied: int


def free_placings(
    rule: Rule, prizes: PrizeList, read: Callable[[], Iterable[Contender]]
) -> Iterator[Placing]:
    """Each contender takes the first free place that they may have. `read` gives them all, in order."""
    free, ahead = _FreePlaces(prizes), 0
    # A second reading runs one tie ahead, as far as prizes go, so that no tie is held in memory.
    coming = (Counter(_bars(each) for each in tie if each.may_win) for tie in _ties(rule, read()))
    for tie in _ties(rule, read()):
        taken, rank = free.take(next(coming)) if free else {}, ahead + 1
        served = Counter[int]()
        for contender in tie:
            award: Award | None = None
            if taken and contender.may_win and (group := taken.get(_bars(contender))):
                award = prizes.award(group.place, group.tied, served[id(group)], group.places)
                served[id(group)] += 1
            yield Placing(rank, award)
            ahead += 1


def _ties(rule: Rule, contenders: Iterable[Contender]) -> Iterator[Iterable[Contender]]:
    if rule.joint_ranks:
        return map(itemgetter(1), groupby(contenders, attrgetter("result")))
    return ((each,) for each in contenders)


def _bars(contender: Contender) -> _Bars:
    return _Bars(contender.best_place, contender.unmet)


class _FreePlaces:
    def __init__(self, prizes: PrizeList) -> None:
        self._policy, self._runs = prizes.tie_policy, list(_runs(prizes))
        self._without_hope: set[_Bars] = set()

    def __bool__(self) -> bool:
        return bool(self._runs)

    def take(self, tie: Counter[_Bars]) -> dict[_Bars, _Taken]:
        """Those of a tie who are due the same place share it, and the next that all of them may have."""
        due: defaultdict[int, list[_Bars]] = defaultdict(list)
        for bars in tie:
            if place := self._due(bars):
                due[place].append(bars)
        taken: dict[_Bars, _Taken] = {}
        for place, group in sorted(due.items()):
            tied, unmet = sum(tie[each] for each in group), frozenset().union(*(e.unmet for e in group))
            places = self._remove(_Bars(place, unmet), tied)
            if self._policy is TiePolicy.DUPLICATE:
                # Others of their tie may have filled that place, but each of a tie gets its prize.
                taken |= dict.fromkeys(group, _Taken(place, [range(place, place + 1)], tied))
            elif places:
                taken |= dict.fromkeys(group, _Taken(places[0].start, places, tied))
            elif len(group) > 1:
                for bars in group:  # No place is left that suits them all.
                    taken |= self.take(Counter({bars: tie[bars]})) if self else {}
        return taken

    def _due(self, bars: _Bars) -> int | None:
        if bars in self._without_hope:
            return None
        if not bars.unmet:
            return max(bars.best_place, self._runs[0][0].start)
        for run, when in self._runs:
            if run.stop > bars.best_place and when not in bars.unmet:
                return max(run.start, bars.best_place)
        self._without_hope.add(bars)
        return None

    def _remove(self, bars: _Bars, count: int) -> list[range]:
        removed: list[range] = []
        index = 0
        while count and index < len(self._runs):
            run, when = self._runs[index]
            places = range(max(run.start, bars.best_place), run.stop)[: 0 if when in bars.unmet else count]
            rest = [range(run.start, places.start), range(places.stop, run.stop)] if places else [run]
            self._runs[index : index + 1] = kept = [(each, when) for each in rest if each]
            removed += [places] if places else []
            index, count = index + len(kept), count - len(places)
        return removed


def _runs(prizes: PrizeList) -> Iterator[tuple[range, str | None]]:
    """Every place up to the last prize, in runs with one condition. Nothing bars one that has no prize."""
    start = 1
    for prize in sorted(prizes.prizes, key=attrgetter("first")):
        if prize.first > start:
            yield range(start, prize.first), ""
        if run := range(max(start, prize.first), prize.last + 1):
            yield run, prize.when
        start = max(start, prize.first, prize.last + 1)
