"""An .xlsx workbook as rows of text. Its dates and numbers are written in forms that have one meaning."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from copy import copy
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

from app.errors import InvalidError, LaurelError
from app.importing.tables.cells import UNSAVED, TypedCell, is_error
from app.importing.tables.number_formats import shows_plus, typed_number

LARGEST_UNPACKED = 256 * 2**20
MOST_ROWS = 2**20

_MERGE = re.compile(rb"<(?:\w+:)?mergeCell\s+ref=.([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})\W")
# openpyxl takes it to be set where a file does not say.
_ASKS_FOR_RECALCULATION = re.compile(rb"\sfullCalcOnLoad=.(?:1|true)")

# It warns of each style and extension that it would lose in saving, which is never done here.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


class _Parser(WorkSheetParser):
    """openpyxl's streaming sheets tell neither which rows are hidden nor which values come from formulas."""

    def __init__(self, sheet: Any, source: Any, is_uncalculated: bool) -> None:
        book, self._is_uncalculated = sheet.parent, is_uncalculated
        super().__init__(
            source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
        )

    def parse_cell(self, element: Any) -> Any:
        cell: Any = super().parse_cell(element)
        if len(element) and element[0].tag == FORMULA_TAG:
            result = element.findtext(VALUE_TAG)
            is_missing = cell["value"] is None and (result is None or element.get("t") != "str")
            # Libraries that cannot calculate write a 0, and leave the rest to the spreadsheet.
            if is_missing or (self._is_uncalculated and result in ("", "0", "0.0")):
                cell["value"] = UNSAVED
        return cell


class SheetGrid:
    separator = ""

    def __init__(self, sheet: Any, is_uncalculated: bool) -> None:
        self._sheet, self._is_uncalculated = sheet, is_uncalculated
        self.name, self.is_hidden = sheet.title, sheet.sheet_state != "visible"
        self.hidden_lines: set[int] = set()

    def rows(self, first_line: int) -> Iterator[tuple[int, list[str]]]:
        """A cell that is merged over several rows below the header is in each that holds anything else."""
        merged: dict[int, tuple[int, TypedCell]] = {}
        with _reading():
            for line, cells in self._rows():
                merged = {at: each for at, each in merged.items() if line <= each[0]}
                for at, (_, cell) in merged.items() if any(cells) else ():
                    cells += [""] * (at + 1 - len(cells))
                    cells[at] = cell
                for at, last in self._merges.get(line, ()) if line > first_line else ():
                    if at < len(cells) and (text := cells[at]):
                        cell = copy(text) if isinstance(text, TypedCell) else TypedCell(text)
                        cell.merged_with, merged[at] = line, (last, cell)
                if line >= first_line:
                    yield line, cells

    def candidates(self) -> Iterator[tuple[int, list[str]]]:
        return self.rows(0)

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        with self._sheet._get_source() as source:
            parser, last = _Parser(self._sheet, source, self._is_uncalculated), 0
            for line, parsed in parser.parse():
                if not last < line <= MOST_ROWS:
                    raise ValueError("A row is out of place.")
                yield from ((each, []) for each in range(last + 1, line))
                if parser.row_dimensions.pop(str(line), {}).get("hidden") in ("1", "true"):
                    self.hidden_lines.add(line)
                filled: list[Any] = [each for each in parsed if each["value"] is not None]
                cells = [""] * max((each["column"] for each in filled), default=0)
                for each in filled:
                    cells[each["column"] - 1] = _text(ReadOnlyCell(self._sheet, **each))
                yield (last := line), cells

    @cached_property
    def _merges(self) -> dict[int, list[tuple[int, int]]]:
        """By first line, their places and last lines. They follow the rows, which a search skips quickly."""
        ranges, text = set[bytes](), b""
        with self._sheet._get_source() as source:
            while more := source.read(2**20):
                text = text[-200:] + more
                ranges.update(_MERGE.findall(text) if b"mergeCell" in text else ())
        merges = defaultdict(list)
        for left, top, _, bottom in (range_boundaries(each.decode()) for each in ranges):
            if left and top and bottom and bottom > top:
                merges[top].append((left - 1, bottom))
        return merges


@contextmanager
def open_workbook(path: Path) -> Iterator[list[SheetGrid]]:
    with path.open("rb") as file:
        with _reading(), ZipFile(file) as archive:
            # No more than the stated size of a part is ever unpacked.
            if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
                raise InvalidError(
                    f"The workbook unpacks to more than {LARGEST_UNPACKED >> 20} MiB. Save the sheet as CSV."
                )
            reader: Any = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
            reader.read()
            settings = archive.read(reader.parser.workbook_part_name)
        with closing(reader.wb) as book:
            yield [
                SheetGrid(each, bool(_ASKS_FOR_RECALCULATION.search(settings))) for each in book.worksheets
            ]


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
            return typed_number(value, cell.number_format)
        case datetime() if value.time() == time() and "h" not in cell.number_format.lower():
            return value.date().isoformat()
        case timedelta():
            minutes, seconds = divmod(Decimal(abs(value) // timedelta(milliseconds=1)) / 1_000, 60)
            sign = "-" if value.days < 0 else "+" * shows_plus(cell.number_format)
            return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:06.3f}"
        case time():
            return "+" * shows_plus(cell.number_format) + str(value)
        case date():
            return str(value)
    return "#ERROR!" if cell.data_type == "e" and not is_error(value) else str(value).strip()
