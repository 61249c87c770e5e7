"""The sections together."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Self

from bson import ObjectId
from werkzeug.datastructures import MultiDict

from app.boards.award_rows import STAKES
from app.boards.campaign import Campaign
from app.communities.currencies import currencies_of, in_currencies
from app.errors import Field, LaurelError
from app.web.staff.campaign_form import (
    appearance,
    audience,
    budget,
    display,
    entry,
    plain,
    schedule,
    scoring,
    teams,
    translations,
)
from app.web.staff.campaign_form.edits import Edit
from app.web.staff.campaign_form.inputs import input_name
from app.web.staff.campaign_form.prizes import TEAM_PRIZES
from app.web.staff.forms import showing
from app.web.staff.wording import worded

# Each has `values`, which fills in its inputs, and `edited`, which applies them. The others build on `plain`.
SECTIONS = {
    each.__name__.rpartition(".")[2]: each
    for each in (plain, scoring, schedule, budget, teams, entry, audience, display, appearance, translations)
}
_LISTS = plain.LISTS | {"teams_prizes": TEAM_PRIZES}
# An input is named after its setting, apart from these.
_INPUTS = {"end": "last_day", "start": "first_day"}
_CELLS = {
    **dict.fromkeys(("position", "position_from"), "first"),
    "position_to": "last",
    "cash_amount": "cash",
    "cash_currency": "currency",
    "custom_fields": "asks",
    **dict.fromkeys(STAKES.values(), "stake"),
}


class CampaignForm(Edit):
    @classmethod
    def showing(
        cls, community: ObjectId, campaign: Campaign, suggested: Mapping[str, str], is_stored: bool
    ) -> Self:
        values = _values(campaign)
        return cls(community, showing(values) if is_stored else MultiDict(values), suggested)

    def applied_to(self, old: Campaign) -> Campaign:
        new = self.draft(old)
        if not self.errors:
            scoring.refuse_idle_measures(self, old, new)
        self.insist()
        return new

    def draft(self, campaign: Campaign) -> Campaign:
        """With those changes that can be read; the others are noted as errors."""
        self.compare_with(_values(campaign))
        for section in SECTIONS.values():
            campaign = section.edited(self, campaign)
        return in_currencies(campaign, currencies_of(self.community))

    @contextmanager
    def marking_the_input(self) -> Iterator[None]:
        """A refusal that names a setting is noted beside its input, and goes on its way."""
        try:
            yield
        except LaurelError as error:
            if isinstance(field := error.params.get("field"), Field):
                self.errors[_input_of(field)] = worded(error)
            raise


def _values(campaign: Campaign) -> list[tuple[str, str]]:
    return [value for section in SECTIONS.values() for value in section.values(campaign)]


def _input_of(field: Field) -> str:
    at = next((at for at, step in enumerate(field) if isinstance(step, int)), len(field))
    name, cell = (input_name(*map(str, steps)) for steps in (field[:at], field[at + 1 :]))
    if name not in _LISTS or at == len(field):
        return "budget" if field[0] == "budget" else _INPUTS.get(name, name)
    rows = _LISTS[name]
    lead = "kind" if "kind" in rows.cells else rows.cells[1]  # For what is wrong with the row as a whole.
    return f"{rows.name}-{int(field[at]) + 1}-{_CELLS.get(cell, cell) or lead}"
