"""Who wins what. Places count only the entrants who may win, so prizes pass down."""

from collections.abc import Container, Iterable, Sequence
from enum import StrEnum

from msgspec import Struct, structs

from app.rules.cash import by_currency
from app.rules.claims import MOST_CLAIM_FIELDS, ClaimField, merged_fields
from app.rules.formulas import Values, formula, rounded
from app.rules.numbers import LIMIT, SCALE, Amount
from app.rules.pools import Funding, Pool
from app.rules.rewards import Reward, unit_of
from app.rules.scoring import SCORE

MOST_THINGS = 100
"""However many times a threshold is met, it gives at most this many of an item or a voucher."""
FOR_PLACE, FOR_TEAM = "place", "team"


class TiePolicy(StrEnum):
    EARLIEST = "earliest"
    SPLIT = "split"
    DUPLICATE = "duplicate"


class AwardKind(StrEnum):
    THRESHOLD = "threshold"
    SHARE = "share"
    DRAW = "draw"


class Prize(Struct, frozen=True):
    """What each place from `first` to `last` wins. Without a reward, it is the thing that it names."""

    first: int
    last: int
    name: str
    reward: Reward
    named_by_reward: bool = False
    claim_fields: tuple[ClaimField, ...] = ()
    tier: str | None = None
    """If it is only for the groups of one tier, or for one fixed division."""
    when: str | None = None
    pool_percent: Amount | None = None
    """Its part of the pool, for each winner. `funded` adds that to its reward."""

    @property
    def own_name(self) -> str:
        is_unnamed = self.named_by_reward and (self.reward or self.pool_percent)
        return "" if is_unnamed else _own_name(self.name, self.reward)

    def funded(self, funding: Funding) -> "Prize":
        """If that leaves it nothing to give, it covers no place."""
        if not self.pool_percent:
            return self
        reward = self.reward + Reward(cash=(funding.part(self.pool_percent),))
        return structs.replace(self, reward=reward) if reward else structs.replace(self, first=1, last=0)

    def name_for(self, won: Reward) -> str:
        return str(won) if self.named_by_reward and won else self.name


class AwardRule(Struct, frozen=True, omit_defaults=True):
    """A prize that goes by a condition, a weight or luck, and not by place."""

    kind: AwardKind
    name: str
    reward: Reward
    when: str | None = None
    stake: str | None = None
    """The formula for a threshold's times, a share's weight or a draw's tickets."""
    winners: int | None = None
    """At most."""
    claim_fields: tuple[ClaimField, ...] = ()
    draw: int | None = None
    """The number from which a draw's seed follows."""

    @property
    def own_name(self) -> str:
        return _own_name(self.name, self.reward)

    @property
    def formula(self) -> str:
        return self.stake or (SCORE if self.kind is AwardKind.SHARE else "1")

    @property
    def cost(self) -> Reward | None:
        """The most that it gives in one ranking. None if that has no bound."""
        if self.kind is not AwardKind.THRESHOLD or not self.reward:
            return self.reward * (self.winners or 1)
        times = formula(self.formula)
        if times.names or not self.winners:
            return None
        return (self.multiplied(max(int(rounded(times.evaluate({})) or 0), 0)) or Reward()) * self.winners

    def lapses_with(self, sources: Container[str]) -> bool:
        return _source(self.kind, self.name) in sources and any(each.required for each in self.claim_fields)

    def multiplied(self, times: int) -> Reward | None:
        """`times` is in billionths. Cash and things are rounded down. None if nothing is left."""
        reward, whole = self.reward, times // SCALE
        if times == SCALE or not reward:
            return reward if whole else None

        def scaled(amount: int, unit: int = 1) -> int:
            return min(amount * times // SCALE, (LIMIT - 1) * SCALE) // unit * unit

        wallet = Reward(Amount(scaled(reward.coins)), Amount(scaled(reward.xp)))
        cash = Reward(cash=reward.cash).with_amounts(scaled)
        return wallet + cash + reward.things * min(whole, MOST_THINGS) or None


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
    team: str | None = None
    """If it is their part of this team's prize."""
    kind: AwardKind | None = None
    """If an award rule gave it. `prize_index` is then that rule's, and `place` is their rank."""
    is_from_pool: bool = False

    def __str__(self) -> str:
        if self.parts:
            return " and ".join(map(str, self.parts))
        if not self.reward:
            return self.name
        return f"{self.name} ({self.reward})" if self.own_name else str(self.reward)

    @property
    def own_name(self) -> str:
        return _own_name(self.name, self.reward)

    @property
    def is_for_place(self) -> bool:
        """Whether it holds a prize for the entrant's own place."""
        return not (self.team or self.kind)

    @property
    def is_exclusive(self) -> bool:
        """Whether it counts where a member may win only one prize, or only once."""
        return self.is_for_place or self.kind is AwardKind.DRAW

    @property
    def source(self) -> str:
        """What a single win is for. An entrant's wins with different sources stand or lapse apart."""
        return _source(self.kind, self.name) if self.kind else FOR_TEAM if self.team else FOR_PLACE

    @property
    def needs_claim(self) -> bool:
        return any(field.required for field in self.claim_fields)

    @property
    def wins(self) -> tuple["Award", ...]:
        return self.parts or (self,)

    @property
    def owed(self) -> Reward:
        if self.parts:
            return sum((part.owed for part in self.parts), Reward())
        return self.reward or Reward(named=(self.name,))


class PrizeList(Struct, frozen=True):
    prizes: tuple[Prize, ...] = ()
    tie_policy: TiePolicy = TiePolicy.EARLIEST
    pools_everything: bool = False
    """To recount archives of format 1, where a split gave each sharer the same thing and all fields."""
    awards: tuple[AwardRule, ...] = ()
    one_each: bool = False
    """Nobody wins two of its prizes for places and its draws."""
    win_once_in: int | None = None
    """The winners of so many earlier periods are passed over."""
    pool: Pool | None = None

    @property
    def conditions(self) -> set[str]:
        return {prize.when for prize in self.prizes if prize.when}

    @property
    def needs_whole_table(self) -> bool:
        """Whether a prize for a place depends on more than how many who may win are ahead."""
        return bool(self.pool or self.win_once_in or any(prize.when for prize in self.prizes))

    @property
    def by_rank_alone(self) -> "PrizeList":
        """What a live row can be given without reading the others."""
        return structs.replace(self, prizes=(), pool=None) if self.needs_whole_table else self

    def funded(self, funding: Funding) -> "PrizeList":
        return structs.replace(self, prizes=tuple(prize.funded(funding) for prize in self.prizes))

    @property
    def has_any(self) -> bool:
        return bool(self.prizes or self.awards)

    @property
    def last_place(self) -> int:
        return max((prize.last for prize in self.prizes), default=0)

    @property
    def cost(self) -> Reward:
        """What one ranking pays when every place is taken and nobody ties, without the `unbounded`."""
        places = (prize.reward * (prize.last - prize.first + 1) for prize in self.prizes)
        return sum((*places, *(rule.cost or Reward() for rule in self.awards)), Reward())

    @property
    def unbounded(self) -> list[AwardRule]:
        return [rule for rule in self.awards if rule.cost is None]

    @property
    def draws(self) -> list[AwardRule]:
        return [rule for rule in self.awards if rule.draw]

    def award(
        self, place: int, tied: int = 1, tie_index: int = 0, places: Sequence[range] | None = None
    ) -> Award | None:
        """The award of one of `tied` entrants who share `place`; `tie_index` 0 is the earliest of them.

        They take up the `places`, or else those from `place` on.
        """
        sharers = tied if self.tie_policy is TiePolicy.SPLIT else 1
        pool = [
            (prize, min(prize.last + 1, run.stop) - max(prize.first, run.start))
            for run in places or (range(place, place + sharers),)
            for prize in self.prizes
            if max(prize.first, run.start) < min(prize.last + 1, run.stop)
        ]
        if self.pools_everything:
            return self._share_of(pool, place, tied, tie_index) if pool else None
        amounts = [each for each in pool if each[0].reward.amounts]
        things = [each for each in pool if each[0].reward.things or not each[0].reward]
        share = self._share_of(amounts, place, tied, tie_index) if amounts else None
        if (thing := _thing(things, tie_index % sharers)) is None:
            return share
        reward, fields, index = thing.reward.things, thing.claim_fields, self.prizes.index(thing)
        if share and share.prize_index == index:
            reward += share.reward
            return structs.replace(share, name=thing.name_for(reward), reward=reward)
        return combined(Award(thing.name_for(reward), reward, place, index, tied, fields), share)

    def _share_of(self, pool: list[tuple[Prize, int]], place: int, tied: int, tie_index: int) -> Award | None:
        """`pool` holds rows, each with how many of its places the tie takes up."""
        sharers = tied if self.tie_policy is TiePolicy.SPLIT else 1
        cash = by_currency(each for prize, places in pool for each in (prize.reward * places).cash)
        reward = Reward(
            _share([(prize.reward.coins, places) for prize, places in pool], sharers, tie_index),
            _share([(prize.reward.xp, places) for prize, places in pool], sharers, tie_index),
            cash=by_currency(each.worth(_part(each.amount, each.unit, sharers, tie_index)) for each in cash),
        )
        if not reward and all(prize.reward for prize, _ in pool):
            return None
        best = min((prize for prize, _ in pool), key=lambda prize: prize.first)
        fields = merged_fields(prize.claim_fields for prize, _ in pool)
        if len(fields) > MOST_CLAIM_FIELDS and not self.pools_everything:
            fields = best.claim_fields
        index, is_from_pool = self.prizes.index(best), any(prize.pool_percent for prize, _ in pool)
        return Award(best.name_for(reward), reward, place, index, tied, fields, is_from_pool=is_from_pool)


def unmet_of(conditions: Iterable[str], values: Values) -> frozenset[str | None]:
    return frozenset(text for text in conditions if not formula(text).holds(values))


def _own_name(name: str, reward: Reward) -> str:
    """Empty if it only says the reward, which pages word for themselves. An archive has no flag for that."""
    return "" if reward and name == str(reward) else name


def _source(kind: AwardKind, name: str) -> str:
    return f"{kind} {name}"


def combined(*wins: Award | None) -> Award | None:
    """One entrant's wins as one award, which goes by the place of the first."""
    parts = tuple(part for win in wins if win for part in win.wins)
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
    unit = min(unit_of(amount) for amount, _ in amounts)
    return _part(sum(amount * places for amount, places in amounts), unit, sharers, tie_index)


def _part(total: int, unit: int, sharers: int, tie_index: int) -> Amount:
    each, left_over = divmod(total // unit, sharers)
    return Amount((each + (tie_index < left_over)) * unit)
