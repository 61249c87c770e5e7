"""A table as a CSV file or a workbook, written whole to a temporary file before any of it is sent."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from decimal import Decimal
from enum import StrEnum
from itertools import chain
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from xlsxwriter import Workbook

from app.rules.numbers import Amount

# Excel reads a file without a byte order mark in the local code page.
ENCODING = "utf-8-sig"
ROWS_IN_A_SHEET = 2**20
EXACT_DIGITS = 15
"""Of a number in a workbook."""
_FORMULA_SIGN = r"[=+\-@\uff1d\uff0b\uff0d\uff20]"
_FORMULA_AT_START = re.compile(rf"[\t\r\n]|\s*{_FORMULA_SIGN}")
# Read with semicolons or tabs, a cell's quotes protect nothing, and a new cell begins after each of these.
_FORMULA_WITHIN = re.compile(rf'(?<=[;\t\r\n])(?=(?:"|[^\S\t\r\n])*{_FORMULA_SIGN})')

Cells = Sequence[object]


class FileFormat(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"


def write_table(file_format: FileFormat, header: Cells, pages: Iterable[list[Cells]]) -> IO[bytes]:
    with ExitStack() as on_failure:
        file = on_failure.enter_context(TemporaryFile())
        (_write_csv if file_format == FileFormat.CSV else _write_xlsx)(
            file, header, chain.from_iterable(pages)
        )
        on_failure.pop_all()
    return file


def _write_csv(file: IO[bytes], header: Cells, rows: Iterable[Cells]) -> None:
    text = io.TextIOWrapper(file, ENCODING, newline="")
    csv.writer(text).writerows(map(_inert, row) for row in chain([header], rows))
    text.detach()


def _inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    if not isinstance(cell, str):
        return cell
    return ("'" if _FORMULA_AT_START.match(cell) else "") + _FORMULA_WITHIN.sub("'", cell)


def _write_xlsx(file: IO[bytes], header: Cells, rows: Iterable[Cells]) -> None:
    """Rows that do not fit in a sheet go on in the next."""
    options = {"constant_memory": True, "use_zip64": True}
    with TemporaryDirectory() as folder, Workbook(file, options | {"tmpdir": folder}) as book:
        sheet = _Sheet(book, header)
        for row in rows:
            if sheet.is_full:
                sheet = _Sheet(book, header)
            sheet.add(row)


class _Sheet:
    def __init__(self, book: Any, header: Cells) -> None:
        self._sheet, self._line = book.add_worksheet(), 1
        self._text, self._whole = (book.add_format({"num_format": each}) for each in ("@", "0"))
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_column(0, len(header) - 1, 18)
        bold = book.add_format({"bold": True})
        for column, title in enumerate(header):
            self._sheet.write_string(0, column, str(title), bold)

    @property
    def is_full(self) -> bool:
        return self._line == ROWS_IN_A_SHEET

    def add(self, row: Cells) -> None:
        for column, cell in enumerate(row):
            if cell == "":  # What is typed there stays text, with its leading zeros and all its digits.
                self._sheet.write_blank(self._line, column, None, self._text)
            elif cell is not None:
                self._write(column, cell)
        self._line += 1

    def _write(self, column: int, cell: object) -> None:
        """A number is one only if a workbook can hold all its digits."""
        text, at = str(cell), (self._line, column)
        if type(cell) in (int, Amount, Decimal) and len(text.replace(".", "").lstrip("-0")) <= EXACT_DIGITS:
            self._sheet.write_number(*at, Decimal(text), None if "." in text else self._whole)
        else:
            self._sheet.write_string(*at, text, self._text)
