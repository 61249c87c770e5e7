"""Money. Laurel moves none: it says who is owed how much."""

from collections.abc import Iterable

from iso4217 import Currency
from msgspec import Struct

from app.errors import Field, InvalidError
from app.rules.numbers import PLACES, Amount

# Gold and the like have codes but no minor unit.
DECIMALS = {each.code: each.exponent for each in Currency if each.exponent is not None}


class Cash(Struct, frozen=True, gc=False):
    amount: Amount
    currency: str
    decimals: int
    """Of the currency when the prize was set, so that an archive outlives a change to ISO 4217."""

    @classmethod
    def of(cls, amount: Amount, currency: str) -> "Cash":
        """Take a sum from outside; `check` says whether it can be paid."""
        return cls(amount, currency.upper(), DECIMALS.get(currency.upper(), 0))

    @property
    def unit(self) -> int:
        """The smallest amount that can be paid."""
        return int(10 ** (PLACES - self.decimals))

    @property
    def digits(self) -> str:
        """As a bank writes it: 12.50."""
        whole, _, fraction = str(self.amount).partition(".")
        return f"{whole}.{fraction.ljust(self.decimals, '0')}".removesuffix(".")

    def __str__(self) -> str:
        return f"{self.digits} {self.currency}"

    def worth(self, amount: int) -> "Cash":
        return Cash(Amount(amount), self.currency, self.decimals)

    def check(self, at: Field) -> None:
        if self.currency not in DECIMALS:
            sentence = "{field} is {sent}, which is no currency. Use an ISO 4217 code, such as USD."
            raise InvalidError(sentence, field=Field(*at, "currency"), sent=self.currency)
        if self.amount <= 0:
            raise InvalidError("{field} must be above 0.", field=Field(*at, "amount"))
        if self.amount % self.unit:
            sentence = "{field} is {sent}, which is finer than {unit}, the least that can be paid."
            raise InvalidError(
                sentence, field=Field(*at, "amount"), sent=self.amount, unit=self.worth(self.unit)
            )


def by_currency(sums: Iterable[Cash]) -> tuple[Cash, ...]:
    """The total of each currency, where that is above 0."""
    totals: dict[str, Cash] = {}
    for each in sums:
        earlier = totals.get(each.currency)
        totals[each.currency] = each.worth(each.amount + earlier.amount) if earlier else each
    return tuple(total for _, total in sorted(totals.items()) if total.amount > 0)
