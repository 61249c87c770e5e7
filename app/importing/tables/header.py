"""A header, and which of its columns a title means."""

import re
from functools import cached_property

from app.importing.values.times import is_date
from app.rules.names import search_key

ANY_DATE = "by a date"
"""In place of a title, it asks for any column whose title is a date."""

_NUMBERED = re.compile(r"(.+?)\s*#([1-9]\d{0,3})")
_PLUS_OUTSIDE_BRACKETS = re.compile(r"\+(?![^(]*\))")


class Header:
    def __init__(self, line: int, cells: list[str]) -> None:
        self.line = line
        self.titles = cells[: max((at + 1 for at, cell in enumerate(cells) if cell), default=0)]
        self._exact = list(map(search_key, self.titles))
        self._loose = list(map(_loosely, self._exact))

    def find(self, title: str) -> list[int]:
        """The places of the columns that it can mean. `Distance#2` is the second called Distance."""
        key = search_key(title)
        if exact := _places(self._exact, key):
            return exact
        if (numbered := _NUMBERED.fullmatch(title)) and (places := self.find(numbered[1])):
            return places[int(numbered[2]) - 1 :][:1]
        return _places(self._loose, _loosely(key))

    def parts(self, titles: str) -> list[str]:
        """Of `Profit+Swap`, unless that is one column's title."""
        if search_key(titles) in self._exact:
            return [titles]
        return [part.strip() for part in _PLUS_OUTSIDE_BRACKETS.split(titles)]

    def lacks(self, titles: str) -> list[str]:
        if titles == ANY_DATE:
            return [] if self.days else [ANY_DATE]
        return [title for title in self.parts(titles) if not self.find(title)]

    @cached_property
    def days(self) -> list[int]:
        """The places of the columns whose titles are dates."""
        return [at for at, title in enumerate(self.titles) if is_date(title)]

    @cached_property
    def names(self) -> list[str]:
        """For each column, a title that means no other."""
        return [
            f"{title}#{places.index(at) + 1}" if len(places := self.find(title)) > 1 else title
            for at, title in enumerate(self.titles)
        ]


def _loosely(key: str) -> str:
    """`Occurred At`, `occurred_at` and `occurredAt` are one title."""
    return re.sub(r"[\W_]", "", key)


def _places(keys: list[str], key: str) -> list[int]:
    return [at for at, each in enumerate(keys) if each == key] if key else []
