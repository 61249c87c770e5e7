"""A budget as staff type it: an amount and its unit on each line."""

import re
from decimal import Decimal

from msgspec import structs

from app.boards.campaign import Campaign
from app.communities.currencies import currencies_of
from app.http.campaign_settings.table import setting
from app.http.fields import Text
from app.rules.cash import DECIMALS
from app.rules.limits import MOST_BUDGET_LINES, Unit
from app.rules.numbers import Amount
from app.web.staff.campaign_form.edits import Edit
from app.web.staff.campaign_form.inputs import Values
from app.web.staff.forms import FIGURE

_VOUCHERS, _ITEM = " vouchers", "x "
_ADVICE = "Write 5000 coins, 200 XP, 500 USD, 3 x Phone or 10 Shop vouchers."


def values(campaign: Campaign) -> Values:
    caps = campaign.budget.caps if campaign.budget else {}
    lines = (f"{Amount(cap)} {_ITEM if unit.kind == 'goods' else ''}{unit}" for unit, cap in caps.items())
    yield "budget", "\n".join(lines)


def edited(form: Edit, old: Campaign) -> Campaign:
    if not form.changed("budget"):
        return old
    caps: dict[Unit, Decimal] = {}
    currencies = {*DECIMALS, *(each.code for each in currencies_of(form.community))}
    for line in form.read_lines("budget", Text(1, 300), MOST_BUDGET_LINES):
        amount, _, name = line.partition(" ")
        if not re.fullmatch(FIGURE, amount) or (unit := _unit(name.strip(), currencies)) is None:
            form.errors["budget"] = f"The budget has the line {line}. {_ADVICE}"
        elif unit in caps:
            form.errors["budget"] = f"The budget names {unit} twice."
        elif form.loaded(
            "budget", setting("budget"), _as_json({unit: Decimal(amount)}), f"The budget of {unit}"
        ):
            caps[unit] = Decimal(amount)
    return structs.replace(
        old, budget=form.loaded("budget", setting("budget"), _as_json(caps)) if caps else None
    )


def _as_json(caps: dict[Unit, Decimal]) -> dict[str, object]:
    def of(kind: str) -> dict[str, Decimal]:
        return {unit.name: cap for unit, cap in caps.items() if unit.kind == kind}

    wallet = {unit.kind.lower(): cap for unit, cap in caps.items() if unit.kind in ("coins", "XP")}
    cash = [{"amount": amount, "currency": currency} for currency, amount in of("cash").items()]
    return {**wallet, "cash": cash, "items": of("goods"), "vouchers": of("vouchers")}


def _unit(name: str, currencies: set[str]) -> Unit | None:
    if name.startswith(_ITEM):
        return Unit("goods", name.removeprefix(_ITEM).strip())
    if name.endswith(_VOUCHERS):
        return Unit("vouchers", name.removesuffix(_VOUCHERS).strip())
    if name.upper() in currencies:
        return Unit("cash", name.upper())
    return {"coins": Unit("coins"), "xp": Unit("XP")}.get(name.lower())
