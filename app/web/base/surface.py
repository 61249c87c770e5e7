from flask import Flask, Response

from app.http.failures import Failure
from app.http.surfaces import Surface
from app.web.base.assets import PREFIX, send_asset


def register(app: Flask) -> None:
    app.add_url_rule(f"{PREFIX}/<package>/<name>", view_func=send_asset)


def render_failure(failure: Failure) -> Response:
    return Response(failure.detail, failure.status, mimetype="text/plain")


SURFACE = Surface((PREFIX,), register, render_failure)
