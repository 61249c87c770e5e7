"""Reading cells, under the conventions that the mapping or the file itself settles."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import TypeVar

from app.errors import InvalidError
from app.importing.mapping import FileMapping
from app.importing.numbers import DecimalMark, mark_shown_by, read_number, unit_of
from app.importing.problems import extended
from app.importing.sheet import Sheet
from app.importing.times import TimeStyle, needs_order, order_shown_by, read_time
from app.importing.workbook import TypedNumber
from app.rules.numbers import Amount

T = TypeVar("T")

LONGEST_TEXT = 200
_ROUNDED_BY_SPREADSHEET = re.compile(r"\d([.,]\d+)?E\+\d\d")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Conventions:
    """Where the mapping is silent, the first cell that has only one meaning speaks for the whole file."""

    def __init__(
        self, sheet: Sheet, mapping: FileMapping, numbers: Sequence[int], times: Sequence[int]
    ) -> None:
        self._sheet, self._mapping, self._numbers, self._times = sheet, mapping, numbers, times
        self._style = mapping.times
        self._units: dict[str, str] = {}
        self.time = lru_cache(4_096)(self._time)

    def number(self, text: str, metric: str) -> Amount:
        if isinstance(text, TypedNumber):
            return Amount.of(Decimal(text))
        number = read_number(text, self._mark if "." in text or "," in text else None)
        if (unit := unit_of(text)) and (usual := self._units.setdefault(metric, unit)) != unit:
            raise InvalidError(f"is in {unit}, but earlier values are in {usual}.")
        return number

    def _time(self, text: str) -> datetime:
        return read_time(text, self._ordered_style if needs_order(text) else self._style)

    @cached_property
    def _mark(self) -> DecimalMark | None:
        if self._mapping.decimal:
            return self._mapping.decimal
        has_points = False
        for text in (cells[at] for cells in self._rows() for at in self._numbers):
            if not isinstance(text, TypedNumber) and (mark := mark_shown_by(text)):
                return mark
            has_points = has_points or "." in text
        # Programs that write decimal commas separate their cells with something else.
        return DecimalMark.POINT if has_points and self._sheet.separator == "," else None

    @cached_property
    def _ordered_style(self) -> TimeStyle:
        shown = (order_shown_by(joined(cells, self._times)) for cells in self._rows())
        return replace(self._style, order=self._style.order or next(filter(None, shown), None))

    def _rows(self) -> Iterator[list[str]]:
        width = len(self._sheet.header.titles)
        return (cells for _, cells in self._sheet if not any(cells[width:]))


def cell_at(cells: list[str], place: int | None) -> str:
    return "" if place is None else cells[place]


def joined(cells: list[str], places: Sequence[int]) -> str:
    return " ".join([cells[at] for at in places]).strip()


def read_cell(column: str, text: str, read: Callable[[str], T], longest: int = LONGEST_TEXT) -> T:
    if not text:
        raise InvalidError(f"{column} is empty.")
    if len(text) > longest:
        raise InvalidError(f"{column} is longer than {longest:,} characters.")
    try:
        return read(text)
    except InvalidError as error:
        raise extended(error, "{column} {text} {}", column=column, text=repr(text)) from None


def identifier(text: str) -> str:
    if _CONTROL.search(text):
        raise InvalidError("holds a control character.")
    if _ROUNDED_BY_SPREADSHEET.fullmatch(text) or (isinstance(text, TypedNumber) and text.is_rounded):
        raise InvalidError("has lost digits in a spreadsheet; export that column as text.")
    return str(text)
