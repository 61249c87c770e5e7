"""Rows that sum up the others, which would otherwise be the top-scoring member."""

import re
from collections import Counter
from collections.abc import Iterable

from app.rules.numbers import Amount

_WORDS = (
    r"totals?|sub[- ]?totals?|sum|summary|average|.+ totals?|totals? (?:for|of) .+",
    r"gesamt(?:ergebnis|summe)?|summe|totaal|totale|totalt|total g[eé]n[eé]ral|total geral|razem|toplam",
    "\u0438\u0442\u043e\u0433\u043e|\u0432\u0441\u0435\u0433\u043e|合計|合计|总计|합계",  # Russian first.
)
_LABEL = re.compile(rf"[*= ]*(?:{'|'.join(_WORDS)})[*=:. ]*(?:\(.*\))?", re.IGNORECASE)


def is_label(text: str) -> bool:
    """`Total`, `Grand total:`, or a pivot table's `Reds Total`."""
    return bool(_LABEL.fullmatch(text[:200]))


class RunningSums:
    """Tells a total by its figures, whatever it is called."""

    def __init__(self) -> None:
        self._sums, self._counts = Counter[str](), Counter[str]()

    def rows_summed_by(self, values: Iterable[tuple[str, Amount]]) -> int:
        """How many earlier rows these are the sums of, if they all are."""
        most = 0
        for metric, value in values:
            if value != self._sums[metric]:
                return 0
            most = max(most, self._counts[metric])
        return most

    def add(self, values: Iterable[tuple[str, Amount]]) -> None:
        for metric, value in values:
            self._sums[metric] += int(value)
            self._counts[metric] += bool(value)
