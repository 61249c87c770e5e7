"""An import from start to end. Whatever stops it, running it again finishes it and counts nothing twice."""

from contextlib import closing
from typing import TextIO

from bson import ObjectId

from app.actions.members.changes import upsert_members
from app.actions.scores.events import MOST_SUBMISSIONS, record
from app.actions.scores.submissions import Submission
from app.boards.catalog import catalog
from app.importing.checking import Check
from app.importing.matching import Match, match_with_ledger
from app.importing.report import Progress, Report
from app.importing.rows import Options, open_sheet
from app.importing.spool import Spool
from app.journal.audit import Actor, audit
from app.rules.measures import Action
from app.rules.metrics import WALLET
from app.standings.routing import Router
from app.storage.batches import batches
from app.storage.clock import clock


def import_events(
    actor: Actor, name: str, file: TextIO, options: Options, is_dry_run: bool, progress: Progress
) -> Report:
    """Writes nothing unless every row passes. `name` is what the audit log calls the file."""
    sheet = open_sheet(file, options)
    report = Report(ignored_columns=sheet.ignored)
    with closing(Spool()) as spool:
        check = Check(actor.community, spool, report, progress)
        check.read(sheet, options)
        check.compare_ids()
        if report.rejected:
            return report
        if is_dry_run:
            report.new_members = spool.count_newcomers()
        else:
            _create_members(actor, spool, report, progress)
        stage, take = ("Comparing rows", _foresee) if is_dry_run else ("Writing rows", _write)
        for batch in match_with_ledger(actor.community, spool.rows()):
            for each in batch:
                if each.earlier:
                    report.accept(each.line, True, each.earlier.late)
            take(actor.community, [each for each in batch if not each.earlier], report)
            progress(stage, report.recorded + report.duplicates + report.rejected, report.rows)
    if report.recorded and not is_dry_run:
        audit(actor, "events.import", name, recorded=report.recorded, duplicates=report.duplicates)
    return report


def _create_members(actor: Actor, spool: Spool, report: Report, progress: Progress) -> None:
    """Before their events, whose ids derive from theirs."""
    total = spool.count_newcomers()
    for profiles in batches(spool.newcomers(), MOST_SUBMISSIONS):
        report.new_members += upsert_members(actor, profiles).created
        progress("Creating members", report.new_members, total)


def _write(community: ObjectId, fresh: list[Match], report: Report) -> None:
    for each, outcome in zip(fresh, record(community, [each.submission for each in fresh]), strict=True):
        if outcome.error:
            report.reject(each.line, outcome.error)
        else:
            report.accept(each.line, outcome.is_duplicate, outcome.accepted().late)


def _foresee(community: ObjectId, fresh: list[Match], report: Report) -> None:
    now = clock.now()
    router = Router(catalog(community), now)
    for line, submission, _, _ in fresh:
        late = router.lateness(submission.metric, submission.occurred_at or now, now)
        report.accept(line, False, () if _is_spending(submission) else late)


def _is_spending(submission: Submission) -> bool:
    return submission.metric in WALLET and submission.action is Action.SUBTRACT
