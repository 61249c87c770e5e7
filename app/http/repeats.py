"""A busy process gives a repeated request the reply that it has just given, without routing or parsing it.

The credential is still checked and counted each time. Anything amiss is left to the application.
"""

import threading
from collections.abc import Hashable, Iterable
from contextlib import suppress
from typing import NamedTuple
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from cachetools import TTLCache
from flask import Response, g, request
from pymongo.errors import PyMongoError

from app.communities.credentials import Caller
from app.errors import LaurelError
from app.http.callers import admit_again
from app.http.draining import is_busy
from app.http.observing import ROUTE

KEPT_SECONDS = 0.2

_DECIDING = ("REQUEST_METHOD", "PATH_INFO", "QUERY_STRING", "HTTP_AUTHORIZATION")


class _Given(NamedTuple):
    caller: Caller
    route: str
    headers: list[tuple[str, str]]
    body: bytes


_given: TTLCache[Hashable, _Given] = TTLCache(maxsize=500, ttl=KEPT_SECONDS)
_lock = threading.Lock()


def allow_repeats(response: Response, caller: Caller) -> None:
    """Only for a reply that follows from the address, the credential and the community's version."""
    # Warnings are added to a reply after this.
    if request.method == "GET" and is_busy() and "warnings" not in g:
        given = _Given(caller, str(request.url_rule), response.headers.to_wsgi_list(), response.get_data())
        with _lock:
            _given[_identity(request.environ)] = given


def repeating(application: WSGIApplication) -> WSGIApplication:
    def answering(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with _lock:
            given = _given.get(_identity(environ)) if is_busy() else None
        with suppress(LaurelError, PyMongoError):
            if given and admit_again(given.caller):
                environ[ROUTE] = given.route
                start_response("200 OK", given.headers)
                return [given.body]
        return application(environ, start_response)

    return answering


def _identity(environ: WSGIEnvironment) -> Hashable:
    return tuple(map(environ.get, _DECIDING))
