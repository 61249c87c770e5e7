"""Scores that members report for themselves, and their review."""

from collections.abc import Sequence
from typing import Any

from flask import Response
from marshmallow import fields

from app.actions.self_reports.review import accept_report, reject_reports
from app.actions.self_reports.sending import LONGEST_NOTE, Report, send_report
from app.api.campaigns.access import actor, for_members, requires, viewer
from app.api.campaigns.envelope import BINARY, PageQuery, Paging, Reply, Routes, warn
from app.api.campaigns.schemas.members import PersonSchema
from app.communities.credentials import Permission
from app.communities.directory import find_member
from app.communities.members import load_members
from app.errors import ForbiddenError
from app.http.downloads import photo
from app.http.event_fields import EventFields
from app.http.fields import Choice, Identifier, Instant, Number, Schema, Text, WebAddress
from app.ledger.self_reports import ReportState, SelfReport, find_report, list_reports, photo_of
from app.queries.oversight.outdated import outdated_warnings
from app.queries.viewers.masking import Person
from app.queries.viewers.permissions import ME

routes = Routes("Self-reports", __name__, url_prefix="/v1/self-reports")


class NewSelfReportSchema(Schema):
    key = Identifier(200, data_key="id", doc="The member's own. Sending it again stores nothing more.")
    metric = Text(1, 100, required=True, doc="The key of a user field with `selfReport`.")
    value = Number(required=True)
    occurred_at = Instant(data_key="occurredAt", doc="Now, if left out.")
    note = Text(0, LONGEST_NOTE, multiline=True)
    link = WebAddress(doc="To evidence. Laurel never fetches it.")
    event_fields = EventFields("Those of its event.", attribute="fields", data_key="fields", allow_none=True)


class SelfReportSchema(Schema):
    id = fields.String(data_key="_id", required=True)
    key = fields.String(data_key="id", allow_none=True)
    user = fields.Nested(PersonSchema, required=True)
    metric = fields.String(required=True)
    value = Number(required=True)
    occurred_at = Instant(data_key="occurredAt", required=True)
    sent_at = Instant(data_key="sentAt", required=True)
    event_fields = EventFields("Absent if it has none.", attribute="fields", data_key="fields")
    note = fields.String(allow_none=True)
    link = fields.String(allow_none=True)
    has_photo = fields.Boolean(data_key="hasPhoto", required=True)
    state = Choice(ReportState, required=True)
    is_counted = fields.Boolean(data_key="counted", required=True)
    event = fields.String(data_key="eventId", allow_none=True)
    reason = fields.String(allow_none=True)
    reviewed_at = Instant(data_key="reviewedAt", allow_none=True)


class SelfReportsQuery(PageQuery):
    report_state = Choice(ReportState, data_key="state")
    user = Text(1, 300, doc="Only this member's. A member token reads only its own.")


class ReportRejectionSchema(Schema):
    reason = Text(1, 1_000, multiline=True, required=True, doc="The member reads it.")


@routes.post("")
@for_members
@routes.body(NewSelfReportSchema)
@routes.replies(SelfReportSchema, "Create self-report success.", 201, also=200)
def create_self_report(body: dict[str, Any]) -> Reply:
    """Report one's own score"""
    member = viewer().member
    assert member is not None
    report, is_duplicate = send_report(member, Report(**body))
    return Reply(_presented([report])[0], 200 if is_duplicate else 201)


@routes.get("")
@requires(Permission.USER_FIELDS, or_member=True)
@routes.query(SelfReportsQuery)
@routes.replies(SelfReportSchema, "Read self-reports success.", many=True)
def list_self_reports(paging: Paging, report_state: ReportState | None = None, user: str = "") -> Reply:
    """List reports, newest first, or the pending oldest first; `total` counts at most 1,000 ahead"""
    community, entrant = viewer().community, _own()
    if entrant and user not in ("", ME, entrant):
        raise ForbiddenError("A member token reads only its own reports. Leave out user.")
    if user and not entrant:
        entrant = find_member(community, user).entrant
    reports, total = list_reports(community, paging.offset, paging.limit, report_state, entrant)
    return paging.reply(_presented(reports), total)


# Generators of clients know no `image/jpeg`.
_PHOTO = {each: {"schema": BINARY} for each in ("image/jpeg", "application/octet-stream")}


@routes.get("/<reportId>/photo")
@routes.doc(responses={200: {"description": "OK", "content": _PHOTO}})
@requires(Permission.USER_FIELDS, or_member=True)
def get_self_report_photo(reportId: str) -> Response:
    """Read the photo that came with a report from the public board"""
    return photo(photo_of(find_report(viewer().community, reportId, _own())))


@routes.post("/<reportId>/accept")
@requires(Permission.USER_FIELDS)
@routes.replies(SelfReportSchema, "Accept self-report success.")
def accept_self_report(reportId: str) -> dict[str, object]:
    """Make it an event, which is in time if the report was"""
    return _presented([accept_report(actor(), find_report(viewer().community, reportId))])[0]


@routes.post("/<reportId>/reject")
@requires(Permission.USER_FIELDS)
@routes.body(ReportRejectionSchema)
@routes.replies(SelfReportSchema, "Reject self-report success.")
def reject_self_report(body: dict[str, Any], reportId: str) -> dict[str, object]:
    """Reject it for good, and void its event if it has one"""
    reviewed = reject_reports(actor(), [find_report(viewer().community, reportId).id], body["reason"])
    warn(outdated_warnings(reviewed.outdated))
    return _presented([find_report(viewer().community, reportId)])[0]


def _own() -> str | None:
    return member.entrant if (member := viewer().member) else None


def _presented(reports: Sequence[SelfReport]) -> list[dict[str, object]]:
    members = load_members(viewer().community, (each.entrant for each in reports))
    return [
        {**each._data, "is_counted": each.is_counted, "user": Person.in_full(members[each.entrant])}
        for each in reports
    ]
