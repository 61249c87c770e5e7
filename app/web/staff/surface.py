from flask import Blueprint, Flask, Response, request

from app.errors import UnauthenticatedError
from app.http.failures import Failure
from app.http.surfaces import Surface
from app.web.base.headers import protect
from app.web.staff import login, overview
from app.web.staff.administration import audit, keys, logins, mail, metrics, settings, webhooks
from app.web.staff.contests import (
    boards,
    campaigns,
    entries,
    entry_requests,
    invitations,
    reports,
    runs,
    teams,
)
from app.web.staff.importing import imports
from app.web.staff.pages import link, render, see_other
from app.web.staff.people import events, member_groups, members, profiles
from app.web.staff.prizes import payouts, to_send, to_tell, vouchers
from app.web.staff.repeats import allow_retry, refuse_repeat
from app.web.staff.results import corrections, explanations, outdated, periods
from app.web.staff.scorekeeping import grid, self_reports
from app.web.staff.sessions import PREFIX, admit_staff, session_if_any

GUARDED = (
    overview,
    boards,
    campaigns,
    reports,
    periods,
    teams,
    entries,
    entry_requests,
    invitations,
    corrections,
    outdated,
    payouts,
    to_send,
    to_tell,
    vouchers,
    members,
    profiles,
    events,
    self_reports,
    grid,
    explanations,
    runs,
    imports,
    settings,
    metrics,
    member_groups,
    logins,
    keys,
    webhooks,
    mail,
    audit,
)


def register(app: Flask) -> None:
    guarded = Blueprint("staff", __name__, url_prefix=PREFIX)
    guarded.before_request(admit_staff)
    guarded.before_request(refuse_repeat)
    guarded.after_request(allow_retry)
    guarded.after_request(protect)
    for module in GUARDED:
        guarded.register_blueprint(module.routes)
    app.register_blueprint(guarded)
    app.register_blueprint(login.routes)
    for path in ("/", f"{PREFIX}/"):
        app.add_url_rule(path, view_func=_home)


def _home() -> Response:
    return see_other(link("overview.show"))


def render_failure(failure: Failure) -> Response:
    if isinstance(failure.error, UnauthenticatedError):
        return protect(login.ask_to_sign_in())
    if request.endpoint == "staff.overview.show" and (session := session_if_any()) and session.is_scorekeeper:
        return protect(see_other(link("self_reports.show")))
    return protect(render("failure.html", failure.status, failure=failure))


SURFACE = Surface((PREFIX,), register, render_failure)
