"""A CSV file as lines of named cells, wherever its header is and whatever separates its columns."""

import csv
import re
from collections.abc import Iterator, Mapping
from itertools import count, islice
from typing import NamedTuple, TextIO

from app.errors import InvalidError

SEPARATORS = ",;\t|"
HEADER_WITHIN = 100
LONGEST_LINE = 100_000


class Cells(NamedTuple):
    """One row's texts. A cell that is empty, or has no column, is ""."""

    user: str
    metric: str
    value: str
    occurred_at: str
    action: str
    id: str


COLUMNS = ("user", "metric", "value", "occurredAt", "action", "id")


class Sheet:
    def __init__(self, file: TextIO, required: list[str], titles: Mapping[str, str]) -> None:
        """`titles` says what the file calls a column, where that is not its usual name."""
        self._file = file
        self._titles = [_title_key(titles.get(column, column)) for column in COLUMNS]
        self._header_line, self.separator, self._header = self._find_header(required, titles)
        header = [_title_key(title) for title in self._header]
        for title in self._titles:
            if header.count(title) > 1:
                raise InvalidError(f"Line {self._header_line}: two columns are called {title}.")
        self._places = [header.index(title) if title in header else None for title in self._titles]
        self.ignored = [title for at, title in enumerate(self._header) if title and at not in self._places]

    def has(self, column: str) -> bool:
        return self._places[COLUMNS.index(column)] is not None

    def __iter__(self) -> Iterator[tuple[int, Cells | InvalidError]]:
        """Each row that holds something, with the number of the line on which it begins."""
        lines = islice(self._lines(), self._header_line, None)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        line = self._header_line + 1
        try:
            for row in reader:
                row = [cell.strip() for cell in row]
                if any(row) and row[: len(self._header)] != self._header:
                    yield line, self._cells(row)
                line = self._header_line + reader.line_num + 1
        except csv.Error as error:
            raise InvalidError(f"Line {line}: a quotation mark is out of place ({error}).") from None

    def _cells(self, row: list[str]) -> Cells | InvalidError:
        width = len(self._header)
        if any(row[width:]):
            return InvalidError(
                f"The row has more cells than the header's {width}; "
                f"put quotation marks around a cell that holds {self.separator!r}."
            )
        row += [""] * (width - len(row))
        return Cells._make(["" if place is None else row[place] for place in self._places])

    def _find_header(self, required: list[str], titles: Mapping[str, str]) -> tuple[int, str, list[str]]:
        wanted = [titles.get(column, column) for column in COLUMNS if column in required or column in titles]
        fewest, nearest = wanted, 0
        for number, line in enumerate(islice(self._lines(), HEADER_WITHIN), 1):
            for separator in SEPARATORS:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                present = {_title_key(cell) for cell in cells}
                missing = [title for title in wanted if _title_key(title) not in present]
                if not missing:
                    while not cells[-1].strip():
                        cells.pop()
                    return number, separator, [cell.strip() for cell in cells]
                if len(missing) < len(fewest):
                    fewest, nearest = missing, number
        cause = (
            f"Line {nearest}: the header has no column called {' or '.join(fewest)}."
            if nearest
            else f"None of the first {HEADER_WITHIN} lines is a header that names {', '.join(wanted)}."
        )
        raise InvalidError(f"{cause} If a column has another title, say so: --column user=Email.")

    def _lines(self) -> Iterator[str]:
        self._file.seek(0)
        for number in count(1):
            try:
                line = self._file.readline(LONGEST_LINE + 1)
            except UnicodeError as error:
                raise _undecodable(error, number, self._file.encoding) from None
            if not line:
                return
            if len(line) > LONGEST_LINE:
                raise InvalidError(f"Line {number}: it is longer than {LONGEST_LINE:,} characters.")
            yield line


def _title_key(title: str) -> str:
    """`Occurred At`, `occurred_at` and `occurredAt` are one title."""
    return re.sub(r"[\W_]", "", title.casefold())


def _undecodable(error: UnicodeError, line: int, encoding: str) -> InvalidError:
    if isinstance(error, UnicodeDecodeError):
        # Decoding runs ahead of reading, by a block.
        line += error.object[: error.start].count(b"\n")
    return InvalidError(
        f"Line {line}: this is not {encoding.removesuffix('-sig')} text. Save the file as CSV in UTF-8, "
        "or name its encoding: --encoding cp1252, --encoding utf-16."
    )
