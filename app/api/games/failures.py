"""The error shape of the game-board contract."""

import re
from collections import defaultdict

from flask import Response, jsonify
from marshmallow import fields

from app.http.failures import Failure
from app.http.fields import Schema
from app.http.parsing import MalformedError


class IssuesSchema(Schema):
    fieldErrors = fields.Dict(fields.String(), fields.List(fields.String()), required=True)


class ErrorSchema(Schema):
    error = fields.String(required=True)
    issues = fields.Nested(IssuesSchema, metadata={"description": "For input that breaks its schema."})


def render_failure(failure: Failure) -> Response:
    body: dict[str, object] = {"error": "Unauthorized." if failure.status in (401, 403) else failure.detail}
    if isinstance(failure.error, MalformedError):
        body["issues"] = {"fieldErrors": _by_top_field(failure.error)}
    response = jsonify(body)
    response.status_code = failure.status
    if failure.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _by_top_field(error: MalformedError) -> dict[str, list[str]]:
    problems = defaultdict(list)
    for path, message in error.problems:
        problems[re.split(r"[.\[]", path)[0]].append(f"{path} {message}")
    return problems
