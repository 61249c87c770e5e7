"""Passing down the prizes that were not claimed in time. Whoever moved up and then lapsed goes back."""

import sys
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from msgspec import Struct, structs

from app.rules.payouts import Entitlement
from app.rules.prizes import Award, PrizeList, TiePolicy, combined
from app.rules.ranks import Contender, Placing, placings, tie_sizes
from app.rules.rewards import Reward
from app.rules.scoring import Rule

NO_PLACE = sys.maxsize


class Lapse(Struct, frozen=True, array_like=True):
    source: str
    best_place: int = NO_PLACE


def lapses_of(entitlement: Entitlement) -> list[Lapse]:
    """What an overdue winner gives up. Half of a split place's prize cannot pass down, so it only lapses."""
    unclaimed = entitlement.unclaimed_wins
    staying = {
        win.source for win in (entitlement.prize.wins if entitlement.prize else ()) if win not in unclaimed
    }
    kept = {
        win.source: win.place for win in (entitlement.kept.wins if entitlement.kept else ()) if not win.kind
    }
    given_up = {win.source: win.place for win in unclaimed if win.source not in staying or win.kind}
    return [
        Lapse(source, kept[source] if kept.get(source, 0) > place else NO_PLACE)
        for source, place in given_up.items()
    ]


def passing_by(award: Award | None, given: Reward, sources: Iterable[str]) -> list[Lapse]:
    """For one who can claim nothing, such as an erased member, when prizes from these sources pass down.

    They stay where they are, unless their own prize needs a claim and they have had none of it.
    """
    staying = {win.source: win for win in (award.wins if award else ()) if given or not win.needs_claim}
    return [
        Lapse(source, win.place if win else NO_PLACE)
        for source in sources
        if not ((win := staying.get(source)) and win.kind)
    ]


def best_place(lapses: Iterable[Lapse], source: str) -> int:
    return max((each.best_place for each in lapses if each.source == source), default=1)


def placings_after_lapses(
    rule: Rule, prizes: PrizeList, read: Callable[[], Iterable[Contender]]
) -> Iterator[Placing]:
    """Each contender takes the first free place that they may have. `read` gives them all, in order."""
    places = _Places(prizes)
    apart = dict(_gone_back(rule, places, read()))

    def others() -> Iterator[Contender]:
        return (each._replace(may_win=False) if at in apart else each for at, each in enumerate(read()))

    for at, (rank, award) in enumerate(placings(rule, places.free_prizes(), others(), tie_sizes(others()))):
        yield Placing(rank, apart[at] if at in apart else places.renumbered(award))


class _Places:
    """Those of a prize list, without the ones that are taken out of turn. Free places count from 1."""

    def __init__(self, prizes: PrizeList) -> None:
        self.prizes = prizes
        self._taken: list[int] = []

    def place(self, number: int) -> int:
        for taken in self._taken:
            number += taken <= number
        return number

    def number(self, place: int) -> int:
        """Of the first free place from this one on."""
        return place - bisect_left(self._taken, place)

    def free_prizes(self) -> PrizeList:
        rows = (
            structs.replace(row, first=self.number(row.first), last=self.number(row.last + 1) - 1)
            for row in self.prizes.prizes
        )
        return structs.replace(self.prizes, prizes=tuple(rows))

    def renumbered(self, award: Award | None) -> Award | None:
        wins = award.wins if award else ()
        return combined(*(structs.replace(win, place=self.place(win.place)) for win in wins))

    def take(self, number: int, tied: int) -> list[Award | None]:
        free = self.free_prizes()
        awards = [self.renumbered(free.award(number, tied, index)) for index in range(tied)]
        for _ in awards:
            insort(self._taken, self.place(number))
        return awards


def _gone_back(
    rule: Rule, places: _Places, contenders: Iterable[Contender]
) -> Iterator[tuple[int, Award | None]]:
    """By position: those who may not have the place that is next in turn, and what they win instead."""
    in_turn, last_place = 0, places.prizes.last_place
    for _, tie in groupby(
        enumerate(contenders), lambda each: each[1].result if rule.joint_ranks else each[0]
    ):
        if (next_place := places.place(in_turn + 1)) > last_place:
            return
        by_place = defaultdict(list)
        for position, each in tie:
            if each.may_win and each.best_place > next_place:
                by_place[each.best_place].append(position)
            else:
                in_turn += each.may_win
        for place, positions in sorted(by_place.items()):
            if place > last_place:
                yield from dict.fromkeys(positions).items()
            else:
                awards = places.take(max(places.number(place), in_turn + 1), len(positions))
                if places.prizes.tie_policy is TiePolicy.DUPLICATE:
                    # Those of their tie who moved up may fill that place, but each of a tie gets its prize.
                    awards = [places.prizes.award(place, len(positions), at) for at in range(len(positions))]
                yield from zip(positions, awards, strict=True)
