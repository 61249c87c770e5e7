"""An import from start to end. Whatever stops it, running it again finishes it and counts nothing twice."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from app.errors import (
    ConflictError,
    ForbiddenError,
    InvalidError,
    LaurelError,
    NotFoundError,
    UnavailableError,
)
from app.importing.importer import Importer
from app.importing.mapping import FileMapping, Kind
from app.importing.problems import Problem
from app.importing.report import Progress
from app.importing.rosters.entries import EntryImporter
from app.importing.rosters.members import MemberImporter
from app.importing.scores.events import EventImporter
from app.importing.scores.outlook import foreseen_totals
from app.importing.spool import Spool
from app.importing.stored.attachments import Attachment, discard, store_list, stored_file
from app.importing.stored.lists import store_totals
from app.importing.stored.records import Import, Stage, State
from app.importing.stored.saved import teach_mapping, with_lessons
from app.importing.tables.isolation import Limits, Output, parsed
from app.importing.tables.layout import Wanted, read_table
from app.journal.audit import Actor, audit
from app.rules.metrics import WALLET
from app.storage.clock import clock
from app.storage.outages import is_disk_full, is_outage

IMPORTERS: dict[Kind, type[Importer]] = {
    Kind.EVENTS: EventImporter,
    Kind.MEMBERS: MemberImporter,
    Kind.ENTRIES: EntryImporter,
}
SILENCE_OF_A_DEAD_COMMAND = timedelta(minutes=5)
LONGEST_NAME = 200
UPLOAD_LIMITS = Limits(seconds=600, size=2**30)
MOST_FAILURES = 2


class _StoppedError(Exception):
    """The process is stopping, or the import is no longer this one's to go on with."""


def new_import(
    actor: Actor, name: str, mapping: FileMapping, state: State, saved: str | None = None
) -> Import:
    """Not yet stored."""
    name, now = "".join(filter(str.isprintable, name))[-LONGEST_NAME:] or "-", clock.now()
    who = {"community": actor.community, "actor_name": actor.name, "role": actor.role}
    return Import(name=name, mapping=mapping, saved=saved, state=state, created_at=now, updated_at=now, **who)


@contextmanager
def checked(
    actor: Actor,
    path: Path,
    mapping: FileMapping,
    progress: Progress,
    limits: Limits | None = None,
) -> Iterator[Importer]:
    """Every row has been checked, and nothing written."""
    with ExitStack() as stack:

        def read(wanted: Wanted) -> Output:
            return stack.enter_context(parsed(read_table, path, mapping, wanted, limits=limits))

        importer = IMPORTERS[mapping.kind](
            actor, read, mapping, stack.enter_context(closing(Spool())), progress
        )
        importer.check()
        yield importer


def foresee(importer: Importer, saved: str | None) -> None:
    """Complete the report of a dry run."""
    importer.finish(None)
    importer.report.notes += teach_mapping(importer.actor, saved, importer.report.settled, is_dry_run=True)


def write_now(importer: Importer, name: str, saved: str | None = None) -> Import:
    """For a caller who has the file, and waits."""
    record = new_import(importer.actor, name, importer.mapping, State.IMPORTING, saved).insert()
    importer.progress = _storing(record, importer.progress)
    try:
        _write(record, importer)
    except _StoppedError:
        raise ConflictError("This import was taken to be cut off, and has stopped. Run it again.") from None
    except BaseException:
        with suppress(Exception):
            record.advance(state=State.INTERRUPTED, report=importer.report)
        raise
    record.advance(state=State.IMPORTED, report=importer.report, stage=None)
    return record


def run_upload(record: Import, is_stopping: Callable[[], bool]) -> None:
    """Check it and, if it is to be imported, write it. A file that has failed twice is given up."""
    failures = record.failures
    if failures >= MOST_FAILURES:
        detail = "Reading this file has failed twice. Save it again as CSV, or split it, and send that."
        _refuse(record, InvalidError(detail, "FILE_FAILED"))
        return
    # Counted beforehand, in case the process dies. One that has begun to be written has been read whole.
    if not record.advance(failures=failures + (not record.has_written)):
        return
    try:
        _attempt(record, is_stopping, failures)
    except _StoppedError:
        record.advance(failures=failures)
    except (InvalidError, NotFoundError, ConflictError, ForbiddenError) as error:
        _refuse(record, error)
    except Exception as error:
        is_blameless = isinstance(error, UnavailableError) or is_outage(error) or is_disk_full(error)
        record.advance(failures=failures + (not is_blameless))
        raise


def _attempt(record: Import, is_stopping: Callable[[], bool], failures: int) -> None:
    def give_way(*_: object) -> None:
        if is_stopping():
            raise _StoppedError

    if record.saved and record.revision == 1 and not record.report:
        # The file before it may have taught their mapping something while this one waited.
        record.advance(mapping=with_lessons(record.community, record.saved, record.mapping))
    limits = UPLOAD_LIMITS._replace(on_wait=give_way)
    refused = State.INTERRUPTED if record.has_written else State.REFUSED
    with (
        stored_file(record) as path,
        checked(record.actor, path, record.mapping, _storing(record, give_way), limits) as importer,
    ):
        record.advance(failures=failures)
        state = refused if importer.report.rejected else _finish(record, importer)
        store_list(record, Attachment.PROBLEMS, importer.problems())
        store_list(record, Attachment.CHANGES, importer.spool.changes() if state is State.CHECKED else ())
        store_totals(record, foreseen_totals(importer) if state is State.CHECKED else importer.spool.totals())
    if record.advance(state=state, report=importer.report, stage=None) and record.has_written:
        discard(record, Attachment.FILE)


def _refuse(record: Import, error: LaurelError) -> None:
    state = State.INTERRUPTED if record.has_written else State.REFUSED
    record.advance(state=state, error=Problem.of(None, error), stage=None)


def _finish(record: Import, importer: Importer) -> State:
    if not record.may_move_wallets and set(importer.report.metrics).intersection(WALLET):
        raise ForbiddenError("A file with XP or Coins needs an API key with the permission wallet.")
    if record.state is State.CHECKING:
        foresee(importer, record.saved)
        return State.REFUSED if importer.report.rejected else State.CHECKED
    _write(record, importer)
    return State.IMPORTED


def _write(record: Import, importer: Importer) -> None:
    report = importer.report
    if record.has_written and record.report:
        # Members whom an earlier attempt made now look as if they had always been there.
        report.new_members = record.report.new_members
    if not record.advance(has_written=True, report=report):
        raise _StoppedError
    importer.finish(record.id)
    report.notes += teach_mapping(record.actor, record.saved, report.settled, is_dry_run=False)
    if record.mapping.kind is Kind.EVENTS and (report.recorded or report.replaced):
        counts = {"recorded": report.recorded, "duplicates": report.duplicates, "replaced": report.replaced}
        audit(record.actor, "events.import", record.name, **counts, importId=record.id)


def _storing(record: Import, then: Progress) -> Progress:
    def progress(stage: str, done: int, total: int | None) -> None:
        if not record.advance(stage=Stage(stage, done, total), report=record.report):
            raise _StoppedError
        then(stage, done, total)

    return progress
