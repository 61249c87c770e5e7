"""A further row of titles whose dates read as numbers, which would otherwise be a member with high scores."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise

from app.rules.names import search_key

_SPREADSHEET_ZERO = date(1899, 12, 30)
_DAYS_AROUND = range(-5 * 365, 365)


class SecondHeader:
    def __init__(self, title: str, today: date) -> None:
        """`title` is that of the column of members."""
        self._labels = {search_key(title), "date", "day"}
        days = [today + timedelta(each) for each in _DAYS_AROUND]
        self._forms = [{f"{day:{form}}": day for day in days} for form in ("%Y%m%d", "%d%m%Y", "%m%d%Y")]
        self._forms.append({str((day - _SPREADSHEET_ZERO).days): day for day in days})

    def could_be(self, name: str, texts: Sequence[str], days: Sequence[date | None]) -> bool:
        """Takes the cells of a row's values, and the days of their columns."""
        if search_key(name) in self._labels:
            return True
        return len(texts) > 1 and (self._are_successive_days(texts) or all(map(_is_short_for, texts, days)))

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
