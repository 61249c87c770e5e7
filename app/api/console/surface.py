from flask import Flask, request
from werkzeug.routing import PathConverter

from app.api.console import audit, leaderboards, sessions
from app.api.console.examples import EXAMPLES
from app.api.console.failures import ErrorSchema, render_failure
from app.api.console.schemas import LARGEST_BODY
from app.http.surfaces import Surface, register_api

DESCRIPTION = ("Laurel console", "/console/v1/openapi.json")


class OpaqueId(PathConverter):
    """Unlike a path, it may begin with a slash."""

    regex = ".+?"
    part_isolating = False


def register(app: Flask) -> None:
    app.url_map.converters["opaque"] = OpaqueId
    blueprints = [sessions.routes, leaderboards.routes, audit.routes]
    register_api(app, DESCRIPTION, blueprints, ErrorSchema, EXAMPLES)
    for routes in blueprints:
        app.before_request_funcs[routes.name].append(_cap_body)


def _cap_body() -> None:
    request.max_content_length = LARGEST_BODY


SURFACE = Surface(("/console",), register, render_failure, DESCRIPTION)
