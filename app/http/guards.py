"""Checks that run before a request's input is read."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from app.http.parsing import Routes

View = Callable[..., Any]


def refuses(*statuses: int, **description: object) -> Callable[[View], View]:
    """Add these failures, and anything else that is given, to a route's OpenAPI description."""
    responses = {status: HTTPStatus(status).name for status in statuses}
    decorator: Callable[[View], View] = Routes.doc(responses=responses, **description)
    return decorator


def guard(check: Callable[[], None], *statuses: int, **description: object) -> Callable[[View], View]:
    """Run `check` before the view. It refuses by raising, with one of `statuses`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(*arguments: Any, **keywords: Any) -> Any:
            check()
            return view(*arguments, **keywords)

        return refuses(*statuses, **description)(guarded)

    return decorate
