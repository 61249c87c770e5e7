"""Who wins what. Places count only the entrants who may win, so prizes pass down."""

from collections import Counter
from enum import StrEnum

from msgspec import Struct, structs

from app.rules.claims import MOST_CLAIM_FIELDS, ClaimField, merged_fields
from app.rules.numbers import SCALE, ZERO, Amount


class TiePolicy(StrEnum):
    EARLIEST = "earliest"
    SPLIT = "split"
    DUPLICATE = "duplicate"


class Reward(Struct, frozen=True, omit_defaults=True):
    coins: Amount = ZERO
    xp: Amount = ZERO
    items: tuple[str, ...] = ()
    """Things that cannot be divided, by name."""

    def __bool__(self) -> bool:
        return bool(self.coins or self.xp or self.items)

    def __add__(self, other: "Reward") -> "Reward":
        return Reward(self.coins + other.coins, self.xp + other.xp, self.items + other.items)

    def __neg__(self) -> "Reward":
        return Reward(-self.coins, -self.xp)

    def __str__(self) -> str:
        parts = ((self.coins, "coin" if self.coins == SCALE else "coins"), (self.xp, "XP"))
        amounts = [f"{amount} {unit}" for amount, unit in parts if amount]
        return " and ".join([*self.items, *amounts]) or "nothing"

    @property
    def for_wallet(self) -> "Reward":
        return Reward(self.coins, self.xp)

    def beyond(self, other: "Reward") -> "Reward":
        """What this holds and `other` does not."""
        items = tuple((Counter(self.items) - Counter(other.items)).elements())
        return Reward(max(self.coins - other.coins, ZERO), max(self.xp - other.xp, ZERO), items)


class Prize(Struct, frozen=True):
    """What each place from `first` to `last` wins. Without a reward, it is the thing that it names."""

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
    parts: tuple["Award", ...] = ()
    """Where several wins add up to this one."""

    def __str__(self) -> str:
        if self.parts:
            return " and ".join(map(str, self.parts))
        is_told_by_name = not self.reward or self.name == str(self.reward)
        return self.name if is_told_by_name else f"{self.name} ({self.reward})".removeprefix(" ")

    @property
    def owed(self) -> Reward:
        if self.parts:
            return sum((part.owed for part in self.parts), Reward())
        return self.reward or Reward(items=(self.name,))


class PrizeList(Struct, frozen=True):
    prizes: tuple[Prize, ...] = ()
    tie_policy: TiePolicy = TiePolicy.EARLIEST
    pools_everything: bool = False
    """To recount archives of format 1, where a split gave each sharer the same thing and all fields."""

    @property
    def last_place(self) -> int:
        return max((prize.last for prize in self.prizes), default=0)

    @property
    def cost(self) -> Reward:
        """What one period pays when every place is taken and nobody ties."""
        coins = sum(prize.reward.coins * (prize.last - prize.first + 1) for prize in self.prizes)
        xp = sum(prize.reward.xp * (prize.last - prize.first + 1) for prize in self.prizes)
        return Reward(Amount(coins), Amount(xp))

    def award(self, place: int, tied: int = 1, tie_index: int = 0) -> Award | None:
        """The award of one of `tied` entrants who share `place`; `tie_index` 0 is the earliest of them."""
        sharers = tied if self.tie_policy is TiePolicy.SPLIT else 1
        last = place + sharers - 1
        pool = [
            (prize, min(prize.last, last) - max(prize.first, place) + 1)
            for prize in self.prizes
            if prize.first <= last and prize.last >= place
        ]
        if self.pools_everything:
            return self._share_of(pool, place, tied, tie_index) if pool else None
        amounts = [each for each in pool if each[0].reward]
        thing = _thing([each for each in pool if not each[0].reward], tie_index % sharers)
        return combined(
            self._share_of([(thing, 1)], place, tied, tie_index) if thing else None,
            self._share_of(amounts, place, tied, tie_index) if amounts else None,
        )

    def _share_of(self, pool: list[tuple[Prize, int]], place: int, tied: int, tie_index: int) -> Award | None:
        """`pool` holds rows, each with how many of its places the tie takes up."""
        sharers = tied if self.tie_policy is TiePolicy.SPLIT else 1
        reward = Reward(
            _share([(prize.reward.coins, places) for prize, places in pool], sharers, tie_index),
            _share([(prize.reward.xp, places) for prize, places in pool], sharers, tie_index),
        )
        if not reward and all(prize.reward for prize, _ in pool):
            return None
        best = min((prize for prize, _ in pool), key=lambda prize: prize.first)
        name = str(reward) if best.named_by_reward and reward else best.name
        fields = merged_fields(prize.claim_fields for prize, _ in pool)
        if len(fields) > MOST_CLAIM_FIELDS and not self.pools_everything:
            fields = best.claim_fields
        return Award(name, reward, place, self.prizes.index(best), tied, fields)


def combined(*wins: Award | None) -> Award | None:
    """One entrant's wins as one award, which goes by the place of the first."""
    parts = tuple(part for win in wins if win for part in win.parts or (win,))
    if len(parts) < 2:
        return parts[0] if parts else None
    return structs.replace(
        parts[0],
        name=" + ".join(part.name for part in parts),
        reward=sum((part.reward for part in parts), Reward()),
        claim_fields=merged_fields(part.claim_fields for part in parts),
        parts=parts,
    )


def _thing(pool: list[tuple[Prize, int]], tie_index: int) -> Prize | None:
    """Things cannot be divided, so the earliest gets the best, the next the next, and so on."""
    for prize, places in sorted(pool, key=lambda each: each[0].first):
        if (tie_index := tie_index - places) < 0:
            return prize
    return None


def _share(amounts: list[tuple[Amount, int]], sharers: int, tie_index: int) -> Amount:
    """Whole amounts split into whole shares; what is left over goes to the earliest."""
    unit = SCALE if all(amount.is_whole for amount, _ in amounts) else 1
    each, left_over = divmod(sum(amount * places for amount, places in amounts) // unit, sharers)
    return Amount((each + (tie_index < left_over)) * unit)
