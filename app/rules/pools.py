"""A prize pool whose amount follows from the period's result, and the prizes that are parts of it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec import Struct, structs

from app.errors import Field, InvalidError
from app.rules.cash import Cash, OwnCurrency
from app.rules.formulas import NAME, Exact, Values, check_formula, exact, formula, rounded
from app.rules.numbers import LIMIT, SCALE, ZERO, Amount

ENTRANTS = "entrants"
WHOLE = Amount.of(100)
_TOTAL = re.compile(rf"\btotal\s*\(\s*({NAME})\s*\)", re.IGNORECASE)


class Funding(Struct, frozen=True):
    """What a pool comes to in one ranking."""

    cash: Cash
    entrants: int
    totals: dict[str, Amount | None]

    def part(self, percent: Amount) -> Cash:
        """Rounded down, so that the parts never come to more than the pool."""
        return self.cash.worth(self.cash.amount * percent // WHOLE // self.cash.unit * self.cash.unit)


class Pool(Struct, frozen=True):
    amount: str
    """A formula of `entrants` and `total(measure)`."""
    currency: str
    unit: Cash | None = None
    """Nothing, in its currency as that was when the campaign was saved."""

    @property
    def totalled(self) -> list[str]:
        return list(dict.fromkeys(_TOTAL.findall(self.amount)))

    @property
    def nothing(self) -> Cash:
        return self.unit or Cash.of(ZERO, self.currency)

    def among(self, currencies: Sequence[OwnCurrency]) -> "Pool":
        unit = Cash.of(ZERO, self.currency).among(currencies)
        return structs.replace(self, currency=unit.currency, unit=unit)

    def funding(self, entrants: Iterable[Values]) -> Funding:
        """From the values of all who are ranked. Without a value, or below 0, it is empty."""
        totals: dict[str, Exact] = dict.fromkeys(self.totalled, exact(0))
        count = 0
        for values in entrants:
            count += 1
            for name in totals:
                totals[name] += values[name] or 0
        named = {_name_of_total(name): total for name, total in totals.items()}
        amount = rounded(formula(self._readable).evaluate(named | {ENTRANTS: exact(count * SCALE)})) or 0
        unit = self.nothing.unit
        cash = self.nothing.worth(min(max(amount, 0), (LIMIT - 1) * SCALE) // unit * unit)
        return Funding(cash, count, {name: rounded(total) for name, total in totals.items()})

    def filled_in(self, funding: Funding) -> str:
        """`min(floor(4200 / 1000), 20)`."""
        text = _TOTAL.sub(lambda found: _figure(funding.totals, found[1]), self.amount)
        return " ".join(re.sub(rf"\b{ENTRANTS}\b", str(funding.entrants), text).split())

    def check(self, names: Collection[str], at: Field) -> None:
        field = Field(*at, "amount")
        sentence = "{field} cannot be read at character {position}: {problem}."
        for found in _TOTAL.finditer(self.amount):
            if found[1] not in names:
                problem = f"{found[1]} is not a measure; use {', '.join(sorted(names))}"
                raise InvalidError(sentence, field=field, position=found.start(1) + 1, problem=problem)
        rest = _TOTAL.sub(lambda found: " " * len(found[0]), self.amount)
        for found in re.finditer(rf"\b({NAME})\b(?!\s*\()", rest):
            if found[1] != ENTRANTS and found[1].lower() not in ("and", "or", "not"):
                example = found[1] if found[1] in names else "score"
                problem = f"a pool is made of {ENTRANTS} and totals, such as total({example})"
                raise InvalidError(sentence, field=field, position=found.start() + 1, problem=problem)
        check_formula(self._readable, [ENTRANTS, *map(_name_of_total, self.totalled)], field)
        self.nothing.check_currency(at)

    @property
    def _readable(self) -> str:
        """With each total as a plain name of the same length, so that a mistake keeps its position."""
        return _TOTAL.sub(lambda found: _name_of_total(found[1]).ljust(len(found[0])), self.amount)


def _name_of_total(measure: str) -> str:
    return f"total_{measure}"


def _figure(totals: Mapping[str, Amount | None], name: str) -> str:
    total = totals[name]
    return f"total({name})" if total is None else f"({total})" if total < 0 else str(total)
