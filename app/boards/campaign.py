"""A campaign as its owner defined it, and the terms that follow from that."""

from collections.abc import Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import pairwise

from msgspec import Struct

from app.boards.display import Display
from app.errors import Field, InvalidError
from app.rules.audience import Audience, MemberSet
from app.rules.calendar import LAST_MINUTE, Anchor, Calendar, Frequency, Zone
from app.rules.claims import ClaimField
from app.rules.exact_json import JsonText, from_json
from app.rules.numbers import ZERO, Amount
from app.rules.prizes import Prize, PrizeList, Reward, TiePolicy
from app.rules.scoring import Ranked, Rule
from app.rules.timeline import Terms

DEFAULT_GRACE_MINUTES = 5
MOST_GRACE_MINUTES = 10_080
LONGEST_INTERVAL = 500
MOST_PRIZE_ROWS = 1_000
LAST_POSITION = 10_000_000
SLUG = (r"[a-z0-9]+(?:-[a-z0-9]+)*", "must be lowercase letters, numbers and single hyphens.")
MISSING = "FIELD_REQUIRED"


class PrizeRow(Struct, frozen=True, kw_only=True):
    is_range: bool
    position: int | None = None
    position_from: int | None = None
    position_to: int | None = None
    name: str
    named_by_reward: bool = False
    coins: Amount = ZERO
    xp: Amount = ZERO
    custom_fields: JsonText = "[]"

    @property
    def prize(self) -> Prize:
        first, last = (self.position_from, self.position_to) if self.is_range else (self.position,) * 2
        claim_fields = tuple(
            ClaimField(field["name"], bool(field.get("isRequired")), field.get("type"))
            for field in from_json(self.custom_fields)
        )
        reward = Reward(self.coins, self.xp)
        return Prize(first or 0, last or 0, self.name, reward, self.named_by_reward, claim_fields)

    def check(self, at: Field) -> None:
        for name in ("position_from", "position_to") if self.is_range else ("position",):
            if getattr(self, name) is None:
                raise InvalidError("{field} is required.", MISSING, field=Field(*at, name))
            if getattr(self, name) < 1:
                raise InvalidError("{field} must be 1 or more.", field=Field(*at, name))
        prize = self.prize
        if prize.last < prize.first:
            raise InvalidError("{field} runs backwards: its last position is before its first.", field=at)
        if self.coins < 0 or self.xp < 0:
            raise InvalidError("{field} holds a negative amount; coins and xp must be 0 or more.", field=at)
        if len({field.name for field in prize.claim_fields}) < len(prize.claim_fields):
            raise InvalidError("{field} asks for the same thing twice.", field=Field(*at, "custom_fields"))


class Campaign(Struct, frozen=True, kw_only=True):
    """A value of None means that the setting was never given."""

    name: str
    slug: str
    metric: str
    is_enabled: bool
    ranked: MemberSet
    viewers: MemberSet
    first_day: date
    last_day: date | None = None
    has_no_end: bool = False
    start_time: time = time()
    end_time: time = LAST_MINUTE
    zone_minutes: Decimal = Decimal(0)
    zone_name: str | None = None
    resets: bool = False
    frequency: Frequency | None = None
    anchor: Anchor | None = None
    interval: int | None = None
    grace_minutes: int | None = None
    tie_metric: str | None = None
    tie_policy: TiePolicy | None = None
    only_positive: bool = False
    excluded_from_rank: MemberSet | None = None
    excluded_from_prizes: MemberSet | None = None
    pays_prizes: bool = False
    prize_rows: tuple[PrizeRow, ...] = ()
    requires_approval: bool | None = None
    display: Display = Display()

    @property
    def zone(self) -> Zone:
        return Zone(self.zone_minutes, self.zone_name)

    @property
    def groups(self) -> set[str]:
        """Every role and tag that it names."""
        member_sets = (self.ranked, self.viewers, self.excluded_from_rank, self.excluded_from_prizes)
        return {
            group for member_set in member_sets if member_set for group in member_set.roles + member_set.tags
        }

    @property
    def grace(self) -> timedelta:
        return timedelta(minutes=DEFAULT_GRACE_MINUTES if self.grace_minutes is None else self.grace_minutes)

    @property
    def calendar(self) -> Calendar:
        return Calendar(
            first_day=self.first_day,
            last_day=None if self.has_no_end else self.last_day,
            start_time=self.start_time,
            end_time=self.end_time,
            zone=self.zone,
            frequency=self.frequency if self.resets else None,
            anchor=self.anchor or Anchor.CALENDAR,
            interval=self.interval or 1,
        )

    @property
    def terms(self) -> Terms:
        tie_policy = self.tie_policy or TiePolicy.EARLIEST
        return Terms(
            schedule=self.calendar,
            metric=self.metric,
            tie_metric=self.tie_metric,
            rule=Rule(
                joint_ranks=tie_policy is not TiePolicy.EARLIEST,
                ranked=Ranked.POSITIVE if self.only_positive else Ranked.NON_ZERO,
            ),
            audience=Audience(
                self.ranked, self.excluded_from_rank or MemberSet(), self.excluded_from_prizes or MemberSet()
            ),
            prizes=PrizeList(prizes_of(self.prize_rows) if self.pays_prizes else (), tie_policy),
        )

    def check(self) -> None:
        """Refuse settings that contradict each other."""
        prizes_of(self.prize_rows, may_overlap=not self.pays_prizes)
        if self.display.top_only and self.display.top_limit < 1:
            raise InvalidError(
                "{field} must be 1 or more when {switch} is true.",
                field=Field("top_limit"),
                switch=Field("top_only"),
            )
        if self.tie_metric == self.metric:
            raise InvalidError(
                "{field} must differ from {other}, or it would break no tie.",
                field=Field("tie_metric"),
                other=Field("metric"),
            )
        for name, verb in (("ranked", "Rank"), ("viewers", "View")):
            if not getattr(self, name):
                raise InvalidError("{field} must name someone.", "NO_AUDIENCE", field=Field(name), verb=verb)
        if self.resets and self.frequency is None:
            raise InvalidError(
                "{field} is required when {switch} is true.",
                MISSING,
                field=Field("frequency"),
                switch=Field("resets"),
            )
        if self.calendar.end <= self.calendar.start:
            raise InvalidError(
                "{field} must come after {start}.", "INVALID_DATE", field=Field("end"), start=Field("start")
            )


def prizes_of(rows: Sequence[PrizeRow], may_overlap: bool = False) -> tuple[Prize, ...]:
    for index, row in enumerate(rows):
        row.check(Field("prize_rows", index))
    prizes = tuple(row.prize for row in rows)
    by_place = sorted(enumerate(prizes), key=lambda numbered: numbered[1].first)
    for (index, prize), (other_index, other) in pairwise(by_place):
        if other.first <= prize.last and not may_overlap:
            raise InvalidError(
                "{field} and {other} overlap at position {position}; give each position one row.",
                field=Field("prize_rows", index),
                other=Field("prize_rows", other_index),
                position=other.first,
            )
    return prizes
