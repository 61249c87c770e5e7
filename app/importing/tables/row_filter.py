"""A mapping's conditions, applied to the rows of a table."""

from datetime import datetime
from functools import partial

from app.errors import InvalidError
from app.importing.conditions import COMPARISONS, Condition
from app.importing.mapping import FileMapping
from app.importing.tables.cells import is_error, read_cell
from app.importing.tables.sheet import Sheet
from app.importing.tables.total_rows import is_label
from app.importing.values.conventions import Conventions
from app.importing.values.numbers import colons_in_duration, is_blank, is_no_result
from app.importing.values.times import means_never
from app.rules.numbers import Amount


class RowFilter:
    def __init__(self, sheet: Sheet, mapping: FileMapping, conventions: Conventions) -> None:
        self._conventions = conventions
        tests = [
            (sheet.only(each.title), each, each.bound(mapping.decimal, mapping.times))
            for each in mapping.conditions
        ]
        # Texts first: a row that they leave out need hold no number.
        self._tests = sorted(tests, key=lambda each: each[2] is not None)
        conventions.numbers += [at for at, _, bound in tests if isinstance(bound, Amount)]
        conventions.times += [[at] for at, _, bound in tests if isinstance(bound, datetime)]

    def passes(self, cells: list[str]) -> bool:
        """A spreadsheet's error is a problem, unless another condition leaves its row out anyway."""
        if not all(
            is_error(cells[at]) or self._holds(cells[at], each, bound) for at, each, bound in self._tests
        ):
            return False
        for at, condition, _ in self._tests:
            if is_error(cells[at]):
                read_cell(condition.title, cells[at], str)
        return True

    def _holds(self, text: str, condition: Condition, bound: Amount | datetime | None) -> bool:
        if bound is None:
            return condition.matches(text)
        is_time = isinstance(bound, datetime)
        if is_blank(text) or is_no_result(text) or is_label(text) or (is_time and means_never(text)):
            return False
        if (
            not is_time
            and colons_in_duration(text) == 2
            and colons_in_duration(short := condition.written.strip()) == 1
        ):
            raise InvalidError(
                f"{condition.title} {text!r} has hours, so {short} could be minutes or hours. "
                f"Compare with 0:{short:0>5} or {short}:00."
            )
        read = (
            self._conventions.time if is_time else partial(self._conventions.number, metric=condition.title)
        )
        return COMPARISONS[condition.test](read_cell(condition.title, text, read), bound)
