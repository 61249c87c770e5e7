"""Any exception as a status, a code and a sentence. Each surface then gives that its own shape."""

import logging
from dataclasses import dataclass, field
from http import HTTPStatus

from flask import request
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound, RequestEntityTooLarge

from app import errors
from app.storage.outages import is_disk_full, is_outage

log = logging.getLogger(__name__)

_STATUSES: dict[type[errors.LaurelError], int] = {
    errors.InvalidError: 400,
    errors.UnauthenticatedError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.RateLimitedError: 429,
    errors.UnavailableError: 503,
}
_RETRY_SOON = {"Retry-After": str(errors.UnavailableError.retry_after_seconds)}


@dataclass(frozen=True)
class Failure:
    status: int
    code: str
    detail: str
    error: Exception
    headers: dict[str, str] = field(default_factory=dict)


def failure_of(error: Exception) -> Failure:
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            headers = {}
            if isinstance(error, errors.RateLimitedError | errors.UnavailableError):
                headers = {"Retry-After": str(error.retry_after_seconds)}
            return Failure(status, error.code, error.detail, error, headers)
    if isinstance(error, HTTPException) and error.code:
        return _of_http(error, error.code)
    if is_outage(error):
        log.warning("The database did not answer: %s", type(error).__name__)
        detail = (
            "The database is not answering. A write may or may not be stored: send it again with the same id."
        )
        return Failure(503, errors.UnavailableError.code, detail, error, _RETRY_SOON)
    if is_disk_full(error):
        log.error("The disk for temporary files is full.")
        detail = "The server's disk is full. Try again later."
        return Failure(503, errors.UnavailableError.code, detail, error, _RETRY_SOON)
    log.error("A request failed.", exc_info=error)
    return Failure(500, "INTERNAL_ERROR", "Something went wrong on our side, and has been logged.", error)


def _of_http(error: HTTPException, status: int) -> Failure:
    detail, headers = error.description or "", {}
    if isinstance(error, NotFound):
        detail = "There is no such route."
    elif isinstance(error, MethodNotAllowed):
        headers = {"Allow": ", ".join(sorted(error.valid_methods or ()))}
        detail = f"This route does not take {request.method}; it takes {headers['Allow']}."
    elif isinstance(error, RequestEntityTooLarge):
        detail = f"The body is larger than the limit of {request.max_content_length} bytes."
    code = "BODY_TOO_LARGE" if status == 413 else HTTPStatus(status).name
    return Failure(status, code, detail, error, headers)
