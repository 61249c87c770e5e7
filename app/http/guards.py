"""Checks that run before a request's input is read."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from app.http.parsing import Decorator, Routes
from app.http.parsing import View as View


def refuses(*statuses: int, **description: object) -> Decorator:
    """Add these failures, and anything else that is given, to a route's OpenAPI description."""
    responses = {status: HTTPStatus(status).name for status in statuses}
    return Routes.doc(responses=responses, **description)


def guard(check: Callable[[], None], *statuses: int, **description: object) -> Decorator:
    """Run `check` before the view. It refuses by raising, with one of `statuses`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(*arguments: Any, **keywords: Any) -> Any:
            check()
            return view(*arguments, **keywords)

        return refuses(*statuses, **description)(guarded)

    return decorate
