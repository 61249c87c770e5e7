"""Each request gets an id, a line in the log and a place in the metrics.

Both name its route's pattern, and never its path, query or headers, which may hold a token or an email.
"""

import logging
import random
import re
import time
from collections.abc import Iterable
from functools import cache
from http import HTTPMethod
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import request
from prometheus_client import CollectorRegistry, Counter, Histogram

from app.logs import log_fields, request_id

log = logging.getLogger("app.requests")

REGISTRY = CollectorRegistry()
_REQUESTS = Counter(
    "laurel_http_requests", "Requests answered.", ["method", "route", "status"], registry=REGISTRY
)
_SECONDS = Histogram(
    "laurel_http_request_duration_seconds",
    "Time from a request's arrival in a worker to the start of its reply.",
    ["method", "route"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
    registry=REGISTRY,
)
_USABLE_ID = re.compile(r"[\w.:=-]{1,64}", re.ASCII)
_METHODS = frozenset(map(str, HTTPMethod))


def observed(application: WSGIApplication) -> WSGIApplication:
    def observing(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        began, given = time.perf_counter(), environ.get("HTTP_X_REQUEST_ID", "")
        identifier = given if _USABLE_ID.fullmatch(given) else random.randbytes(8).hex()

        def start(status: str, headers: list[tuple[str, str]], *more: Any) -> Any:
            _note(environ, int(status[:3]), time.perf_counter() - began)
            return start_response(status, [*headers, ("X-Request-Id", identifier)], *more)

        outer = request_id.set(identifier)
        try:
            return application(environ, start)
        finally:
            request_id.reset(outer)

    return observing


def _note(environ: WSGIEnvironment, status: int, seconds: float) -> None:
    # Callers choose methods and paths, and must not be able to make new series without end.
    method = environ["REQUEST_METHOD"] if environ["REQUEST_METHOD"] in _METHODS else "other"
    route = str(request.url_rule or "unknown")
    requests, durations = _series(method, route, status)
    requests.inc()
    durations.observe(seconds)
    fields = {
        "method": method,
        "route": route,
        "status": status,
        "milliseconds": round(seconds * 1000, 1),
        "client": environ.get("REMOTE_ADDR"),
    }
    log_fields(log, logging.WARNING if status >= 500 else logging.INFO, "request", fields)


@cache
def _series(method: str, route: str, status: int) -> tuple[Counter, Histogram]:
    return _REQUESTS.labels(method, route, status), _SECONDS.labels(method, route)
