"""Who wins what. Places count only the entrants who may win, so prizes pass down."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import pairwise

from msgspec import Struct

from app.errors import InvalidError
from app.rules.numbers import SCALE, ZERO, Amount


class TiePolicy(StrEnum):
    EARLIEST = "earliest"
    SPLIT = "split"
    DUPLICATE = "duplicate"


class Reward(Struct, frozen=True, omit_defaults=True):
    coins: Amount = ZERO
    xp: Amount = ZERO

    def __bool__(self) -> bool:
        return bool(self.coins or self.xp)

    def __add__(self, other: "Reward") -> "Reward":
        return Reward(self.coins + other.coins, self.xp + other.xp)

    def __neg__(self) -> "Reward":
        return Reward(-self.coins, -self.xp)

    def __str__(self) -> str:
        parts = ((self.coins, "coin" if self.coins == SCALE else "coins"), (self.xp, "XP"))
        return " and ".join(f"{amount} {unit}" for amount, unit in parts if amount) or "nothing"

    def beyond(self, other: "Reward") -> "Reward":
        """How much more this is than `other`, in each currency in which it is more."""
        return Reward(max(self.coins - other.coins, ZERO), max(self.xp - other.xp, ZERO))


class ClaimField(Struct, frozen=True):
    name: str
    required: bool = False
    type: str | None = None


class Prize(Struct, frozen=True):
    """What each of the places from `first` to `last` wins."""

    first: int
    last: int
    name: str
    reward: Reward
    named_by_reward: bool = False
    claim_fields: tuple[ClaimField, ...] = ()


class Award(Struct, frozen=True, omit_defaults=True):
    """What one entrant wins."""

    name: str
    reward: Reward
    place: int
    prize_index: int
    tied: int = 1
    claim_fields: tuple[ClaimField, ...] = ()


class PrizeList(Struct, frozen=True):
    prizes: tuple[Prize, ...] = ()
    tie_policy: TiePolicy = TiePolicy.EARLIEST

    @property
    def last_place(self) -> int:
        return max((prize.last for prize in self.prizes), default=0)

    @property
    def cost(self) -> Reward:
        """What one period pays when every place is taken and nobody ties."""
        coins = sum(prize.reward.coins * (prize.last - prize.first + 1) for prize in self.prizes)
        xp = sum(prize.reward.xp * (prize.last - prize.first + 1) for prize in self.prizes)
        return Reward(Amount(coins), Amount(xp))

    def award(self, place: int, tied: int = 1, turn: int = 0) -> Award | None:
        """The award of one of `tied` entrants who share `place`; `turn` 0 is the earliest of them."""
        sharers = tied if self.tie_policy is TiePolicy.SPLIT else 1
        last = place + sharers - 1
        pool = [
            (prize, min(prize.last, last) - max(prize.first, place) + 1)
            for prize in self.prizes
            if prize.first <= last and prize.last >= place
        ]
        if not pool:
            return None
        reward = Reward(
            _share([(prize.reward.coins, places) for prize, places in pool], sharers, turn),
            _share([(prize.reward.xp, places) for prize, places in pool], sharers, turn),
        )
        if not reward and all(prize.reward for prize, _ in pool):
            return None
        best = min((prize for prize, _ in pool), key=lambda prize: prize.first)
        name = str(reward) if best.named_by_reward and reward else best.name
        claim_fields = _all_claim_fields([prize for prize, _ in pool])
        return Award(name, reward, place, self.prizes.index(best), tied, claim_fields)


def check_prizes(prizes: Sequence[Prize]) -> None:
    for index, prize in enumerate(prizes):
        if prize.last < prize.first:
            raise InvalidError(f"prizes[{index}] runs backwards: its last position is before its first.")
        if prize.reward.coins < 0 or prize.reward.xp < 0:
            raise InvalidError(f"prizes[{index}] holds a negative amount; coins and xp must be 0 or more.")
        if len({field.name for field in prize.claim_fields}) < len(prize.claim_fields):
            raise InvalidError(f"prizes[{index}].customFields names a field twice.")
    by_place = sorted(enumerate(prizes), key=lambda numbered: numbered[1].first)
    for (index, prize), (other_index, other) in pairwise(by_place):
        if other.first <= prize.last:
            raise InvalidError(
                f"prizes[{index}] and prizes[{other_index}] overlap at position {other.first}; "
                "give each position one row."
            )


def _share(amounts: list[tuple[Amount, int]], sharers: int, turn: int) -> Amount:
    """Whole amounts split into whole shares; what is left over goes to the earliest."""
    unit = SCALE if all(amount.is_whole for amount, _ in amounts) else 1
    each, left_over = divmod(sum(amount * places for amount, places in amounts) // unit, sharers)
    return Amount((each + (turn < left_over)) * unit)


def _all_claim_fields(prizes: list[Prize]) -> tuple[ClaimField, ...]:
    by_name: dict[str, ClaimField] = {}
    for prize in prizes:
        for field in prize.claim_fields:
            if field.name not in by_name or field.required:
                by_name[field.name] = field
    return tuple(by_name.values())
