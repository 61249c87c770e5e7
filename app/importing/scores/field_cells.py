"""From the cells of a row to the fields of its events."""

import re
from functools import partial

from app.errors import InvalidError
from app.importing.importer import Importer
from app.importing.problems import Option
from app.importing.tables.cells import is_typed_number, read_cell
from app.importing.values.numbers import is_blank, is_number
from app.rules.event_fields import LONGEST_TEXT, Fields
from app.rules.numbers import Amount

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class FieldReader:
    """A cell that reads as a number is one. A blank cell gives no field."""

    def __init__(self, importer: Importer) -> None:
        sheet, self._conventions = importer.sheet, importer.conventions
        self._titles, self._places = sheet.header.names, dict[str, int]()
        for name, title in importer.mapping.fields:
            self._places[name], *others = sheet.terms(title)
            if others:
                raise InvalidError(
                    "{option} takes one column for {name}.", option=Option("fields"), name=name
                )
        self._conventions.numbers += self._places.values()

    def read(self, cells: list[str]) -> Fields | None:
        if not self._places:
            return None
        return Fields.of(
            {
                name: read_cell(self._titles[at], cells[at], partial(self._held, name))
                for name, at in self._places.items()
                if not is_blank(cells[at])
            }
        )

    def _held(self, name: str, text: str) -> Amount | str:
        if is_typed_number(text) or is_number(text):
            return self._conventions.number(text, f"field {name}")
        if len(text) > LONGEST_TEXT or _CONTROL.search(text):
            raise InvalidError(f"must be one line of at most {LONGEST_TEXT} characters.")
        return str(text)
