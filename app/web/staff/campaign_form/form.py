"""The sections together."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Self
from urllib.parse import urlencode

from bson import ObjectId
from werkzeug.datastructures import MultiDict

from app.boards.campaign import Campaign
from app.errors import Field, LaurelError
from app.web.staff.campaign_form import (
    appearance,
    audience,
    awards,
    basics,
    display,
    entry,
    prizes,
    schedule,
    scoring,
    teams,
    translations,
)
from app.web.staff.campaign_form.edits import Edit
from app.web.staff.wording import worded

# Each has `values`, which fills in its inputs, and `edited`, which applies them.
SECTIONS = {
    each.__name__.rpartition(".")[2]: each
    for each in (
        basics,
        scoring,
        schedule,
        prizes,
        awards,
        teams,
        entry,
        audience,
        display,
        appearance,
        translations,
    )
}
# An input is named after its setting, apart from these.
_INPUTS = {"end": "last_day", "start": "first_day"}
_LISTS = {"measures": "measure", "prize_rows": "prize", "award_rows": "award"}
_CELLS = {
    "position": "first",
    "position_from": "first",
    "position_to": "last",
    "custom_fields": "asks",
    "voucher_pool": "pool",
    **dict.fromkeys(("times", "weight", "tickets"), "stake"),
}


class CampaignForm(Edit):
    @classmethod
    def showing(
        cls, community: ObjectId, campaign: Campaign, suggested: Mapping[str, str], is_stored: bool
    ) -> Self:
        values = _values(campaign)
        return cls(
            community, MultiDict([*values, ("shown", urlencode(values) if is_stored else "")]), suggested
        )

    def applied_to(self, old: Campaign) -> Campaign:
        new = self.draft(old)
        self.insist()
        return new

    def draft(self, campaign: Campaign) -> Campaign:
        """With those changes that can be read; the others are noted as errors."""
        self.compare_with(_values(campaign))
        for section in SECTIONS.values():
            campaign = section.edited(self, campaign)
        return campaign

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
    match field:
        case ("teams", "prizes", *row):
            return "team_" + _input_of(Field("prize_rows", *row))
        case ("award_rows", int(index)):
            return f"award-{index + 1}-kind"
        case (str(rows), int(index), "cash", part):
            return _input_of(Field(rows, index, "cash" if part == "amount" else part))
        case (str(rows), int(index), *cell) if rows in _LISTS:
            return f"{_LISTS[rows]}-{index + 1}-{_CELLS.get(str(cell[0]), cell[0]) if cell else 'first'}"
    name = "_".join(map(str, field))
    return _INPUTS.get(name, name)
