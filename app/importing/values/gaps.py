"""Race results give the winner's time and the others' gaps to it. Read as times, the gaps would win."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from app.importing.tables.cells import TypedCell
from app.importing.values.numbers import colons_in_duration
from app.rules.numbers import SCALE, Amount


class _Cell(NamedTuple):
    number: Amount
    line: int
    text: str


@dataclass
class Gaps:
    """Watches the numbers above zero in one column."""

    shortest: Amount | None = None
    """Of the durations, which have a colon."""
    least_signed: _Cell | None = None
    least_bare: _Cell | None = None
    bare: int = 0
    """How many have neither colon nor plus."""
    has_losses: bool = False

    def add(self, line: int, text: str, number: Amount) -> None:
        if number <= 0:
            self.has_losses = self.has_losses or number < 0
        elif ":" in text:
            self.shortest = min(self.shortest or number, number)
        elif text[0] == "+" or (isinstance(text, TypedCell) and text.shows_plus):
            if self.least_signed is None or number < self.least_signed.number:
                self.least_signed = _Cell(number, line, text)
        else:
            self.bare += 1
            if self.least_bare is None or number < self.least_bare.number:
                self.least_bare = _Cell(number, line, text)

    def suspect(self, texts: Iterable[str]) -> _Cell | None:
        """A cell that looks like a gap. `texts` are those of all rows, as the winner's may be left out."""
        signed, bare = self.least_signed, self.least_bare
        if signed and (self.shortest or any(map(colons_in_duration, texts))):
            return signed
        # One winner, or those of several heats, whom fractions of a second part from the others.
        is_like_a_race = signed and not self.has_losses and (self.bare == 1 or int(signed.number) % SCALE)
        if is_like_a_race and signed and bare and 2 * signed.number < bare.number:
            return signed
        # A spreadsheet drops the plus. 59.25 beside 1:00.5 is a time, but 4.25 is not.
        return bare if self.shortest and bare and 2 * bare.number < self.shortest else None
