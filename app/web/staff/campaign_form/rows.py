"""A list in the form, whose rows can be added and removed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from app.web.staff.campaign_form.edits import Edit, Kinds, Values, written
from app.web.staff.forms import Form, tidy


@dataclass(frozen=True)
class RowList:
    """The inputs of a `measure` are named `measure_metric`, and their errors `measure-2-metric`."""

    noun: str
    kinds: Kinds
    required: tuple[str, ...]
    most: int

    def values(self, rows: Iterable[Mapping[str, object]]) -> Values:
        for row in rows:
            cells = dict.fromkeys(self.kinds, "") | dict(written(row))
            yield from written(cells, f"{self.noun}_")

    def cells_in(self, form: Form) -> list[dict[str, str]]:
        """Without the rows that were left empty."""
        columns = (map(tidy, form.ticked(f"{self.noun}_{cell}")) for cell in self.kinds)
        rows = zip_longest(*columns, fillvalue="")
        return [dict(zip(self.kinds, texts, strict=True)) for texts in rows if any(texts)]

    def read(self, form: Edit) -> list[dict[str, Any]] | None:
        """None if the list is unchanged, or has a mistake. Empty cells are left out."""
        if not form.has_changed_rows(f"{self.noun}_", f"the {self.noun}s", self.cells_in):
            return None
        if len(filled := self.cells_in(form)) > self.most:
            form.errors[self.noun] = f"There can be at most {self.most} {self.noun}s."
            return None
        rows = [self._row(form, f"{self.noun}-{number}-", cells) for number, cells in enumerate(filled, 1)]
        return None if any(name.startswith(f"{self.noun}-") for name in form.errors) else rows

    def _row(self, form: Form, key: str, cells: dict[str, str]) -> dict[str, Any]:
        for cell in (each for each in self.required if not cells[each]):
            form.errors[key + cell] = "This is required."
        return {
            cell: form.checked(key + cell, self.kinds[cell], text) for cell, text in cells.items() if text
        }
