"""An .xlsx workbook as rows of text. Its dates and numbers are written in forms that have one meaning."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl

from app.errors import InvalidError, LaurelError

LARGEST_UNPACKED = 256 * 2**20
MOST_ROWS = 2**20
MOST_COLUMNS = 2_000
EXACT_DIGITS = 15

_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')

# It warns of each style and extension that it would lose in saving, which is never done here.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


class TypedNumber(str):
    """A cell that is a number. It has a decimal point, whatever the file's texts have."""

    __slots__ = ()

    @property
    def is_rounded(self) -> bool:
        return Decimal(self).adjusted() >= EXACT_DIGITS


class SheetGrid:
    separator = ""

    def __init__(self, sheet: Any) -> None:
        sheet.reset_dimensions()  # Many programs state them wrongly, which would cut rows off.
        self._sheet, self.name, self.is_hidden = sheet, sheet.title, sheet.sheet_state != "visible"

    def rows(self, first_line: int) -> Iterator[tuple[int, list[str]]]:
        with _reading():
            for line, cells in enumerate(self._sheet.iter_rows(min_row=first_line), first_line):
                if line > MOST_ROWS or len(cells) > MOST_COLUMNS:
                    raise InvalidError(
                        f"Line {line}: a sheet has at most {MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns."
                    )
                yield line, ["" if cell.value is None else _text(cell) for cell in cells]

    def candidates(self) -> Iterator[tuple[int, list[str]]]:
        return self.rows(1)


@contextmanager
def open_workbook(path: Path) -> Iterator[list[SheetGrid]]:
    with path.open("rb") as file:
        with _reading(), ZipFile(file) as archive:
            # No more than the stated size of a part is ever unpacked.
            if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
                raise InvalidError(
                    f"The workbook unpacks to more than {LARGEST_UNPACKED >> 20} MiB. Save the sheet as CSV."
                )
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            yield list(map(SheetGrid, book.worksheets))


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (LaurelError, MemoryError):
        raise
    except Exception:  # A damaged part can raise anything from openpyxl.
        raise InvalidError("This is not a whole .xlsx workbook. Save it again as .xlsx or CSV.") from None


def _text(cell: Any) -> str:
    match value := cell.value:
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(Decimal(repr(value)), cell.number_format)
        case datetime() if value.time() == time() and "h" not in cell.number_format.lower():
            return value.date().isoformat()
        case timedelta():
            minutes, seconds = divmod(Decimal(abs(value) // timedelta(milliseconds=1)) / 1_000, 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:06.3f}"
        case date() | time():
            return str(value)
    return str(value).strip()


def _number(number: Decimal, style: str) -> TypedNumber:
    """As it is shown, but for rounding: 12% is 12, as in a CSV file, and 007 keeps its zeros."""
    if "%" in style and "%" in _LITERALS.sub("", style):
        number *= 100
    return TypedNumber(f"{number.normalize():f}".zfill(0 if style.strip("0") else len(style)))
