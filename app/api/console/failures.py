"""The console's error shape."""

from flask import Response, jsonify
from marshmallow import fields

from app.http.failures import Failure
from app.http.fields import Schema

_CODES = {
    400: "invalid_request",
    401: "authentication_failed",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    429: "rate_limited",
    500: "internal_error",
    503: "unavailable",
}


class ErrorSchema(Schema):
    code = fields.String(required=True, metadata={"enum": list(_CODES.values())})
    message = fields.String(required=True)


def render_failure(failure: Failure) -> Response:
    # The contract has one status for every body that cannot be read, a large one included.
    status = failure.status if failure.status in _CODES else 400
    message = "authentication failed" if status == 401 else failure.detail
    response = jsonify(code=_CODES[status], message=message)
    response.status_code = status
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
