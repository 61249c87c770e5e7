"""The WSGI application."""

import pkgutil
from importlib import import_module
from importlib.util import find_spec

from flask import Flask, Response, request

from app.api.service import register_service
from app.http.bodies import ExactJson, WholeResponse
from app.http.caching import add_cache_control
from app.http.cors import share_with_listed_sites
from app.http.draining import drainable
from app.http.failures import failure_of
from app.http.limits import LARGEST_BODY
from app.http.observing import observed
from app.http.proxies import behind_proxies
from app.http.surfaces import Surface


def create_app() -> Flask:
    """It expects the process to have opened its database."""
    app = Flask("laurel", static_folder=None)
    app.json, app.response_class = ExactJson(app), WholeResponse
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_BODY
    app.url_map.merge_slashes = False
    app.wsgi_app = drainable(behind_proxies(observed(app.wsgi_app)))  # type: ignore[assignment]
    app.after_request(add_cache_control)
    app.after_request(share_with_listed_sites)
    surfaces = _surfaces()
    for surface in surfaces:
        surface.register(app)
    register_service(app, [surface.description for surface in surfaces if surface.description])

    # One handler for all, because a blueprint's own would miss unknown routes and methods.
    @app.errorhandler(Exception)
    def render_failure(error: Exception) -> Response:
        failure = failure_of(error)
        response = max(surfaces, key=lambda surface: surface.claim(request.path)).render_failure(failure)
        response.headers.update(failure.headers)
        return response

    return app


def _surfaces() -> list[Surface]:
    """Each package under `app.api` and `app.web` that has a `surface` module."""
    names = (
        f"{parent}.{package.name}.surface"
        for parent in ("app.api", "app.web")
        for package in pkgutil.iter_modules(import_module(parent).__path__)
        if package.ispkg
    )
    return [import_module(name).SURFACE for name in names if find_spec(name)]
