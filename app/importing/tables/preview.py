"""The first rows of a file, for someone who has yet to say which column is which."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from app.errors import InvalidError
from app.importing.mapping import FileMapping
from app.importing.tables.grids import Grid, Row, chosen_grids, open_grids
from app.importing.tables.header import Header
from app.importing.tables.layout import Table, check_size, count_words, find_table, headers_in, is_title

ROWS_SHOWN = 8
SECTIONS_WITHIN = 2_000


class Preview(NamedTuple):
    header: Header = Header(0, [])
    rows: Sequence[Row] = ()
    sheets: Sequence[str] = ()
    sections: Sequence[str] = ()
    error: InvalidError | None = None


def first_rows(path: Path, mapping: FileMapping) -> Iterator[Preview]:
    """Each holds more than the last, so that what precedes an error can be shown beside it."""
    with open_grids(path, mapping) as grids:
        yield (shown := Preview(sheets=[grid.name for grid in grids if grid.name]))
        table = _likeliest(chosen_grids(grids, mapping.sheet), mapping)
        check_size(table.header.line, table.header.titles)
        yield (shown := shown._replace(header=table.header, sections=_sections(table.grid)))
        for row in islice(table.rows(), ROWS_SHOWN):
            yield (shown := shown._replace(rows=[*shown.rows, row]))


def _likeliest(grids: Sequence[Grid], mapping: FileMapping) -> Table:
    """The one that has the mapping's columns, or else the first with the most titles."""
    named = [[titles] for titles in (*mapping.columns.values(), *dict(mapping.values).values()) if titles]
    with suppress(InvalidError):
        if named:
            return find_table(grids, mapping.section, named)
    likeliest = max(_scored(grids, mapping.section), key=lambda each: each[0], default=None)
    return likeliest[1] if likeliest else find_table(grids, mapping.section, [["user"]])


def _scored(grids: Sequence[Grid], section: str | None) -> Iterator[tuple[int, Table]]:
    for grid in grids:
        headers = [header for header in headers_in(grid, section) if header.titles]
        for at, header in enumerate(headers):
            # A sentence with commas has many words too, but no rows that are as wide.
            widest = max((len(each.titles) for each in headers[at + 1 :][:ROWS_SHOWN]), default=1)
            yield min(count_words(header.titles) + len(header.days[1:]), widest), Table(grid, header, section)


def _sections(grid: Grid) -> list[str]:
    rows = (cells for _, cells in islice(grid.candidates(), SECTIONS_WITHIN) if any(cells))
    titles = (above[0] for above, cells in pairwise(rows) if is_title(above) and _is_all_words(cells))
    return list(dict.fromkeys(titles))[:20]


def _is_all_words(cells: list[str]) -> bool:
    return 1 < count_words(cells) == sum(map(bool, cells))
