"""The requests that are still running. A server stops waiting for one whose client has hung up."""

import time
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

LONGEST_GOODBYE_SECONDS = 20

_running: set[int] = set()


def drainable(application: WSGIApplication) -> WSGIApplication:
    def tracked(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        _running.add(id(environ))
        try:
            return application(environ, start_response)
        finally:
            _running.remove(id(environ))

    return tracked


def drain() -> None:
    deadline = time.monotonic() + LONGEST_GOODBYE_SECONDS
    while _running and time.monotonic() < deadline:
        time.sleep(0.05)
