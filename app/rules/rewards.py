"""What a prize consists of, its arithmetic, and how it is put into words."""

from collections import Counter
from collections.abc import Callable
from gettext import NullTranslations
from typing import NamedTuple

from msgspec import Struct, field, structs

from app.rules.cash import Cash, by_currency
from app.rules.numbers import SCALE, ZERO, Amount

Counts = tuple[tuple[str, int], ...]
"""Names in order, each with how many."""


class Notation(NamedTuple):
    """How one kind of reader has figures and words. The default is plain English, as archives keep it."""

    figure: Callable[[Amount | int], str] = str
    money: Callable[[Cash], str] = str
    messages: NullTranslations = NullTranslations()


PLAIN = Notation()


class Reward(Struct, frozen=True, omit_defaults=True):
    coins: Amount = ZERO
    xp: Amount = ZERO
    named: tuple[str, ...] = field(default=(), name="items")
    """Prizes that are only a name. They count as given when the payout is paid."""
    cash: tuple[Cash, ...] = ()
    goods: Counts = ()
    """Things that staff must send."""
    vouchers: Counts = ()
    """By pool."""

    def __bool__(self) -> bool:
        return bool(self.coins or self.xp or self.named or self.cash or self.goods or self.vouchers)

    def __add__(self, other: "Reward") -> "Reward":
        return Reward(
            self.coins + other.coins,
            self.xp + other.xp,
            self.named + other.named,
            by_currency(self.cash + other.cash) if other.cash else self.cash,
            _counts(self.goods, other.goods) if other.goods else self.goods,
            _counts(self.vouchers, other.vouchers) if other.vouchers else self.vouchers,
        )

    def __or__(self, other: "Reward") -> "Reward":
        """The larger amount of each thing."""
        return self + other.beyond(self)

    def __neg__(self) -> "Reward":
        return Reward(-self.coins, -self.xp)

    def __mul__(self, times: int) -> "Reward":
        goods, vouchers = (
            tuple((name, count * times) for name, count in counts if times)
            for counts in (self.goods, self.vouchers)
        )
        return self.with_amounts(lambda amount, _: amount * times) + Reward(
            named=self.named * times, goods=goods, vouchers=vouchers
        )

    def __str__(self) -> str:
        """Archives keep this as the name of a prize that has none, so it cannot change."""
        return " and ".join([*self.things.phrases(), *self.amounts.phrases()]) or "nothing"

    def phrases(self, notation: Notation = PLAIN) -> list[str]:
        """One for each thing in it. Every page and message words a reward with these."""
        figure, money, messages = notation
        phrases = [*map(money, self.cash), *self.named]
        vouchers = (
            (messages.gettext("%(pool)s voucher") % {"pool": pool}, count) for pool, count in self.vouchers
        )
        for name, count in (*self.goods, *vouchers):
            phrases.append(name if count == 1 else f"{figure(count)} \N{MULTIPLICATION SIGN} {name}")
        if self.coins:
            # gettext counts whole things only. A fraction takes the form for a hundred, the general one.
            count = self.coins // SCALE if self.coins.is_whole else 100
            phrases.append(
                messages.ngettext("%(count)s coin", "%(count)s coins", count) % {"count": figure(self.coins)}
            )
        if self.xp:
            phrases.append(messages.gettext("%(count)s XP") % {"count": figure(self.xp)})
        return phrases

    @property
    def thing_names(self) -> list[str]:
        return self.things.phrases()

    @property
    def item_names(self) -> list[str]:
        """Each named prize and each of the goods, once for each piece."""
        return [*self.named, *Counter(dict(self.goods)).elements()]

    @property
    def voucher_pools(self) -> list[str]:
        """Once for each code."""
        return list(Counter(dict(self.vouchers)).elements())

    @property
    def for_wallet(self) -> "Reward":
        return Reward(self.coins, self.xp)

    @property
    def for_delivery(self) -> "Reward":
        return Reward(cash=self.cash, goods=self.goods)

    @property
    def amounts(self) -> "Reward":
        """What can be divided."""
        return Reward(self.coins, self.xp, cash=self.cash)

    @property
    def things(self) -> "Reward":
        """What cannot."""
        return Reward(named=self.named, goods=self.goods, vouchers=self.vouchers)

    @property
    def counted(self) -> "Reward":
        """Its named prizes as goods, so that a total over any number of winners stays small."""
        if not self.named:
            return self
        return structs.replace(self, named=(), goods=_counts(self.goods, tuple(Counter(self.named).items())))

    @property
    def units(self) -> list[tuple[Amount, int]]:
        """Each amount, with the unit in which it is divided."""
        wallet = [(each, unit_of(each)) for each in (self.coins, self.xp) if each]
        return wallet + [(each.amount, each.unit) for each in self.cash]

    def with_amounts(self, change: Callable[[int, int], int]) -> "Reward":
        """Its amounts alone, each changed by a function of it and its unit."""
        coins, xp = self.coins, self.xp
        return Reward(
            coins and Amount(change(coins, unit_of(coins))),
            xp and Amount(change(xp, unit_of(xp))),
            cash=self.cash and by_currency(each.worth(change(each.amount, each.unit)) for each in self.cash),
        )

    def beyond(self, other: "Reward") -> "Reward":
        """What this holds and `other` does not."""
        return Reward(
            max(self.coins - other.coins, ZERO),
            max(self.xp - other.xp, ZERO),
            self.named and tuple((Counter(self.named) - Counter(other.named)).elements()),
            self.cash and by_currency([*(each.worth(-each.amount) for each in other.cash), *self.cash]),
            self.goods and _counts(self.goods, other.goods, -1),
            self.vouchers and _counts(self.vouchers, other.vouchers, -1),
        )


def unit_of(amount: Amount) -> int:
    return SCALE if amount.is_whole else 1


def _counts(counts: Counts, others: Counts, sign: int = 1) -> Counts:
    total = Counter(dict(counts))
    total.update({name: sign * count for name, count in others})
    return tuple(sorted((+total).items()))
