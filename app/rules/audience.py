"""Who is ranked, and who may win."""

from collections.abc import Collection
from enum import Enum
from functools import cached_property

from msgspec import Struct


class MemberSet(Struct, frozen=True, omit_defaults=True, dict=True):
    """Members picked one by one, by role and by tag; all as ids."""

    members: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.members or self.roles or self.tags)

    def holds(self, member: str, groups: Collection[str]) -> bool:
        return member in self._picked or not self.groups.isdisjoint(groups)

    @cached_property
    def groups(self) -> frozenset[str]:
        return frozenset(self.roles + self.tags)

    @cached_property
    def _picked(self) -> frozenset[str]:
        return frozenset(self.members)


class Eligibility(Enum):
    ELIGIBLE = "eligible"
    EXCLUDED_FROM_PRIZES = "excluded-from-prizes"
    EXCLUDED_FROM_RANK = "excluded-from-rank"
    OUTSIDE_AUDIENCE = "outside-audience"
    NOT_ENTERED = "not-entered"
    SUSPENDED = "suspended"
    DELETED = "deleted"
    DISQUALIFIED = "disqualified"

    @cached_property
    def is_ranked(self) -> bool:
        return self in (Eligibility.ELIGIBLE, Eligibility.EXCLUDED_FROM_PRIZES)


class Audience(Struct, frozen=True):
    ranked: MemberSet
    excluded_from_rank: MemberSet = MemberSet()
    excluded_from_prizes: MemberSet = MemberSet()

    @property
    def groups(self) -> set[str]:
        member_sets = (self.ranked, self.excluded_from_rank, self.excluded_from_prizes)
        return {group for member_set in member_sets for group in member_set.groups}

    def judge(self, member: str, groups: Collection[str], is_admitted: bool = False) -> Eligibility:
        if not (is_admitted or self.ranked.holds(member, groups)):
            return Eligibility.OUTSIDE_AUDIENCE
        if self.excluded_from_rank.holds(member, groups):
            return Eligibility.EXCLUDED_FROM_RANK
        if self.excluded_from_prizes.holds(member, groups):
            return Eligibility.EXCLUDED_FROM_PRIZES
        return Eligibility.ELIGIBLE
