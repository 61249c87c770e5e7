"""Finding a table among a file's titles, sheets and sections, and where it ends."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice
from pathlib import Path
from typing import NamedTuple

from app.errors import InvalidError
from app.importing.mapping import FileMapping
from app.importing.problems import Option
from app.importing.tables.grids import Grid, Row, chosen_grids, open_grids
from app.importing.tables.header import ANY_DATE, Header
from app.importing.values.numbers import is_blank, is_no_result
from app.rules.names import search_key
from app.storage.batches import batches

HEADER_WITHIN = 100
MOST_COLUMNS = 2_000
LONGEST_ROW = 1_000_000
ROWS_AT_ONCE = 20

_FIGURE = re.compile(r"\W{0,3}\d")
_FENCE = re.compile(r"`{3,} ?\w*|~{3,}")

Wanted = Sequence[Sequence[str]]
"""For each column that a header must have, the titles of which one will do."""


class Table(NamedTuple):
    grid: Grid
    header: Header
    section: str | None

    def rows(self) -> Iterator[Row]:
        """Those that hold something, each at least as wide as the header."""
        titles = self.header.titles
        rows = islice(self.grid.rows(self.header.line), 1, None)
        # Some reports begin every row of a section with its name.
        is_prefixed = _is_named(titles, self.section)
        for line, cells in self._until_next_table(_until_fence(rows)):
            check_size(line, cells)
            if cells[: len(titles)] != titles and (not is_prefixed or cells[0] == titles[0]):
                yield line, cells + [""] * (len(titles) - len(cells))

    def _until_next_table(self, rows: Iterator[Row]) -> Iterator[Row]:
        """A row with only a first cell is held back, until the next shows whether it is a title."""
        above: list[str] = []
        held: list[Row] = []
        follows_gap = False
        for line, cells in rows:
            if not any(cells):
                follows_gap = True
                continue
            if is_title(cells):
                if self.section and follows_gap:
                    break
                held.append((line, cells))
                if len(held) > HEADER_WITHIN:
                    yield held.pop(0)
                continue
            if held and self._is_another_header(cells, above):
                if self.section:
                    return
                raise InvalidError(
                    "Line {line}: another table begins, called {title}. Say which to read with {option}.",
                    line=held[-1][0],
                    title=repr(held[-1][1][0]),
                    option=Option("section"),
                )
            yield from held
            yield line, cells
            above, held, follows_gap = cells, [], False
        yield from held

    def _is_another_header(self, cells: list[str], above: list[str]) -> bool:
        """It has no figures, and a word below one."""
        if any(map(_FIGURE.match, cells)):
            return False
        if self.section and not above:
            return True
        below_figures = (cell for cell, upper in zip(cells, above, strict=False) if _FIGURE.match(upper))
        has_word = any(not is_blank(cell) and not is_no_result(cell) for cell in below_figures)
        return has_word and (bool(self.section) or cells[: len(self.header.titles)] != self.header.titles)


def _until_fence(rows: Iterator[Row]) -> Iterator[Row]:
    """A table that was copied from a chat ends in a code fence. What follows that could be rows or talk."""
    for line, cells in rows:
        text = "".join(cells)
        is_fence = _FENCE.fullmatch(text)
        is_attached = not is_fence and text.endswith("```") and text.count("```") == 1
        if is_attached or (is_fence and any(any(later) for _, later in rows)):
            raise InvalidError(
                f"Line {line}: this is a Markdown code fence. Remove it, and any text after the table."
            )
        if not is_fence:
            yield line, cells


def read_table(path: Path, mapping: FileMapping, wanted: Wanted) -> Iterator[object]:
    """Its header and separator, and then its rows in batches, each with the lines that are hidden."""
    with open_grids(path, mapping) as grids:
        table = find_table(chosen_grids(grids, mapping.sheet), mapping.section, wanted)
        check_size(table.header.line, table.header.titles)
        yield table.header, table.grid.separator
        for rows in batches(table.rows(), ROWS_AT_ONCE):
            yield rows, [line for line, _ in rows if line in table.grid.hidden_lines]


def check_size(line: int, cells: list[str]) -> None:
    if len(cells) > MOST_COLUMNS or sum(map(len, cells)) > LONGEST_ROW:
        raise InvalidError(
            f"Line {line}: a row has at most {MOST_COLUMNS:,} cells and {LONGEST_ROW:,} characters."
        )


def is_title(cells: list[str]) -> bool:
    return bool(cells and cells[0]) and not any(cells[1:]) and not _FIGURE.match(cells[0])


def count_words(cells: list[str]) -> int:
    return sum(not _FIGURE.match(cell) for cell in cells if cell)


def headers_in(grid: Grid, section: str | None) -> Iterator[Header]:
    """The rows that could be the header."""
    rows = grid.candidates()
    if section:
        rows = dropwhile(lambda row: not _is_named(row[1], section), rows)
    for number, (line, cells) in enumerate(islice(rows, HEADER_WITHIN)):
        if section and number > 1 and is_title(cells):  # The next section.
            return
        yield Header(line, cells)


def find_table(grids: Sequence[Grid], section: str | None, wanted: Wanted) -> Table:
    tables: list[Table] = []
    nearest: tuple[Header, list[str]] | None = None
    for grid in grids:
        for header in headers_in(grid, section):
            lacking = [
                title for each in wanted if all(map(header.lacks, each)) for title in header.lacks(each[0])
            ]
            if not lacking:
                tables.append(Table(grid, header, section))
                break
            if nearest is None or _distance(header, lacking) < _distance(*nearest):
                nearest = header, lacking
    if len(sheets := [repr(table.grid.name) for table in tables if table.grid.name]) > 1:
        sentence = "The sheets {sheets} all have these columns. Say which to read with {option}."
        raise InvalidError(sentence, sheets=", ".join(sheets), option=Option("sheet"))
    if tables:
        return min(tables, key=lambda table: table.header.line)
    raise _no_header(section, wanted, nearest)


def _is_named(cells: list[str], section: str | None) -> bool:
    return section is not None and search_key(next(filter(None, cells), "")) == search_key(section)


def _distance(header: Header, lacking: list[str]) -> tuple[int, int]:
    return len(lacking), -sum(map(bool, header.titles))


def _no_header(section: str | None, wanted: Wanted, nearest: tuple[Header, list[str]] | None) -> InvalidError:
    if nearest is None and section:
        return InvalidError(
            "{option} names {title}, which no line does.", option=Option("section"), title=repr(section)
        )
    if nearest is None:
        names = ", ".join(each[0] for each in wanted)
        return InvalidError(f"None of the first {HEADER_WITHIN} lines is a header that names {names}.")
    header, lacking = nearest
    titles = ", ".join(repr(title[:50]) for title in islice(filter(None, header.titles), 30))
    if lacking == [ANY_DATE]:
        return InvalidError(
            "Line {line}: {option} needs titles that are dates with a year, such as 2026-10-01. "
            "The columns are {titles}.",
            line=header.line,
            option=Option("date_columns"),
            titles=titles,
        )
    if lacking == ["occurredAt"]:
        return InvalidError(
            "The file has no column of times. Say when its events occurred with {when}, "
            "or which column holds that: {column}.",
            when=Option("occurred_at"),
            column=Option("columns", "occurredAt", "Date"),
        )
    hints = {
        "user": " If the file is one member's, say whose with {user}.",
        "metric": " If each metric has a column, name them with {values}.",
    }
    return InvalidError(
        "Line {line}: the header has no column called {lacking}. Its columns are {titles}. "
        "If a column has another title, say so with {column}."
        + " If each day has a column, say {days}." * bool(header.days and ANY_DATE not in lacking)
        + "".join(hints.get(each, "") for each in lacking),
        line=header.line,
        lacking=" or ".join(lacking),
        titles=titles or "empty",
        column=Option("columns"),
        days=Option("date_columns"),
        user=Option("user"),
        values=Option("values"),
    )
