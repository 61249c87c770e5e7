"""How a player is refused."""

import re

from flask import Response, jsonify, request
from marshmallow import fields

from app.api.campaigns import envelope
from app.errors import InvalidError
from app.http.failures import Failure
from app.http.fields import Schema
from app.http.parsing import MalformedError

_FOR_KEYS = re.compile(r"/v1/runs/.+/verdict", re.DOTALL)


class RefusalSchema(Schema):
    code = fields.String(required=True)
    message = fields.String(
        required=True, metadata={"description": "Names the field, and says how to fix it."}
    )


def render_failure(failure: Failure) -> Response:
    if _FOR_KEYS.fullmatch(request.path):
        return envelope.render_failure(failure)
    response = jsonify(code=failure.code, message=failure.detail)
    response.status_code = 422 if _is_about_content(failure) else failure.status
    if failure.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _is_about_content(failure: Failure) -> bool:
    """A body that was read and found wanting, as opposed to one that is not a JSON object, or a bad query."""
    is_specific = isinstance(failure.error, MalformedError) or failure.code != InvalidError.code
    return request.method == "POST" and failure.status == 400 and is_specific
