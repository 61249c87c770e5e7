"""Race results give the winner's time and the others' gaps to it. Read as times, the gaps would win."""

from dataclasses import dataclass

from app.rules.numbers import Amount


@dataclass
class Gaps:
    """Watches one column."""

    shortest: Amount | None = None
    """Of the durations, which have a colon."""
    least: tuple[Amount, int, str] | None = None
    """Of the numbers above zero that have neither colon nor sign, with its line and text."""
    unsigned: int = 0
    signed: tuple[int, str] | None = None
    """The first with a plus."""
    has_losses: bool = False

    def add(self, line: int, text: str, number: Amount) -> None:
        if number <= 0:
            self.has_losses = self.has_losses or number < 0
        elif ":" in text:
            self.shortest = min(self.shortest or number, number)
        elif text[0] == "+":
            self.signed = self.signed or (line, text)
        else:
            self.unsigned += 1
            if self.least is None or number < self.least[0]:
                self.least = number, line, text

    def suspect(self) -> tuple[int, str] | None:
        """The line and text of a cell that looks like a gap."""
        if self.signed and (self.shortest or (self.unsigned == 1 and not self.has_losses)):
            return self.signed
        # A spreadsheet drops the plus. 59.25 beside 1:00.5 is a time, but 4.25 is not.
        if self.shortest and self.least and 2 * self.least[0] < self.shortest:
            return self.least[1:]
        return None
