"""Passing down the prizes that were not claimed in time. Whoever moved up and then lapsed goes back."""

import sys
from collections.abc import Iterable

from msgspec import Struct

from app.rules.payouts import Entitlement
from app.rules.prizes import Award
from app.rules.rewards import Reward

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
