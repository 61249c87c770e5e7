"""Which rows count: `Type=buy,sell`, `Type!=balance` or `Seconds>=60`."""

import csv
import operator
import re
from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple, Self

from app.errors import InvalidError
from app.importing.problems import Option, extended
from app.importing.values.numbers import DecimalMark, mark_shown_by, read_number
from app.importing.values.times import TimeStyle, is_date, read_time
from app.rules.names import search_key
from app.rules.numbers import Amount

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

# A title may hold < or >, so an equals sign is looked for first.
_FORMS = (re.compile(r"(.+?)([!<>]?=)([^\r\n]*)"), re.compile(r"(.*[^<])([<>])([^\r\n]*)"))
_WHOLE = re.compile(r"(-?\d+)[.,]00?")


class Condition(NamedTuple):
    title: str
    test: str
    written: str
    """What follows the test, as it was given."""
    texts: frozenset[str]

    @classmethod
    def parse(cls, text: str) -> Self:
        match = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
        if match is None:
            raise _malformed(text)
        texts = next(csv.reader([match[3]], skipinitialspace=True)) or [""]
        return cls(match[1].strip(), match[2], match[3], frozenset(map(_comparable, texts)))

    def matches(self, cell: str) -> bool:
        """For = and !=."""
        return (_comparable(cell) in self.texts) == (self.test == "=")

    def bound(self, mark: DecimalMark | None, style: TimeStyle) -> Amount | datetime | None:
        """None for = and !=. A day alone is all of that day."""
        if self.written.startswith(("=", "<", ">")):  # As in =>, which would quietly mean "equals".
            raise _malformed(f"{self.title}{self.test}{self.written}")
        if self.test not in COMPARISONS:
            return None
        text = self.written.strip()
        try:
            if text.isdigit() or not is_date(text):
                return read_number(text, mark_shown_by(text) or mark)
            is_up_to_its_end = self.test in ("<=", ">") and ":" not in text
            return read_time(f"{text} 23:59:59.999" if is_up_to_its_end else text, style)
        except InvalidError as error:
            said = {"field": Option("where"), "title": self.title, "text": repr(text)}
            raise extended(error, "{field} compares {title} with {text}, which {}", **said) from None


def _malformed(text: str) -> InvalidError:
    return InvalidError(
        "{field} takes a column, then =, !=, <, <=, > or >=, and then what to compare with; "
        "not {text}. Put quotation marks around a text that begins with such a sign.",
        field=Option("where"),
        text=repr(text),
    )


def _comparable(text: str) -> str:
    """Some programs write every 6 as 6.0."""
    return whole[1] if (whole := _WHOLE.fullmatch(text.strip())) else search_key(text)
