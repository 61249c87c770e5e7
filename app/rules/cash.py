"""Money. Laurel moves none: it says who is owed how much."""

from collections.abc import Iterable, Sequence

from iso4217 import Currency
from msgspec import Struct

from app.errors import Field, InvalidError
from app.rules.numbers import PLACES, Amount

# Gold and the like have codes but no minor unit.
DECIMALS = {each.code: each.exponent for each in Currency if each.exponent is not None}


MOST_OWN_CURRENCIES = 50
OWN_CODE = (r"[A-Za-z][A-Za-z0-9]{1,9}", "must be 2 to 10 letters and digits, such as USDT.")


class OwnCurrency(Struct, frozen=True):
    """A unit that a community has declared, such as ETH."""

    code: str
    decimals: int


class Cash(Struct, frozen=True, gc=False, omit_defaults=True):
    amount: Amount
    currency: str
    decimals: int
    """Of the currency when the prize was set, so that an archive outlives a change to ISO 4217."""
    is_own: bool = False
    """Whether the currency is one of the community's."""

    @classmethod
    def of(cls, amount: Amount, currency: str) -> "Cash":
        """Take a sum from outside; `check` says whether it can be paid."""
        return cls(amount, currency.upper(), DECIMALS.get(currency.upper(), 0))

    @property
    def unit(self) -> int:
        """The smallest amount that can be paid."""
        return int(10 ** (PLACES - self.decimals))

    @property
    def places(self) -> int:
        """To write it with. A community's own unit may have many, so it gets no trailing zeros."""
        return len(str(self.amount).partition(".")[2]) if self.is_own else self.decimals

    @property
    def digits(self) -> str:
        """As a bank writes it: 12.50."""
        whole, _, fraction = str(self.amount).partition(".")
        return f"{whole}.{fraction.ljust(self.places, '0')}".removesuffix(".")

    def __str__(self) -> str:
        return f"{self.digits} {self.currency}"

    def worth(self, amount: int) -> "Cash":
        return Cash(Amount(amount), self.currency, self.decimals, self.is_own)

    def among(self, currencies: Sequence[OwnCurrency]) -> "Cash":
        """As a community that has declared these takes it."""
        if own := next((each for each in currencies if each.code == self.currency), None):
            return Cash(self.amount, own.code, own.decimals, is_own=True)
        return Cash.of(self.amount, self.currency) if self.is_own else self

    def check_currency(self, at: Field) -> None:
        if not (self.is_own or self.currency in DECIMALS):
            sentence = (
                "{field} is {sent}, which is no currency. "
                "Use an ISO 4217 code, such as USD, or one that the community has declared."
            )
            raise InvalidError(sentence, field=Field(*at, "currency"), sent=self.currency)

    def check(self, at: Field) -> None:
        self.check_currency(at)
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


def check_currencies(currencies: Sequence[OwnCurrency]) -> None:
    for index, each in enumerate(currencies):
        at = Field("currencies", index, "code")
        if each.code in DECIMALS or each.code in ("COINS", "XP"):
            raise InvalidError("{field} is {sent}, which every community has.", field=at, sent=each.code)
        if any(each.code == earlier.code for earlier in currencies[:index]):
            raise InvalidError("{field} repeats {sent}.", field=at, sent=each.code)
