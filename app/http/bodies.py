"""JSON in and out, with exact numbers."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from wsgiref.types import InputStream, WSGIEnvironment

from flask import Response, g, request
from flask.json.provider import JSONProvider
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.wsgi import get_content_length

from app.errors import InvalidError
from app.http.limits import DEEPEST_NESTING, LONGEST_DISCARD_SECONDS
from app.rules.exact_json import from_json, to_json

BLOCK_BYTES = 64 * 1024


class ExactJson(JSONProvider):
    def dumps(self, obj: Any, **_: Any) -> str:
        return to_json(obj)

    def loads(self, s: str | bytes, **_: Any) -> Any:
        return from_json(s)


class WholeResponse(Response):
    def get_app_iter(self, environ: WSGIEnvironment) -> Iterable[bytes]:
        """A server sends a list in one step, and any other body piece by piece from a thread."""
        body = super().get_app_iter(environ)
        if self.status_code >= 400 and "wsgi.input_terminated" in environ and _may_be_sending(environ):
            return _then_discard(body, environ["wsgi.input"])
        return list(body) if self.is_sequence else body


def _may_be_sending(environ: WSGIEnvironment) -> bool:
    return "HTTP_TRANSFER_ENCODING" in environ or (get_content_length(environ) or 0) > BLOCK_BYTES


def _then_discard(refusal: Iterable[bytes], unread: InputStream) -> Iterator[bytes]:
    """Most clients read only once they have sent all. Hanging up on them would show as a broken pipe."""
    yield from refusal
    deadline = time.monotonic() + LONGEST_DISCARD_SECONDS
    with suppress(OSError):
        while unread.read(BLOCK_BYTES) and time.monotonic() < deadline:
            pass


def json_body() -> dict[str, Any]:
    """The request's body, whatever its content type says. No body is an empty object."""
    if "json_body" not in g:
        g.json_body = _read_body()
    body: dict[str, Any] = g.json_body
    return body


def _read_body() -> dict[str, Any]:
    data = request.get_data()
    # Werkzeug cuts a chunked body off at the limit, and says nothing.
    if request.content_length is None and len(data) == request.max_content_length:
        raise RequestEntityTooLarge
    try:
        body = from_json(data) if data.strip() else {}
    except RecursionError:
        raise _too_deep() from None
    except ArithmeticError:
        raise InvalidError("The body holds a number that is out of range.") from None
    except ValueError as error:
        raise InvalidError(f"The body is not valid JSON ({error}).") from None
    if not isinstance(body, dict):
        raise InvalidError("The body must be a JSON object.")
    if data.count(b"{") + data.count(b"[") > DEEPEST_NESTING and _is_too_deep(body):
        raise _too_deep()
    return body


def _is_too_deep(body: object) -> bool:
    level: list[Any] = [body]
    for _ in range(DEEPEST_NESTING):
        children = (each.values() if isinstance(each, dict) else each for each in level)
        level = [child for group in children for child in group if isinstance(child, dict | list)]
    return bool(level)


def _too_deep() -> InvalidError:
    return InvalidError(f"The body is nested more than {DEEPEST_NESTING} levels deep.")
