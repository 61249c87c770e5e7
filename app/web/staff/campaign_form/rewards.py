"""The cells that prizes and awards share: what they give, and what they ask."""

from typing import TypeVar

from msgspec import structs

from app.boards.prize_rows import RewardRow
from app.http.campaign_settings.objects import SettingsSchema
from app.http.campaign_settings.table import setting
from app.rules.cash import Cash
from app.rules.claims import MOST_CLAIM_FIELDS
from app.rules.exact_json import JsonText
from app.rules.numbers import ZERO
from app.web.staff.campaign_form.inputs import Inputs, Values, written
from app.web.staff.forms import Figure, Form

R = TypeVar("R", bound=RewardRow)

_AMOUNTS = ("coins", "xp", "cash")


class RewardInputs(Inputs[R]):
    def __init__(self, schema: SettingsSchema, blank: R, cells: list[str], without: list[str]) -> None:
        """A subclass has `cells` of its own, in place of the settings that it is `without`."""
        kinds = {name: kind for name, kind in schema.fields.items() if name not in (*_AMOUNTS, *without)}
        super().__init__(schema.struct, kinds)
        self._blank = blank
        self.names = [*cells, *self.names, *_AMOUNTS, "currency", "asks"]

    def values(self, row: R) -> Values:
        yield from super().values(row)
        yield from written({"coins": row.coins or None, "xp": row.xp or None})
        yield from written({"cash": row.cash.digits, "currency": row.cash.currency} if row.cash else {})
        yield "asks", "\n".join(field.name for field in row.claim_fields)

    def read(self, form: Form) -> R:
        return self.edited(form, self._blank)

    def edited(self, form: Form, old: R) -> R:
        coins, xp, cash = (form.checked(name, Figure(), form.text(name), "An amount") for name in _AMOUNTS)
        row = structs.replace(super().edited(form, old), coins=coins or ZERO, xp=xp or ZERO)
        if form.changed("cash", "currency"):
            if cash and not form.text("currency"):
                form.errors["currency"] = "Say which currency the cash is in."
            currency = cash and form.read("currency", setting("prize_rows", "cash", "currency"))
            row = structs.replace(row, cash=Cash.of(cash, currency) if cash and currency else None)
        if form.changed("asks"):
            row = structs.replace(row, custom_fields=_questions(form, old.custom_fields))
        return row


def _questions(form: Form, stored: JsonText) -> JsonText:
    """One that was asked before keeps its type, which the form does not show."""
    field = setting("prize_rows", "custom_fields")
    known = {question["name"].strip(): question for question in field.serialize("asks", {"asks": stored})}
    names = form.read_lines("asks", setting("prize_rows", "custom_fields", "name"), MOST_CLAIM_FIELDS)
    questions = [known.get(name, {"name": name, "isRequired": True}) for name in names]
    return form.loaded("asks", field, questions, "Together these") or stored
