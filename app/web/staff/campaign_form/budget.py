"""A budget as staff type it: an amount and its unit on each line."""

from app.boards.prize_rows import LAST_POSITION
from app.errors import InvalidError
from app.http.fields import QueryWhole
from app.http.parsing import load_field
from app.rules.cash import DECIMALS, Cash
from app.rules.limits import Budget, Unit
from app.rules.numbers import Amount
from app.web.staff.forms import Figure

_VOUCHERS, _ITEM = " vouchers", "x "


def lines_of(budget: Budget | None) -> str:
    caps = budget.caps if budget else {}
    return "\n".join(
        f"{Amount(cap)} {_ITEM if unit.kind == 'goods' else ''}{unit}" for unit, cap in caps.items()
    )


def budget_in(lines: list[str]) -> Budget | None:
    texts: dict[Unit, str] = {}
    for line in lines:
        amount, _, name = line.partition(" ")
        if (unit := _unit(name.strip())) is None:
            raise InvalidError(
                "The budget has the line {line}. "
                "Write 5000 coins, 200 XP, 500 USD, 3 x Phone or 10 Shop vouchers.",
                line=line,
            )
        if unit in texts:
            raise InvalidError("The budget names {unit} twice.", unit=str(unit))
        texts[unit] = amount

    def amounts(kind: str) -> dict[str, Amount]:
        return {
            u.name: load_field(f"The budget of {u}", Figure(), t) for u, t in texts.items() if u.kind == kind
        }

    def counts(kind: str) -> tuple[tuple[str, int], ...]:
        whole = QueryWhole(0, LAST_POSITION)
        return tuple(
            sorted(
                (u.name, load_field(f"The budget of {u}", whole, t))
                for u, t in texts.items()
                if u.kind == kind
            )
        )

    cash = tuple(Cash.of(amount, currency) for currency, amount in amounts("cash").items())
    budget = Budget(
        amounts("coins").get(""), amounts("XP").get(""), cash, counts("goods"), counts("vouchers")
    )
    return budget if texts else None


def _unit(name: str) -> Unit | None:
    if name.startswith(_ITEM):
        return Unit("goods", name.removeprefix(_ITEM).strip())
    if name.endswith(_VOUCHERS):
        return Unit("vouchers", name.removesuffix(_VOUCHERS).strip())
    if name.upper() in DECIMALS:
        return Unit("cash", name.upper())
    return {"coins": Unit("coins"), "xp": Unit("XP")}.get(name.lower())
