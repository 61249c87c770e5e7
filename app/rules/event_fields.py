"""An event's fields: a few named numbers and short texts, such as a stake or the name of a race."""

import re
from collections.abc import Collection, Mapping
from typing import Self

from msgspec import Struct

from app.rules.formulas import NAME
from app.rules.numbers import Amount

MOST_FIELDS = 16
LONGEST_NAME = 40
LONGEST_TEXT = 100
VALUE, PLACE, FINISHERS = "value", "place", "finishers"
_RESERVED = (VALUE, PLACE, FINISHERS, "and", "or", "not")


class Fields(Struct, frozen=True, omit_defaults=True, gc=False):
    """In two parts, since a number is stored as text too."""

    numbers: dict[str, Amount] = {}
    texts: dict[str, str] = {}

    @classmethod
    def of(cls, given: Mapping[str, Amount | str]) -> Self | None:
        """None if there are none, so that equal content is stored alike."""
        pairs = sorted(given.items())
        numbers = {name: each for name, each in pairs if isinstance(each, Amount)}
        texts = {name: each for name, each in pairs if isinstance(each, str)}
        return cls(numbers, texts) if pairs else None

    @property
    def by_name(self) -> dict[str, Amount | str]:
        both: dict[str, Amount | str] = {**self.numbers, **self.texts}
        return dict(sorted(both.items()))

    def text(self, name: str) -> str:
        """The number 1 and the text "1" name the same round."""
        return self.texts[name] if name in self.texts else str(self.numbers[name])

    def has(self, names: Collection[str]) -> bool:
        return all(name in self.numbers or name in self.texts for name in names)

    def only(self, names: Collection[str]) -> Self | None:
        return self.of({name: each for name, each in self.by_name.items() if name in names})


NO_FIELDS = Fields()


def name_problem(name: str) -> str | None:
    """What keeps it from naming a field. It reads on from the name."""
    if len(name) > LONGEST_NAME or not re.fullmatch(NAME, name):
        return f"must be at most {LONGEST_NAME} letters, digits and underscores, from a letter on"
    return "is a word that formulas have a use for" if name.lower() in _RESERVED else None
