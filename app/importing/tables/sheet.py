"""A table as a mapping sees it: which column is which, and which rows count."""

from collections.abc import Callable, Iterator
from itertools import islice

from app.errors import InvalidError
from app.importing.mapping import FileMapping
from app.importing.problems import Option
from app.importing.tables.grids import Row
from app.importing.tables.header import Header
from app.importing.tables.isolation import Output
from app.importing.tables.layout import Wanted


class Sheet:
    header: Header
    separator: str

    def __init__(self, read: Callable[[Wanted], Output], mapping: FileMapping, required: Wanted) -> None:
        """`required` columns go by their usual names, unless the mapping gives them others."""
        self._mapping = mapping
        wanted = [
            *(each for each in required if not any(map(mapping.columns.get, each))),
            *([title] for title in mapping.columns.values() if title),
            *([titles] for _, titles in (*mapping.values, *mapping.fields)),
            *([each.title] for each in mapping.conditions),
        ]
        for each in required:
            if all(mapping.columns.get(column) == "" for column in each):
                raise InvalidError("The file cannot do without {option}.", option=Option("columns", each[0]))
        self._table = read(wanted)
        self.header, self.separator = next(iter(self._table))
        self.notes: list[str] = []
        # This also meets any error further down now, and not in each search for the file's conventions.
        if hidden := [line for _, lines in islice(self._table, 1, None) for line in lines]:
            self.notes.append(f"Hidden rows that were read: {len(hidden):,}, from line {hidden[0]}.")
        self.days = self.header.days if mapping.date_columns else []
        self.used = set(self.days)

    def __iter__(self) -> Iterator[Row]:
        return (row for rows, _ in islice(self._table, 1, None) for row in rows)

    @property
    def ignored(self) -> list[str]:
        return [name for at, name in enumerate(self.header.names) if name and at not in self.used]

    def places(self, column: str) -> list[int]:
        """Empty if the file lacks it, and several for `Date+Time`."""
        titles = self.header.parts(self._mapping.columns.get(column, column))
        return [self.only(title) for title in titles if self.header.find(title)]

    def place(self, column: str) -> int | None:
        if len(places := self.places(column)) > 1:
            raise InvalidError("{option} takes one column.", option=Option("columns", column))
        return places[0] if places else None

    def terms(self, titles: str) -> list[int]:
        """The columns of a sum. Of several with one title, the first has it without a number."""
        places = []
        for title in self.header.parts(titles):
            first, *others = self.header.find(title)
            if others:
                self.notes.append(
                    f"Several columns are called {title}. The first was read; {title}#2 is the second."
                )
            places.append(first)
        self.used.update(places)
        return places

    def is_too_wide(self, cells: list[str]) -> bool:
        return any(cells[len(self.header.titles) :])

    def too_wide(self) -> InvalidError:
        advice = f"put quotation marks around a cell that holds {self.separator!r}"
        return InvalidError(
            f"The row has more cells than the header's {len(self.header.titles)}; "
            f"{advice if self.separator else 'give each column a title'}."
        )

    def only(self, title: str) -> int:
        first, *others = self.header.find(title)
        if others:
            raise InvalidError(
                "Line {line}: two columns are called {title}. "
                "Say which with {option}, as {title}#1 or {title}#2.",
                line=self.header.line,
                title=title,
                option=Option("columns"),
            )
        self.used.add(first)
        return first
