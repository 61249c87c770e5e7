"""Rows that sum up the others, which would otherwise be the top-scoring member."""

import re
from collections import Counter
from collections.abc import Hashable

from app.errors import InvalidError
from app.importing.problems import Option
from app.rules.numbers import SCALE, Amount

Values = list[tuple[Hashable, Amount]]
"""A row's, each with what it is a value of."""

_WORDS = (
    r"totals?|sub[- ]?totals?|sum|summary|average|.+ totals?|totals? (?:for|of) .+",
    r"gesamt(?:ergebnis|summe)?|summe|totaal|totale|totalt|total g[eé]n[eé]ral|total geral|razem|toplam",
    "\u0438\u0442\u043e\u0433\u043e|\u0432\u0441\u0435\u0433\u043e|合計|合计|总计|합계",  # Russian first.
)
_LABEL = re.compile(rf"[*= ]*(?:{'|'.join(_WORDS)})[*=:. ]*(?:\(.*\))?", re.IGNORECASE)
_PLAIN = re.compile(r"[*= ]*(?:grand |sub[- ]?)?totals?[*=:. ]*(?:\(.*\))?", re.IGNORECASE)


def is_plain_total(text: str) -> bool:
    """Unlike Sum, Razem or Team Total, this is taken to be no new member's name."""
    return bool(_PLAIN.fullmatch(text[:200]))


def is_label(text: str) -> bool:
    """`Total`, `Grand total:`, or a pivot table's `Reds Total`."""
    return bool(_LABEL.fullmatch(text[:200]))


class RunningSums:
    """Tells a total by its figures, whatever it is called."""

    def __init__(self) -> None:
        self._sums, self._counts = Counter[Hashable](), Counter[Hashable]()
        self._zeros = Counter[Hashable]()

    def rows_summed_by(self, values: Values) -> int:
        """How many earlier rows these are the sums of, if they all are."""
        most = 0
        for column, value in values:
            if value != self._sums[column]:
                return 0
            most = max(most, self._counts[column])
        return most

    def are_averaged_by(self, values: Values) -> bool:
        """As far as they are written: a spreadsheet shows 10.67 as 11."""
        for column, value in values:
            count = self._counts[column] + self._zeros[column]
            last_digit = SCALE // 10 ** len(str(value).partition(".")[2])
            if not count or 2 * abs(int(value) * count - self._sums[column]) > last_digit * count:
                return False
        return True

    def add(self, values: Values) -> None:
        for column, value in values:
            self._sums[column] += int(value)
            self._counts[column] += bool(value)
            self._zeros[column] += not value


class TotalRows:
    """Judges a file's rows in turn."""

    def __init__(self) -> None:
        self._all, self._since_last_total = RunningSums(), RunningSums()

    def judge(self, name: str, values: Values, is_new: bool, is_bare: bool) -> bool:
        """Whether the row is a total, even if an earlier import has made a member of its label."""
        if not is_label(name):
            return False
        summed = max(each.rows_summed_by(values) for each in (self._all, self._since_last_total))
        # Any two rows may be equal, and a member's dated row may be a sum, by chance.
        is_sum = summed > 0 if "total" in name.lower() else summed > 1 and (is_new or is_bare)
        is_average = is_new and "average" in name.lower() and self._all.are_averaged_by(values)
        if is_sum or is_average or (is_new and is_plain_total(name)):
            self._since_last_total = RunningSums()
            return True
        if is_new:
            raise InvalidError(
                "{name} could be a total or a new member. Leave the row out with {option} or, "
                "if it is someone's name, make them a member first.",
                "TOTAL_ROW",
                name=name,
                option=Option("where"),
            )
        return False

    def add(self, values: Values) -> int:
        """Take a row that is no labelled total. Returns how many rows above it is the sum of."""
        summed = self._all.rows_summed_by(values)
        self._all.add(values)
        self._since_last_total.add(values)
        return summed
