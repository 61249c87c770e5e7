"""Reading numbers and times, under the conventions that the mapping or the file itself settles."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import chain

from app.errors import InvalidError
from app.importing.mapping import FileMapping
from app.importing.tables.cells import TypedCell, is_typed_number, joined
from app.importing.tables.sheet import Sheet
from app.importing.values.numbers import DecimalMark, mark_shown_by, read_number, unit_of
from app.importing.values.times import DateOrder, TimeStyle, needs_order, order_shown_by, read_time
from app.rules.numbers import Amount

_SIGNS = {"EUR": "€", "GBP": "£"}


class Conventions:
    """Where the mapping is silent, the first cell that has only one meaning speaks for the whole file."""

    def __init__(self, sheet: Sheet, mapping: FileMapping) -> None:
        self._sheet, self._style = sheet, mapping.times
        self.decimal: DecimalMark | None = mapping.decimal
        self.date_order: DateOrder | None = mapping.date_order
        """Both are filled in once a cell has needed them."""
        self.numbers: list[int] = []
        self.times: list[Sequence[int]] = []
        """The columns that may speak. Whoever reads some adds them before the first row."""
        self._units: dict[str, str] = {}
        self._countries: dict[str, str] = {}
        self.time = lru_cache(4_096)(self._time)

    def number(self, text: str, metric: str) -> Amount:
        if isinstance(text, TypedCell) and text.merged_with:
            raise InvalidError(
                f"is merged with the cell on line {text.merged_with}, so it could count once or twice. "
                "Unmerge them."
            )
        if isinstance(text, TypedCell) and text.is_number:
            number, unit = Amount.of(Decimal(text)), text.unit
            if (country := text.country) and self._countries.setdefault(metric, country) != country:
                raise InvalidError(f"is in another country's {unit} than earlier values, by its format.")
        else:
            number = read_number(text, self._mark if "." in text or "," in text else None)
            unit = unit_of(text)
        usual = unit and self._units.setdefault(metric, unit)
        if unit and usual and _SIGNS.get(usual, usual) != _SIGNS.get(unit, unit):
            raise InvalidError(f"is in {unit}, but earlier values are in {usual}.")
        return number

    def _time(self, text: str) -> datetime:
        return read_time(text, self._ordered_style if needs_order(text) else self._style)

    @cached_property
    def _mark(self) -> DecimalMark | None:
        self.decimal = self.decimal or self._shown_mark()
        return self.decimal

    def _shown_mark(self) -> DecimalMark | None:
        has_points = False
        for text in (cells[at] for cells in self._rows() for at in self.numbers):
            if not is_typed_number(text) and (mark := mark_shown_by(text)):
                return mark
            has_points = has_points or "." in text
        # Programs that write decimal commas separate their cells with something else.
        return DecimalMark.POINT if has_points and self._sheet.separator == "," else None

    @cached_property
    def _ordered_style(self) -> TimeStyle:
        titles = (self._sheet.header.titles[at] for at in self._sheet.days)
        texts = chain(titles, (joined(cells, each) for cells in self._rows() for each in self.times))
        self.date_order = self.date_order or next(filter(None, map(order_shown_by, texts)), None)
        return replace(self._style, order=self.date_order)

    def _rows(self) -> Iterable[list[str]]:
        width = len(self._sheet.header.titles)
        return (cells for _, cells in self._sheet if not any(cells[width:]))
