"""Prizes as their owner wrote them."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from msgspec import Struct

from app.errors import Field, InvalidError
from app.rules.cash import Cash
from app.rules.claims import ClaimField
from app.rules.divisions import DivisionRules
from app.rules.exact_json import JsonText, from_json
from app.rules.formulas import check_formula
from app.rules.numbers import ZERO, Amount
from app.rules.pools import WHOLE, Pool
from app.rules.prizes import Prize
from app.rules.rewards import Reward
from app.rules.scoring import SCORE

MOST_PRIZE_ROWS = 1_000
LAST_POSITION = 10_000_000
_ROWS = Field("prize_rows")


class RewardRow(Struct, frozen=True, kw_only=True):
    """What any prize gives, and what it asks of its winner."""

    name: str
    coins: Amount = ZERO
    xp: Amount = ZERO
    cash: Cash | None = None
    item: str | None = None
    voucher_pool: str | None = None
    custom_fields: JsonText = "[]"

    @property
    def reward(self) -> Reward:
        goods, vouchers = (((name, 1),) if name else () for name in (self.item, self.voucher_pool))
        return Reward(self.coins, self.xp, (), (self.cash,) if self.cash else (), goods, vouchers)

    @property
    def claim_fields(self) -> tuple[ClaimField, ...]:
        return tuple(
            ClaimField(field["name"], bool(field.get("isRequired")), field.get("type"))
            for field in from_json(self.custom_fields)
        )

    def check(self, at: Field) -> None:
        if self.coins < 0 or self.xp < 0:
            raise InvalidError("{field} holds a negative amount; coins and xp must be 0 or more.", field=at)
        if self.cash:
            self.cash.check(Field(*at, "cash"))
        if len({field.name for field in self.claim_fields}) < len(self.claim_fields):
            raise InvalidError("{field} asks for the same thing twice.", field=Field(*at, "custom_fields"))


class PrizeRow(RewardRow, frozen=True, kw_only=True):
    is_range: bool
    position: int | None = None
    position_from: int | None = None
    position_to: int | None = None
    named_by_reward: bool = False
    tier: str | None = None
    when: str | None = None
    pool_percent: Amount | None = None

    @property
    def prize(self) -> Prize:
        first, last = (self.position_from, self.position_to) if self.is_range else (self.position,) * 2
        return Prize(
            first or 0,
            last or 0,
            self.name,
            self.reward,
            self.named_by_reward,
            self.claim_fields,
            self.tier,
            self.when,
            self.pool_percent,
        )

    def check(self, at: Field) -> None:
        for name in ("position_from", "position_to") if self.is_range else ("position",):
            if getattr(self, name) is None:
                raise InvalidError("{field} is required.", "FIELD_REQUIRED", field=Field(*at, name))
            if getattr(self, name) < 1:
                raise InvalidError("{field} must be 1 or more.", field=Field(*at, name))
        prize = self.prize
        if prize.last < prize.first:
            raise InvalidError("{field} runs backwards: its last position is before its first.", field=at)
        if self.pool_percent is not None and not 0 < self.pool_percent <= WHOLE:
            raise InvalidError("{field} must be above 0, and at most 100.", field=Field(*at, "pool_percent"))
        super().check(at)


def prizes_of(rows: Sequence[PrizeRow], may_overlap: bool = False, at: Field = _ROWS) -> tuple[Prize, ...]:
    for index, row in enumerate(rows):
        row.check(Field(*at, index))
    prizes = tuple(row.prize for row in rows)
    by_place = sorted(enumerate(prizes), key=lambda numbered: numbered[1].first)
    for tier in dict.fromkeys(prize.tier for prize in prizes if not may_overlap):
        for (index, prize), (other_index, other) in pairwise(
            each for each in by_place if each[1].tier in (None, tier)
        ):
            if other.first <= prize.last:
                raise InvalidError(
                    "{field} and {other} overlap at position {position}; give each position one row.",
                    field=Field(*at, index),
                    other=Field(*at, other_index),
                    position=other.first,
                )
    return prizes


def check_tiers(
    prizes: Sequence[Prize | PrizeRow], divisions: DivisionRules | None, at: Field = _ROWS
) -> None:
    tiers = (divisions.tiers or divisions.names or ()) if divisions else ()
    for index, prize in enumerate(prizes):
        if prize.tier is not None and prize.tier not in tiers:
            problem = (
                f"must be one of {', '.join(tiers)}" if tiers else "needs groups that have tiers or names"
            )
            raise InvalidError("{field} {problem}.", field=Field(*at, index, "tier"), problem=problem)


def check_conditions(rows: Sequence[PrizeRow], measures: Collection[str], at: Field = _ROWS) -> None:
    for index, row in enumerate(rows):
        if row.when:
            check_formula(row.when, [*measures, SCORE], Field(*at, index, "when"))


def check_unconditional(rows: Sequence[PrizeRow]) -> None:
    for index, row in enumerate(rows):
        for name in ("when", "pool_percent"):
            if getattr(row, name) is not None:
                raise InvalidError(
                    "{field} is only for the prizes of a campaign.", field=Field(*_ROWS, index, name)
                )


def check_pool_parts(
    prizes: Sequence[Prize], for_teams: Sequence[Prize], pool: Pool | None, teams_at: Field
) -> None:
    """Each tier's groups have pools of their own."""
    parts = [
        (Field(*at, index, "pool_percent"), prize.tier, prize.pool_percent * (prize.last - prize.first + 1))
        for at, rows in ((_ROWS, prizes), (teams_at, for_teams))
        for index, prize in enumerate(rows)
        if prize.pool_percent
    ]
    if parts and pool is None:
        raise InvalidError("{field} needs {other}.", field=parts[0][0], other=Field("pool"))
    for tier in dict.fromkeys(tier for _, tier, _ in parts):
        total = ZERO
        for at, own_tier, percent in parts:
            if own_tier in (None, tier) and (total := total + percent) > WHOLE:
                sentence = "With {field}, the winners' parts come to {total}% of the pool."
                raise InvalidError(sentence, field=at, total=total)
