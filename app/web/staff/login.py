"""Signing in and out."""

import secrets
from datetime import timedelta

from flask import Blueprint, Response, request, url_for

from app.actions.communities.staff import PASSWORD_LENGTHS, USERNAME_LENGTHS, log_in, log_out
from app.errors import RateLimitedError, UnauthenticatedError
from app.http.fields import Text
from app.web.base.headers import protect
from app.web.base.wording import duration
from app.web.staff.forms import Form
from app.web.staff.pages import render, see_other
from app.web.staff.sessions import (
    PREFIX,
    READING,
    SESSION_COOKIE,
    form_token,
    open_session,
    require_own_form,
    set_cookie,
)

routes = Blueprint("login", __name__, url_prefix=PREFIX)
routes.after_request(protect)

WORKING_DAY = timedelta(hours=8)
VISITOR_COOKIE = "laurel_visitor"


@routes.get("/sign-in")
def show() -> Response:
    return _page(Form())


@routes.post("/sign-in")
def sign_in() -> Response:
    require_own_form(request.cookies.get(VISITOR_COOKIE, ""))
    form = Form(request.form)
    username = form.require("username", Text(1, USERNAME_LENGTHS[-1]))
    if username is None:
        return _page(form, 400)
    password = request.form.get("password", "")[: PASSWORD_LENGTHS.stop]
    try:
        issued = log_in(username, password, request.remote_addr or "", WORKING_DAY)
    except UnauthenticatedError as error:
        form.problem = error.detail
        return _page(form, 400)
    except RateLimitedError as error:
        wait = duration(timedelta(seconds=error.retry_after_seconds))
        form.problem = f"There have been too many wrong passwords. Try again in about {wait}."
        return _page(form, 429)
    return set_cookie(see_other(_destination()), SESSION_COOKIE, issued.secret)


@routes.post("/sign-out")
def sign_out() -> Response:
    log_out(open_session().credential, everywhere="everywhere" in request.form)
    return set_cookie(see_other(url_for("login.show")), SESSION_COOKIE, None)


def ask_to_sign_in() -> Response:
    """Whoever was opening a page is led back to it afterwards."""
    if request.method not in READING:
        return see_other(url_for("login.show", ended="unsaved"))
    wanted, had_session = request.full_path.removesuffix("?"), SESSION_COOKIE in request.cookies
    return see_other(
        url_for("login.show", next=None if wanted == PREFIX else wanted, ended="yes" if had_session else None)
    )


def _page(form: Form, status: int = 200) -> Response:
    visitor = request.cookies.get(VISITOR_COOKIE) or secrets.token_urlsafe()
    page = render(
        "sign_in.html", status, form=form, token=form_token(visitor), ended=request.args.get("ended")
    )
    return set_cookie(page, VISITOR_COOKIE, visitor)


def _destination() -> str:
    wanted = request.args.get("next", "")
    return wanted if wanted.startswith((f"{PREFIX}/", f"{PREFIX}?")) and wanted.isprintable() else PREFIX
