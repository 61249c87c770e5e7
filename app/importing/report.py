"""What an import did or, in a dry run, would do."""

from bisect import insort
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from app.errors import LaurelError
from app.ledger.events import Late

REJECTIONS_KEPT = 100

Progress = Callable[[str, int, int | None], None]
"""Is told the stage, how many of its rows are done, and how many it has if that is known."""


class Rejection(NamedTuple):
    line: int
    code: str
    detail: str


@dataclass
class LateRows:
    first_line: int
    count: int = 0


@dataclass
class Report:
    rows: int = 0
    recorded: int = 0
    duplicates: int = 0
    new_members: int = 0
    rejected: int = 0
    first_rejections: list[Rejection] = field(default_factory=list)
    late: dict[Late, LateRows] = field(default_factory=dict)
    ignored_columns: list[str] = field(default_factory=list)

    def reject(self, line: int, error: LaurelError) -> None:
        self.rejected += 1
        insort(self.first_rejections, Rejection(line, error.code, error.detail))
        del self.first_rejections[REJECTIONS_KEPT:]

    def accept(self, line: int, is_duplicate: bool, late: Iterable[Late]) -> None:
        self.duplicates += is_duplicate
        self.recorded += not is_duplicate
        for period in late:
            self.late.setdefault(period, LateRows(line)).count += 1
