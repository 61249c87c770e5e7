"""How much one period may give out before a person has to agree."""

from typing import NamedTuple

from msgspec import Struct

from app.errors import Field, InvalidError
from app.rules.bounds import has_upper_bound
from app.rules.cash import Cash
from app.rules.holds import Hold
from app.rules.numbers import SCALE, Amount
from app.rules.payouts import UNPAID, Entitlement
from app.rules.pools import Pool
from app.rules.prizes import AwardKind, AwardRule
from app.rules.rewards import Counts, Reward

MOST_BUDGET_LINES = 100


class Unit(NamedTuple):
    """What is added up by itself, such as one currency."""

    kind: str
    name: str = ""

    def __str__(self) -> str:
        return f"{self.name} vouchers" if self.kind == "vouchers" else self.name or self.kind


class Budget(Struct, frozen=True, omit_defaults=True):
    """The most that a period gives out. A unit that it does not name has no limit."""

    coins: Amount | None = None
    xp: Amount | None = None
    cash: tuple[Cash, ...] = ()
    goods: Counts = ()
    vouchers: Counts = ()

    @property
    def caps(self) -> dict[Unit, int]:
        return _by_unit(self)

    def check(self) -> None:
        for name in ("coins", "xp"):
            if (getattr(self, name) or 0) < 0:
                raise InvalidError("{field} cannot be negative.", field=Field("budget", name))
        for index, each in enumerate(self.cash):
            # Unlike a prize it may be 0, which holds every payout in that currency.
            each.worth(each.amount or each.unit).check(at := Field("budget", "cash", index))
            if any(each.currency == earlier.currency for earlier in self.cash[:index]):
                raise InvalidError("{field} repeats {currency}.", field=at, currency=each.currency)


class Limits(NamedTuple):
    budget: Budget | None = None
    prizes: Reward | None = None
    """All that the last result that a person answers for gave, once prizes have passed down from it."""

    def is_passed_by(self, total: Reward) -> bool:
        amounts, caps = amounts_of(total), self.budget.caps if self.budget else {}
        is_over_prizes = self.prizes is not None and bool(total.beyond(self.prizes.counted))
        return is_over_prizes or any(amounts.get(unit, 0) > cap for unit, cap in caps.items())

    def applied(self, entitlement: Entitlement, others: Reward, before: Reward) -> Entitlement:
        """Held if it has grown from the commitment `before`, and no longer fits beside the `others`."""
        free = entitlement.within_limits()
        more = amounts_of(free.commitment.beyond(before))
        if free.is_agreed or not more or free.state not in UNPAID:
            return free
        total = amounts_of(others + free.commitment)
        caps = {Hold.OVER_BUDGET: self.budget.caps if self.budget else {}}
        if free.is_passed_down and self.prizes is not None:
            caps[Hold.OVER_PRIZES] = dict.fromkeys(more, 0) | amounts_of(self.prizes)
        return free.held(
            *(
                hold
                for hold, cap in caps.items()
                if any(total[unit] > cap[unit] for unit in more.keys() & cap)
            )
        )


def amounts_of(reward: Reward) -> dict[Unit, int]:
    return {unit: amount for unit, amount in _by_unit(reward.counted).items() if amount}


def is_unbounded(rule: AwardRule, budget: Budget | None) -> bool:
    """Whether one member could win any amount. Things have a most of their own."""
    if rule.kind is not AwardKind.THRESHOLD or has_upper_bound(rule.formula):
        return False
    return bool(amounts_of(rule.reward.amounts).keys() - (budget.caps if budget else ()))


def is_uncovered(pool: Pool | None, budget: Budget | None) -> bool:
    """Whether nobody has agreed to any amount of it."""
    return pool is not None and Unit("cash", pool.currency) not in (budget.caps if budget else ())


def _by_unit(amounts: Reward | Budget) -> dict[Unit, int]:
    wallet = {Unit("coins"): amounts.coins, Unit("XP"): amounts.xp}
    return {
        **{unit: amount for unit, amount in wallet.items() if amount is not None},
        **{Unit("cash", each.currency): each.amount for each in amounts.cash},
        **{Unit("goods", name): count * SCALE for name, count in amounts.goods},
        **{Unit("vouchers", name): count * SCALE for name, count in amounts.vouchers},
    }
