"""A further row of titles whose dates read as numbers, which would otherwise be a member with high scores."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise

from app.rules.names import search_key

_SPREADSHEET_ZERO = date(1899, 12, 30)
_DAYS_AROUND = range(-5 * 365, 365)
_DAY_AND_MONTH = re.compile(r"[0-3]?\d\.[0-3]?\d\.?")
_DAY_OF_MONTH = re.compile(r"0?[1-9]|[12]\d|3[01]")


class SecondHeader:
    def __init__(self, title: str, today: date) -> None:
        """`title` is that of the column of members."""
        self._title = search_key(title)
        days = [today + timedelta(each) for each in _DAYS_AROUND]
        self._forms = [{f"{day:{form}}": day for day in days} for form in ("%Y%m%d", "%d%m%Y", "%m%d%Y")]
        self._forms.append({str((day - _SPREADSHEET_ZERO).days): day for day in days})

    def could_be(self, name: str, texts: Sequence[str], days: Sequence[date | None]) -> bool:
        """Takes the cells of a row's values, and the days of their columns."""
        key = search_key(name)
        if key == self._title or (key in ("date", "day") and self._could_be_days(texts)):
            return True
        return len(texts) > 1 and (self._are_successive_days(texts) or all(map(_is_short_for, texts, days)))

    def _could_be_days(self, texts: Sequence[str]) -> bool:
        """Day is also a surname."""
        if all(_DAY_AND_MONTH.fullmatch(text) or any(text in form for form in self._forms) for text in texts):
            return True
        if len(texts) < 2 or not all(map(_DAY_OF_MONTH.fullmatch, texts)):
            return False
        return all(0 < (int(later) - int(earlier)) % 31 <= 10 for earlier, later in pairwise(texts))

    def _are_successive_days(self, texts: Sequence[str]) -> bool:
        return any(
            all(0 < (form[later] - form[earlier]).days <= 7 for earlier, later in pairwise(texts))
            for form in self._forms
            if all(text in form for text in texts)
        )


def _is_short_for(text: str, day: date | None) -> bool:
    """`1.9` is as likely a distance, except under the first of September."""
    parts = sorted(part.lstrip("0") for part in text.rstrip(".").split("."))
    return day is not None and parts == sorted((str(day.day), str(day.month)))
