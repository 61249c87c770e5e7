"""What an import did or, in a dry run, would do."""

from collections.abc import Callable, Iterable
from enum import StrEnum

from bson import ObjectId
from msgspec import Struct, field

from app.importing.values.numbers import DecimalMark
from app.importing.values.times import DateOrder
from app.ledger.events import Late

Progress = Callable[[str, int, int | None], None]
"""Is told the stage, how many of its rows are done, and how many it has if that is known."""


class Omission(StrEnum):
    """Why something in a file gave no event, and was no error either."""

    FILTERED = "filtered"
    EMPTY = "empty"
    TOTAL = "total"
    ERASED = "erased"
    BLANK = "blank"
    VOIDED = "voided"


class RowCount(Struct):
    first_line: int
    count: int = 0

    def add(self, line: int) -> None:
        """Rows are not written in the order of their lines."""
        self.first_line, self.count = min(self.first_line, line), self.count + 1


class LateRows(RowCount, kw_only=True):
    board: ObjectId
    period: ObjectId


class Change(Struct, frozen=True):
    """One thing that a file of members or entries changes about one member. "" is nothing."""

    line: int
    member: int | None
    """Their number; None for one who has yet to be made."""
    name: str
    what: str
    before: str
    after: str


class Settled(Struct, omit_defaults=True):
    """How a file was read where it might have been read otherwise. A saved mapping learns these."""

    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    replace: bool = False
    add: bool = False


class Report(Struct):
    rows: int = 0
    recorded: int = 0
    duplicates: int = 0
    replaced: int = 0
    rejected: int = 0
    new_members: int = 0
    updated_members: int = 0
    changed_members: int = 0
    """Of those who exist: how many get another profile, field, team or division."""
    metrics: list[str] = []
    campaigns: dict[str, str] = {}
    """By id, the name and period of each whose scores a preview gives."""
    new_fields: list[str] = []
    new_roles: list[str] = []
    new_tags: list[str] = []
    new_teams: list[str] = []
    left_out: dict[Omission, RowCount] = {}
    late: dict[str, LateRows] = {}
    ignored_columns: list[str] = []
    notes: list[str] = []
    settled: Settled = field(default_factory=Settled)

    def leave_out(self, line: int, reason: Omission) -> None:
        self.left_out.setdefault(reason, RowCount(line)).add(line)

    def note_late(self, line: int, marks: Iterable[Late]) -> None:
        for mark in marks:
            rows = self.late.setdefault(
                str(mark.period), LateRows(line, board=mark.board, period=mark.period)
            )
            rows.add(line)
