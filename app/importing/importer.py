"""What the import of every kind of file shares: all rows are checked before any is written."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TypeVar

from bson import ObjectId
from msgspec import structs

from app.actions.scores.events import MOST_SUBMISSIONS
from app.errors import InvalidError
from app.importing.mapping import FileMapping, Kind
from app.importing.problems import Problem
from app.importing.report import Omission, Progress, Report
from app.importing.spool import Spool
from app.importing.tables.cells import LONGEST_TEXT
from app.importing.tables.isolation import Output
from app.importing.tables.layout import Wanted
from app.importing.tables.row_filter import RowFilter
from app.importing.tables.sheet import Sheet
from app.importing.values.conventions import Conventions
from app.journal.audit import Actor
from app.storage.batches import batches

T = TypeVar("T")

MOST_PROBLEMS = 100_000


class LeftOutError(Exception):
    def __init__(self, reason: Omission) -> None:
        self.reason = reason


class Importer(ABC):
    def __init__(
        self,
        actor: Actor,
        read: Callable[[Wanted], Output],
        mapping: FileMapping,
        spool: Spool,
        progress: Progress,
    ) -> None:
        self.actor, self.mapping, self.spool, self.progress = actor, mapping, spool, progress
        self.sheet = Sheet(read, mapping, self._required())
        self.conventions = Conventions(self.sheet, mapping)
        self._filter = RowFilter(self.sheet, mapping, self.conventions)
        self.report = Report()

    def check(self) -> None:
        """Fills the spool with the rows that pass and the problems of those that do not. Writes nothing."""
        self._check()
        report = self.report
        report.ignored_columns, report.notes = self.sheet.ignored, self.sheet.notes + report.notes
        report.settled.decimal, report.settled.date_order = (
            self.conventions.decimal,
            self.conventions.date_order,
        )
        self.report.rejected = self.spool.count_problems()

    def finish(self, identifier: ObjectId | None) -> None:
        """Write what has been checked as this import or, without one, only report what that would do."""
        if identifier:
            self._write(identifier)
        else:
            self._foresee()
        self.report.rejected = self.spool.count_problems()

    def problems(self) -> Iterator[Problem]:
        """Each with what its row calls its member."""
        sheet, rows = self.sheet, iter(self.sheet)
        columns = ("username", "externalId", "email") if self.mapping.kind is Kind.MEMBERS else ("user",)
        places = [] if self.mapping.user else [at for each in columns for at in sheet.places(each)]
        for problem in self.spool.problems():
            cells = next(cells for line, cells in rows if line == problem.line)
            names = (self.mapping.user, *(cells[at][:LONGEST_TEXT] for at in places))
            yield structs.replace(problem, about=tuple(filter(None, names)))

    @abstractmethod
    def _required(self) -> Wanted: ...

    @abstractmethod
    def _check(self) -> None: ...

    @abstractmethod
    def _foresee(self) -> None: ...

    @abstractmethod
    def _write(self, identifier: ObjectId) -> None: ...

    def _read(self, read: Callable[[int, list[str]], T]) -> Iterator[list[tuple[int, T]]]:
        """The rows that count and can be read, in batches, each with its line."""

        def rows() -> Iterator[tuple[int, T]]:
            for line, cells in self.sheet:
                self.report.rows += 1
                if not self.report.rows % MOST_SUBMISSIONS:
                    self.progress("Checking rows", self.report.rows, None)
                    if self.spool.count_problems() >= MOST_PROBLEMS:
                        self.spool.reject(line, InvalidError("From here on, no row has been checked."))
                        return
                try:
                    if self.sheet.is_too_wide(cells):  # It has slipped, so its conditions cannot be trusted.
                        raise self.sheet.too_wide()
                    if not self._filter.passes(cells):
                        raise LeftOutError(Omission.FILTERED)
                    yield line, read(line, cells)
                except LeftOutError as left_out:
                    self.report.leave_out(line, left_out.reason)
                except InvalidError as error:
                    self.spool.reject(line, error)
            self.progress("Checking rows", self.report.rows, None)

        return batches(rows(), MOST_SUBMISSIONS)
