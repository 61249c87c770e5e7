"""A list in a form, whose rows can be added and removed."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Generic

from werkzeug.datastructures import MultiDict

from app.http.campaign_settings.table import setting
from app.web.staff.campaign_form.inputs import Inputs, S, Values
from app.web.staff.forms import Form, tidy


class RowList(Generic[S]):
    """The inputs of a `measure` are named `measure_metric`, and their errors `measure-2-metric`.

    A row's `origin` says which stored row it began as. It keeps whatever its cells were not changed in.
    """

    def __init__(self, noun: str, most: int, inputs: Inputs[S]) -> None:
        self.noun, self.name, self._most, self._inputs = noun, re.sub("[ -]", "_", noun), most, inputs
        self.cells = ("origin", *inputs.names)
        self.names = [f"{self.name}_{cell}" for cell in self.cells]

    @classmethod
    def of(cls, *path: str, inputs: Inputs[S] | None = None) -> "RowList[S]":
        """For a list in the table of settings."""
        rows = setting(*path)
        return cls(rows.metadata["noun"], rows.most, inputs or Inputs.of(rows.inner.schema))

    def values(self, rows: Sequence[S]) -> Values:
        for index, row in enumerate(rows):
            cells = {"origin": str(index), **dict(self._inputs.values(row))}
            yield from ((f"{self.name}_{cell}", cells.get(cell, "")) for cell in self.cells)

    def cells_in(self, form: Form) -> list[dict[str, str]]:
        """Without the rows that were left empty."""
        rows = zip_longest(*(map(tidy, form.ticked(name)) for name in self.names), fillvalue="")
        return [dict(zip(self.cells, texts, strict=True)) for texts in rows if any(texts[1:])]

    def read(self, form: Form, stored: Sequence[S]) -> tuple[S, ...]:
        """The stored rows, if there is a mistake."""
        if len(filled := self.cells_in(form)) > self._most:
            form.errors[self.name] = f"There can be at most {self._most:,} {self.noun}s."
            return tuple(stored)
        origins = {str(index): row for index, row in enumerate(stored)}
        rows = [
            self._row(form, f"{self.name}-{number}-", cells, origins.get(cells["origin"]))
            for number, cells in enumerate(filled, 1)
        ]
        return tuple(stored if None in rows else filter(None, rows))

    def _row(self, form: Form, key: str, cells: dict[str, str], old: S | None) -> S | None:
        row = Form(MultiDict(cells))
        row.shown.update(() if old is None else self._inputs.values(old))
        new = self._inputs.read(row) if old is None else self._inputs.edited(row, old)
        form.errors |= {key + cell: error for cell, error in row.errors.items()}
        return None if row.errors else new
