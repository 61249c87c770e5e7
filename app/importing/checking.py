"""Checking every row of a file against the community, while nothing is written."""

from collections.abc import Iterator

from bson import ObjectId

from app.actions.members.newcomers import Newcomers
from app.actions.scores.events import MOST_SUBMISSIONS
from app.actions.scores.submissions import (
    Naming,
    Submission,
    check_metric,
    check_repeat,
    check_time,
)
from app.boards.catalog import catalog
from app.communities.directory import unknown_member
from app.communities.fields import user_fields
from app.communities.members import handle
from app.errors import ConflictError, InvalidError, LaurelError, NotFoundError
from app.importing.matching import match_with_ledger
from app.importing.report import Progress, Report
from app.importing.rows import Options, RowReader
from app.importing.sheet import Cells, Sheet
from app.importing.spool import Spool
from app.storage.batches import batches
from app.storage.clock import clock


class Check:
    """Fills the spool with the rows that pass, and the report with those that do not."""

    def __init__(self, community: ObjectId, spool: Spool, report: Report, progress: Progress) -> None:
        self._community, self._spool, self._report, self._progress = community, spool, report, progress
        self._fields = user_fields(community, catalog(community).version)

    def read(self, sheet: Sheet, options: Options) -> None:
        reader = RowReader(sheet, options, self._fields)
        for batch in batches(self._submissions(sheet, reader), MOST_SUBMISSIONS):
            named = {each.entrant for _, each in batch}
            directory = Newcomers(self._community, named, named)
            for line, submission in batch:
                try:
                    self._spool.add(line, self._handle(directory, submission), submission)
                except LaurelError as error:
                    self._report.reject(line, error)
            self._progress("Checking rows", self._report.rows, None)

    def compare_ids(self) -> None:
        """An id may come again, in the file or in the ledger, only with the same content."""
        self._report.duplicates += self._spool.drop_repeats()
        for line, key, first in self._spool.drop_reused_keys():
            detail = f"The id {key} is used for another event on line {first}."
            self._report.reject(line, ConflictError(detail, "EVENT_ID_CONFLICT"))
        done = 0
        for batch in match_with_ledger(self._community, self._spool.rows(with_keys_only=True)):
            for each in batch:
                try:
                    if each.earlier:
                        check_repeat(each.submission, each.entrant, each.earlier)
                except ConflictError as error:
                    self._report.reject(each.line, error)
            self._progress("Checking ids", done := done + len(batch), None)

    def _submissions(self, sheet: Sheet, reader: RowReader) -> Iterator[tuple[int, Submission]]:
        now = clock.now()
        for line, cells in sheet:
            self._report.rows += 1
            try:
                if not isinstance(cells, Cells):
                    raise cells
                submission = reader.submission(cells)
                check_metric(submission, self._fields)
                check_time(submission.occurred_at, now)
            except InvalidError as error:
                self._report.reject(line, error)
            else:
                yield line, submission

    def _handle(self, directory: Newcomers, submission: Submission) -> str:
        if member := directory.get(submission.entrant):
            return f"id:{member.number}"
        if submission.naming is Naming.MEMBER:
            unknown = unknown_member(submission.entrant)
            raise NotFoundError(f"{unknown.detail} --create-users would make one.", unknown.code)
        username, external_id = directory.names_for(submission.entrant)
        newcomer = handle("username", username)
        self._spool.add_newcomer(newcomer, username, external_id)
        return newcomer
