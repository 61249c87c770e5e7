"""A member sends a report."""

from datetime import datetime
from typing import NamedTuple

from bson import ObjectId

from app.actions.scores.submissions import check_time
from app.actions.self_reports.photos import reencoded
from app.actions.self_reports.review import REPORT_LANE, count_reports
from app.communities.directory import find_member
from app.communities.fields import UserField
from app.communities.members import Member
from app.errors import ConflictError, Field, InvalidError
from app.ledger.self_reports import ReportPhoto, SelfReport, count_waiting
from app.rules.event_fields import Fields
from app.rules.numbers import Amount
from app.rules.self_reports import ReportRules, Review
from app.standings.places import place_small_tables
from app.storage.documents import derived_id
from app.storage.lanes import Transaction, in_lane

MOST_WAITING = 200
"""Of one member's, so that nobody can bury the queue or fill the disk."""
LONGEST_NOTE = 1_000


class Report(NamedTuple):
    metric: str
    value: Amount
    key: str | None = None
    occurred_at: datetime | None = None
    note: str | None = None
    link: str | None = None
    photo: bytes | None = None
    fields: Fields | None = None


class Sent(NamedTuple):
    report: SelfReport
    is_duplicate: bool = False


def send_report(member: Member, sent: Report, default_time: datetime | None = None) -> Sent:
    """Sending it again under its key changes nothing, whatever has become of it."""
    community, entrant = member.community, member.entrant
    identifier = derived_id("self-report", entrant, sent.key) if sent.key else ObjectId()
    jpeg = reencoded(sent.photo) if sent.photo is not None else None

    def work(txn: Transaction) -> Sent:
        find_member(community, f"_id:{entrant}")  # They may have been erased since the request began.
        if first := SelfReport.first(community=community, id=identifier):
            _check_repeat(sent, first)
            return Sent(first, is_duplicate=True)
        rules, occurred_at = _rules_of(community, sent.metric), sent.occurred_at or default_time or txn.now
        check_time(occurred_at, txn.now)
        rules.check(sent.value, txn.now - occurred_at, has_evidence=bool(jpeg or sent.link))
        if count_waiting(community, entrant) >= MOST_WAITING:
            detail = f"{MOST_WAITING} of your reports await review. Send more once staff have seen them."
            raise ConflictError(detail, "TOO_MANY_REPORTS")
        report = SelfReport(
            id=identifier,
            community=community,
            entrant=entrant,
            key=sent.key,
            metric=sent.metric,
            value=sent.value,
            occurred_at=occurred_at,
            sent_at=txn.now,
            fields=sent.fields,
            note=sent.note or None,
            link=sent.link,
            has_photo=jpeg is not None,
        )
        if rules.review is Review.AFTER:
            count_reports(txn, [report])
        if jpeg:
            ReportPhoto(id=identifier, community=community, entrant=entrant, jpeg=jpeg).insert()
        return Sent(report.insert())

    stored = in_lane(community, work, REPORT_LANE)
    if stored.report.is_counted:
        place_small_tables(community)
    return stored


def _rules_of(community: ObjectId, metric: str) -> ReportRules:
    field = UserField.first(community=community, key=metric)
    if field is None or field.self_report is None:
        sentence = "{field} {metric} is not a user field with selfReport, so members cannot report it."
        raise InvalidError(sentence, "NOT_SELF_REPORTED", field=Field("metric"), metric=metric)
    return field.self_report


def _check_repeat(sent: Report, first: SelfReport) -> None:
    content = sent.metric, sent.value, sent.occurred_at or first.occurred_at, sent.note or None, sent.link
    held = first.metric, first.value, first.occurred_at, first.note, first.link
    if content != held or sent.fields != first.fields:
        detail = f"The id {sent.key} was used for another report; use a new one."
        raise ConflictError(detail, "SELF_REPORT_ID_CONFLICT")
