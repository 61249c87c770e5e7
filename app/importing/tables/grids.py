"""A file as rows of text. A workbook has a grid for each sheet, and a CSV file one for each separator."""

from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from app.errors import InvalidError
from app.importing.mapping import FileMapping
from app.importing.problems import Option
from app.importing.tables.csv_file import SEPARATORS, CsvGrid
from app.importing.tables.workbook import open_workbook
from app.rules.names import search_key

Row = tuple[int, list[str]]
"""The number of the line on which it begins, and its cells without the spaces around them."""

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class Grid(Protocol):
    name: str
    """A sheet's."""
    separator: str
    is_hidden: bool

    @property
    def hidden_lines(self) -> Container[int]:
        """Of those that have been read."""

    def rows(self, first_line: int) -> Iterator[Row]: ...

    def candidates(self) -> Iterator[Row]:
        """A row for each line, however malformed, among which to look for a header."""


@contextmanager
def open_grids(path: Path, mapping: FileMapping) -> Iterator[Sequence[Grid]]:
    with path.open("rb") as file:
        mark = file.read(len(_ZIP))
    if mark == _OLE:
        raise InvalidError("This is an old .xls workbook, or one with a password. Save it as .xlsx or CSV.")
    if mark == _ZIP:
        with open_workbook(path) as sheets:
            yield sheets
    else:
        yield [CsvGrid(path, mapping.encoding or "utf-8-sig", separator) for separator in SEPARATORS]


def chosen_grids(grids: Sequence[Grid], sheet: str | None) -> list[Grid]:
    if sheet is None:
        return [grid for grid in grids if not grid.is_hidden]
    if named := [grid for grid in grids if search_key(grid.name) == search_key(sheet)]:
        return named
    raise InvalidError(
        "{option} names {sheet}, but the file has {sheets}.",
        option=Option("sheet"),
        sheet=repr(sheet),
        sheets=", ".join(repr(grid.name) for grid in grids if grid.name) or "no sheets",
    )
