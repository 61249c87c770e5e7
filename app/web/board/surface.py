from flask import Flask, Response, request

from app.boards.appearance import Widget
from app.http.failures import Failure
from app.http.surfaces import Surface
from app.web.board.choices import asked_theme
from app.web.board.rendering import asked_display, render, respond
from app.web.board.routes import PREFIX, routes
from app.web.board.visits import SIGN_IN

_TITLES = {
    401: "Sign in to see this leaderboard",
    403: "You cannot see this leaderboard",
    404: "There is nothing to show here",
    429: "Too many requests",
}


def register(app: Flask) -> None:
    app.register_blueprint(routes)


def render_failure(failure: Failure) -> Response:
    status, detail = failure.status, failure.detail
    title = _TITLES.get(status, "That did not work")
    if status == 401 and failure.code != SIGN_IN:
        title, detail = "Your session has ended", "Reload the site or app that brought you here to carry on."
    elif status >= 500:
        title, detail = "We will be right back", "The leaderboard is out of reach. This page keeps trying."
    values = {"title": title, "detail": detail, "way_back": _way_back(status), "is_outage": status >= 500}
    widget = Widget.of(asked_display())
    # A theme shows that the board exists, which only a list of sites gives away already.
    response = respond(render("problem.html", widget if widget.sites else Widget(), **values), status)
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _way_back(status: int) -> str | None:
    """A view that does not exist leads back to the board; a frame has no address bar to do that."""
    is_lost = status in (400, 404) and any(name in request.args for name in ("timeFilter", "period", "page"))
    return f"?theme={asked_theme() or ''}" if is_lost else None


SURFACE = Surface((PREFIX,), register, render_failure)
