"""Answering with a page, or with a redirect whose page says what was done."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import urlencode

from flask import Response, request, url_for
from itsdangerous import BadData, URLSafeSerializer

from app.boards.campaign import MOST_GRACE_MINUTES
from app.communities.staff import StaffRole
from app.importing.mapping import Kind
from app.importing.stored.records import State
from app.journal.outbox import DeliveryState, MessageFormat
from app.ledger.self_reports import ReportState
from app.queries.prizes.approvals import suspended_winners
from app.queries.statements.english import plain
from app.queries.statements.rules import rules_of
from app.results.accepted_imports import Work
from app.results.payouts import vouchers_of
from app.rules.holds import Hold
from app.rules.instants import FOREVER
from app.rules.payouts import UNPAID
from app.storage.clock import clock
from app.web.base.templating import templates_of
from app.web.staff import labels
from app.web.staff.sessions import page_token, session, session_if_any, set_cookie
from app.web.staff.wording import worded

NOTICE_COOKIE = "laurel_notice"


class Notice(NamedTuple):
    text: str
    warnings: Sequence[str] = ()
    secret: str | None = None
    """Shown this once. It travels with the redirect, so that reloading the page makes no second one."""


def link(view: str, **parts: Any) -> str:
    return url_for(f"staff.{view}", **parts)


def here(**changes: object) -> str:
    """This page with another query. Any other change starts again from the first page."""
    query = request.args.to_dict() | {"page": None} | changes
    return f"?{urlencode({name: value for name, value in query.items() if value})}"


_templates = templates_of(__package__)
_templates.globals |= {"link": link, "here": here, "url_for": url_for, "request": request, "worded": worded}
_templates.globals |= {"labels": labels, "FOREVER": FOREVER, "UNPAID": UNPAID, "clock": clock, "zip": zip}
_templates.globals["HOLDS"] = {
    Hold.EDITED: "An edit of the campaign ended this period, or changed it after its end.",
    Hold.RESTORED: "Restored from a backup, so it may have been paid already.",
    Hold.UNFINISHED_IMPORT: "An import that came in time was unfinished, so the result may lack some of it.",
    Hold.SUSPENDED: "It came due while the winner was suspended.",
    Hold.CANCELLED_BEFORE: "Cancelled before a correction changed the prize.",
    Hold.REPLACES_ITEM: "Takes the place of a prize that was already given.",
    Hold.SMALL_GROUP: "Won in a group that is under half full, beside a full one.",
    Hold.DRAW_CHANGED: "A correction changed who wins the draw, after its seed was known.",
    Hold.UNBOUNDED: "The prize has no upper limit, and no budget covers it.",
    Hold.OVER_PRIZES: "The period would give out more than its prizes.",
    Hold.OVER_BUDGET: "The period would give out more than its budget.",
    Hold.SHARED_VALUE: "Has the same details as someone else, so it may be a second account.",
    Hold.STALE: "A score in this result has since been voided or replaced.",
}
_templates.globals |= {"vouchers_of": vouchers_of, "plain": plain, "rules_of": rules_of}
_templates.globals |= {each.__name__: each for each in (DeliveryState, MessageFormat, StaffRole, Work)}
_templates.globals |= {"ImportKind": Kind, "ImportState": State, "ReportState": ReportState}
_templates.globals["suspended_winners"] = suspended_winners
_templates.globals["MOST_GRACE_MINUTES"] = MOST_GRACE_MINUTES


def render(template: str, status: int = 200, /, **context: object) -> Response:
    signed_in = session_if_any()
    notice = _waiting_notice() if signed_in else None
    shared = {"session": signed_in, "notice": notice, "token": signed_in and page_token(signed_in.secret)}
    response = Response(_templates.get_template(template).render(shared | context), status)
    return set_cookie(response, NOTICE_COOKIE, None) if notice else response


def see_other(address: str) -> Response:
    return Response(status=303, headers={"Location": address})


def done(address: str, text: str, warnings: Sequence[str] = (), secret: str | None = None) -> Response:
    return set_cookie(see_other(address), NOTICE_COOKIE, _signer().dumps([text, warnings, secret]))


def _waiting_notice() -> Notice | None:
    try:
        return Notice(*_signer().loads(request.cookies.get(NOTICE_COOKIE, "")))
    except BadData:
        return None


def _signer() -> URLSafeSerializer:
    return URLSafeSerializer(session().secret, salt="notice")
