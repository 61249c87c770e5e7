"""A member's report from the board's form, and its photo."""

import re
from decimal import Decimal

from flask import Blueprint, Response, request
from werkzeug.exceptions import RequestEntityTooLarge

from app.actions.self_reports.photos import LARGEST_PHOTO, photo_too_large
from app.actions.self_reports.sending import LONGEST_NOTE, Report, send_report
from app.communities.members import Member
from app.errors import ConflictError, ForbiddenError, InvalidError
from app.http.downloads import photo
from app.http.event_fields import EventFields
from app.http.fields import Number, Text
from app.http.parsing import load_field
from app.ledger.self_reports import find_report, photo_of
from app.rules.addresses import is_web_address
from app.storage.clock import clock
from app.web.base.headers import protect
from app.web.board.languages import gettext as _
from app.web.board.locales import read_figure
from app.web.board.reporting import open_days, reported_fields
from app.web.board.routes import PREFIX
from app.web.board.visits import Visit, admit_visitor, not_shown, sign_in

routes = Blueprint("board_reports", __name__, url_prefix=f"{PREFIX}/<community>/<slug>/reports")

_FORM_BESIDE_THE_PHOTO = 2**16


@routes.post("")
def report(community: str, slug: str) -> Response:
    visit, member = _reporter(community, slug)
    # No other site can send a header of its own, even behind a proxy that turns a cookie into the token.
    if not (key := request.headers.get("Idempotency-Key")):
        raise ForbiddenError("Send the header Idempotency-Key.")
    request.max_content_length = LARGEST_PHOTO + _FORM_BESIDE_THE_PHOTO
    try:
        sent, upload = request.form, request.files.get("photo")
    except RequestEntityTooLarge:
        raise photo_too_large() from None
    field = next((each for each in reported_fields(visit) if each.key == sent.get("metric")), None)
    if field is None:
        raise ConflictError("This metric cannot be reported here any more.")
    days = {str(day): instant for day, instant in open_days(visit, field, clock.now()).items()}
    if sent.get("day") not in days:
        raise ConflictError("It is too late to report for that day.", "REPORT_TOO_OLD")
    value, link = read_figure(sent.get("value", "").strip()), sent.get("link", "").strip()
    if not re.fullmatch(r"[0-9]{1,18}(\.[0-9]{1,30})?", value):
        raise InvalidError("{name} must be a number.", name=field.name, wanted="number")
    if link and not is_web_address(link):
        raise InvalidError("{name} must be a web address.", name=_("Link"), wanted="url")
    note = sent.get("note", "").replace("\r\n", "\n").strip()
    needed = visit.board.terms.scoring.fields_of(field.key)
    send_report(
        member,
        Report(
            field.key,
            load_field("value", Number(), Decimal(value)),
            load_field("Idempotency-Key", Text(), key),
            note=load_field("note", Text(0, LONGEST_NOTE, multiline=True), note),
            link=load_field("link", Text(0, 2_000), link) or None,
            photo=upload.read() if upload else None,
            fields=load_field(
                "fields", EventFields(), {name: _held(sent.get(f"field-{name}", "")) for name in needed}
            ),
        ),
        default_time=days[sent["day"]],
    )
    return protect(Response(status=204))


@routes.get("/<report>/photo")
def own_photo(community: str, slug: str, report: str) -> Response:
    member = _reporter(community, slug)[1]
    return photo(photo_of(find_report(member.community, report, member.entrant)))


def _held(text: str) -> Decimal | str:
    """A field is a number if it reads as one."""
    number = read_figure(text.strip())
    return Decimal(number) if re.fullmatch(r"-?[0-9]{1,18}(\.[0-9]{1,30})?", number) else text.strip()


def _reporter(community: str, slug: str) -> tuple[Visit, Member]:
    visit = admit_visitor(community, slug)
    if visit.viewer.member is None:
        raise sign_in()
    if not visit.sees_board:
        raise not_shown()
    return visit, visit.viewer.member
