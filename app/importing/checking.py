"""Checking every row of a file against the community, while nothing is written."""

from collections.abc import Iterable, Iterator

from bson import ObjectId

from app.actions.scores.group_commit import MOST_SUBMISSIONS
from app.actions.scores.submissions import (
    Naming,
    Submission,
    check_metric,
    check_repeat,
    check_time,
    username_for,
)
from app.boards.catalog import catalog
from app.communities.directory import Directory, split_reference, unknown_member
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
            directory = Directory(self._community, _references(each for _, each in batch))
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

    def _handle(self, directory: Directory, submission: Submission) -> str:
        if member := directory.get(submission.entrant):
            return f"id:{member.number}"
        if submission.naming is Naming.MEMBER:
            unknown = unknown_member(submission.entrant)
            raise NotFoundError(f"{unknown.detail} --create-users would make one.", unknown.code)
        username, external_id = username_for(submission.entrant)
        if directory.get(f"username:{username}"):
            raise ConflictError(f"Another member has the username {username}.", "USER_EXISTS")
        newcomer = handle("username", username)
        self._spool.add_newcomer(newcomer, username, external_id)
        return newcomer


def _references(submissions: Iterable[Submission]) -> set[str]:
    """What the rows call their members, and the usernames that new external ids would take."""
    named = {each.entrant for each in submissions}
    return named | {f"username:{text}" for kind, text in map(split_reference, named) if kind == "externalId"}
