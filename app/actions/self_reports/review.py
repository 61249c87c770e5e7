"""Accepting and rejecting reports. The verdict and its event are one transaction, so a report counts once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from bson import ObjectId

from app.actions.payouts.payment import PAYOUT_LANE, sync_payouts
from app.actions.scores.group_commit import how_many_fit, row_counts
from app.actions.scores.ingest import ingest
from app.actions.scores.submissions import Submission
from app.actions.scores.voids import void_events
from app.boards.catalog import catalog
from app.communities.mailing import mail_members
from app.errors import ConflictError
from app.journal.audit import Actor, audit
from app.journal.mail import Mail, MailKind
from app.ledger.reading import events_with_keys
from app.ledger.self_reports import ReportState, SelfReport
from app.results.periods import Period
from app.standings.places import place_small_tables
from app.standings.refresh import PendingRefresh, refresh, request_refresh
from app.storage.lanes import Transaction, in_lane

REPORT_LANE = PAYOUT_LANE
"""Erasing a member holds it too, and so leaves no report or photo behind."""
MOST_AT_ONCE = 100


@dataclass
class Reviewed:
    changed: int = 0
    outdated: list[Period] = field(default_factory=list)


def accept_reports(actor: Actor, ids: Sequence[ObjectId]) -> Reviewed:
    """Those that still wait. The others stay as they are."""

    def work(txn: Transaction, ids: Sequence[ObjectId]) -> tuple[int, list[ObjectId]]:
        waiting = _among(txn, ids, ReportState.PENDING)
        fit = how_many_fit(row_counts(catalog(txn.community), map(_submission, waiting), txn.now)) or 1
        reports = waiting[:fit]
        count_reports(txn, [each for each in reports if each.event is None])
        for report in reports:
            _note_verdict(txn, actor, report, ReportState.ACCEPTED)
        return len(reports), [each.id for each in waiting[fit:]]

    reviewed = Reviewed()
    while ids:
        changed, ids = in_lane(actor.community, partial(work, ids=ids), REPORT_LANE)
        reviewed.changed += changed
    place_small_tables(actor.community)
    return reviewed


def accept_report(actor: Actor, report: SelfReport) -> SelfReport:
    accept_reports(actor, [report.id])
    report = SelfReport.first(community=actor.community, id=report.id) or report
    if report.state is ReportState.REJECTED:
        detail = "This report has been rejected, which is final. The member can send it again."
        raise ConflictError(detail, "SELF_REPORT_REJECTED")
    return report


def reject_reports(actor: Actor, ids: Sequence[ObjectId], reason: str) -> Reviewed:
    """Accepted ones too. What has counted is voided."""

    def work(txn: Transaction) -> tuple[Reviewed, PendingRefresh | None]:
        reports = _among(txn, ids, ReportState.PENDING, ReportState.ACCEPTED)
        # By key, since a program may have replaced the first event.
        events = events_with_keys(txn.community, [(each.metric, each.event_key) for each in reports])
        counted = [each for each in events.values() if not each.void]
        # The reason is erased with the member, so the ledger does not repeat it.
        outdated = void_events(txn, counted, actor.name, "Its self-report was rejected.")
        for report in reports:
            report.reason = reason
            _note_verdict(txn, actor, report, ReportState.REJECTED)
        kind = MailKind.REPORT_REJECTED
        mail_members(txn.community, (Mail(kind=kind, member=each.entrant, about=each.id) for each in reports))
        note = request_refresh(txn, {each.entrant for each in counted}) if counted else None
        return Reviewed(len(reports), outdated), note

    reviewed, note = in_lane(actor.community, work, REPORT_LANE)
    refresh(note)
    for period in reviewed.outdated:
        sync_payouts(period.id)
    return reviewed


def count_reports(txn: Transaction, reports: Sequence[SelfReport]) -> None:
    """Make their events. The caller saves the reports."""
    outcomes = ingest(txn, list(map(_submission, reports))) if reports else []
    for report, outcome in zip(reports, outcomes, strict=True):
        report.event = outcome.accepted().id


def _submission(report: SelfReport) -> Submission:
    return Submission(
        f"_id:{report.entrant}",
        report.metric,
        report.value,
        occurred_at=report.occurred_at,
        key=report.event_key,
        arrived_at=report.sent_at,
        fields=report.fields,
    )


def _among(txn: Transaction, ids: Sequence[ObjectId], *states: ReportState) -> list[SelfReport]:
    """In the order in which they were sent. The query names no state, or MongoDB may scan the queue."""
    found = SelfReport.each(id__in=list(ids), community=txn.community)
    return sorted((each for each in found if each.state in states), key=lambda each: each.sent_at)


def _note_verdict(txn: Transaction, actor: Actor, report: SelfReport, state: ReportState) -> None:
    report.state, report.reviewed_at, report.reviewed_by = state, txn.now, actor.name
    report.save()
    action = "self_reports.accept" if state is ReportState.ACCEPTED else "self_reports.reject"
    audit(actor, action, report.id, user=report.entrant, metric=report.metric, value=report.value)
