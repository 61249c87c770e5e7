from urllib.parse import urlencode

from flask import Flask, Response, request

from app.boards.appearance import Widget
from app.http.failures import Failure
from app.http.surfaces import Surface
from app.web.base.headers import protect
from app.web.board import home, report_routes
from app.web.board.choices import asked_priority, asked_theme
from app.web.board.pacing import REFRESH_HEADER, BusyError, pacer
from app.web.board.problems import Problem
from app.web.board.rendering import asked_display, render, respond
from app.web.board.routes import PREFIX, routes
from app.web.board.visits import SIGN_IN, offers_sign_in


def register(app: Flask) -> None:
    app.register_blueprint(routes)
    app.register_blueprint(home.routes)
    app.register_blueprint(report_routes.routes)


def render_failure(failure: Failure) -> Response:
    if not isinstance(failure.error, BusyError):
        return _problem_page(failure)
    # A refusal has to cost far less than the page would have.
    response = protect(Response(status=failure.status)) if asked_priority() else _problem_page(failure)
    response.headers[REFRESH_HEADER] = str(pacer.wait)
    return response


def _problem_page(failure: Failure) -> Response:
    status = failure.status
    values = {"problem": Problem.of(failure), "way_back": _way_back(status), "is_outage": status >= 500}
    values["has_ended"] = status == 401 and failure.code != SIGN_IN
    values["offers_sign_in"] = failure.code == SIGN_IN and offers_sign_in()
    widget = Widget.of(asked_display())
    # A theme shows that the board exists, which only a list of sites gives away already.
    response = respond(render("problem.html", widget if widget.sites else Widget(), **values), status)
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _way_back(status: int) -> str | None:
    """A view that does not exist leads back to the board; a frame has no address bar to do that."""
    is_lost = status in (400, 404) and any(
        name in request.args for name in ("view", "timeFilter", "period", "page")
    )
    kept = {"theme": asked_theme() or "", "lang": request.args.get("lang", "")[:35]}
    return f"?{urlencode(kept)}" if is_lost else None


SURFACE = Surface((PREFIX,), register, render_failure)
