"""Divisions: the groups within which a board ranks. They are fixed, or made anew each period in a league."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from app.errors import Field, InvalidError
from app.rules.formulas import Values, check_formula, formula
from app.rules.names import name_key

LONGEST_NAME = 100
MOST_NAMES = 100
MOST_TIERS = 50
LARGEST_SIZE = 500
RANK = "rank"


class Movement(StrEnum):
    PROMOTED = "promoted"
    RELEGATED = "relegated"


class Division(NamedTuple):
    tier: int
    """From 0, the lowest."""
    number: int
    """From 1."""

    @property
    def code(self) -> str:
        """Nine digits that sort the highest tier first. The keys of its rows begin with them."""
        return f"{99 - self.tier:02}{self.number:07}"

    @classmethod
    def of(cls, code: str) -> "Division":
        return cls(99 - int(code[:2]), int(code[2:]))


class DivisionRules(Struct, frozen=True, omit_defaults=True):
    names: tuple[str, ...] | None = None
    size: int | None = None
    tiers: tuple[str, ...] | None = None
    promote: int | None = None
    demote: int | None = None
    promote_when: str | None = None

    @property
    def is_league(self) -> bool:
        return self.size is not None

    @property
    def top_tier(self) -> int:
        return len(self.tiers or [""]) - 1

    def named(self, name: str) -> Division | None:
        keys = list(map(name_key, self.names or ()))
        return Division(0, keys.index(name_key(name)) + 1) if name_key(name) in keys else None

    def spelling(self, name: str) -> str:
        """As `names` has it, if it does."""
        return self.name_of(division) if (division := self.named(name)) else name

    def tier_name(self, tier: int) -> str | None:
        return self.tiers[min(tier, self.top_tier)] if self.tiers else None

    def name_of(self, division: Division) -> str:
        if self.names:
            return self.names[division.number - 1]
        return f"{self.tier_name(division.tier) or 'Group'} {division.number}"

    def prize_tier(self, division: Division) -> str | None:
        """What a prize row calls it."""
        return self.name_of(division) if self.names else self.tier_name(division.tier)

    def moved(self, tier: int, movement: Movement | None) -> int:
        step = {Movement.PROMOTED: 1, Movement.RELEGATED: -1, None: 0}[movement]
        return max(0, min(tier + step, self.top_tier))

    def movements(self, tier: int, group: Sequence[tuple[int, Values]]) -> list[Movement | None]:
        """For a whole group in order, each given by their rank and what a condition may use.

        Who would go up never goes down, even in the top tier. Those who share a rank share their fate.
        """
        condition = formula(self.promote_when) if self.promote_when else None
        rises = [
            rank <= (self.promote or 0) and (not condition or condition.holds(values))
            for rank, values in group
        ]
        others = [rank for (rank, _), is_rising in zip(group, rises, strict=True) if not is_rising]
        last_safe = max(others[: max(0, len(others) - (self.demote or 0))], default=0)
        return [
            (Movement.PROMOTED if tier < self.top_tier else None)
            if is_rising
            else (Movement.RELEGATED if rank > last_safe and tier > 0 else None)
            for (rank, _), is_rising in zip(group, rises, strict=True)
        ]

    def check(self, names: Sequence[str], resets: bool) -> None:
        """`names` are those that a condition may use."""
        moves = (self.promote or 0) + (self.demote or 0)
        of_league = [name for name in self.__struct_fields__[1:] if getattr(self, name) is not None]
        listed = [name_key(each) for each in self.names or self.tiers or ()]
        for setting, is_wrong, problem in (
            (
                next(iter(of_league), ""),
                self.names and of_league,
                "is for a league, and cannot go with fixed names",
            ),
            ("size", not self.names and not self.size, "is required, unless the groups have names"),
            ("names" if self.names else "tiers", len(set(listed)) < len(listed), "holds a name twice"),
            ("tiers", moves and not self.top_tier, "must be two or more for anyone to move between them"),
            (
                "promote",
                self.top_tier and not self.promote,
                "must be 1 or more, or nobody leaves the lowest tier",
            ),
            ("promote_when", self.promote_when and not self.promote, "needs places that go up"),
            ("size", self.size and moves > self.size, f"is less than the {moves} who would go up and down"),
            (
                "tiers",
                self.top_tier and not resets,
                "need a leaderboard that resets, as members move at a close",
            ),
        ):
            if is_wrong:
                raise InvalidError("{field} {problem}.", field=Field("divisions", setting), problem=problem)
        if self.promote_when:
            check_formula(self.promote_when, names, Field("divisions", "promote_when"))
