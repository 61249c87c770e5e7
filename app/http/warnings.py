"""Telling a caller of input that was accepted but had no effect, or looks wrong."""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from itertools import islice
from typing import Any

import marshmallow
from flask import Response, g, request
from marshmallow import ValidationError, fields

from app.http import parsing
from app.http.bodies import json_body
from app.http.fields import Schema
from app.rules.exact_json import from_json, to_json

View = Callable[..., Any]

MOST_WARNINGS = 20
HEADER = "Laurel-Warnings"
# Proxies keep as little as 4 KiB for all the headers of a reply.
LONGEST_HEADER = 1_000


class WarningsSchema(Schema):
    warnings = fields.List(
        fields.String(), metadata={"description": "Input that was accepted but looks wrong."}
    )


class Routes(parsing.Routes):
    """Routes whose successes name each field and query parameter that they ignored."""

    WARNINGS_WITHIN: str | None = None
    """The object of a reply that holds `warnings`, if that is not the reply itself."""
    SHARED_PARAMETERS: tuple[str, ...] = ()
    """Those that are read on every route, without a schema."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.after_request(self._add_warnings)

    def arguments(self, schema: marshmallow.Schema | type[marshmallow.Schema], **options: Any) -> Any:
        instance = schema() if isinstance(schema, type) else schema
        parse = super().arguments(instance, **options)

        def decorate(view: View) -> Any:
            @wraps(view)
            def noting(*arguments: Any, **keywords: Any) -> Any:
                if options.get("location") == "query":
                    self._check_query(parsing.known_fields(instance))
                else:
                    warn(parsing.ignored_fields(instance, json_body()))
                return view(*arguments, **keywords)

            return parse(noting)

        return decorate

    def _check_query(self, known: Iterable[str]) -> None:
        g.is_query_checked = True
        warn(_ignored_parameters([*known, *self.SHARED_PARAMETERS]))

    def _add_warnings(self, response: Response) -> Response:
        """Last of all, so that a page which callers share never holds the warnings of one."""
        if response.status_code >= 300:
            return response
        if "is_query_checked" not in g:
            self._check_query(known=())
        if "warnings" not in g:
            return response
        if response.is_json:
            body = from_json(response.get_data())
            (body[self.WARNINGS_WITHIN] if self.WARNINGS_WITHIN else body)["warnings"] = g.warnings
            response.set_data(to_json(body))
        else:
            response.headers[HEADER] = " ".join(g.warnings).encode("unicode_escape")[:LONGEST_HEADER].decode()
        return response


class Lenient(fields.Field[Any]):
    """A field whose bad value is dropped with a warning, and fails no request."""

    def __init__(self, inner: fields.Field[Any], doc: str) -> None:
        super().__init__(allow_none=True, metadata={"description": doc})
        self._inner = inner

    def _deserialize(self, value: Any, attr: str | None, *_: Any, **__: Any) -> Any:
        try:
            return self._inner.deserialize(value)
        except ValidationError as error:
            warn([f"{parsing.MalformedError(error, attr or '').detail} It was ignored."])
            return None


def warn(warnings: Iterable[str]) -> None:
    if fresh := list(islice(warnings, MOST_WARNINGS)):
        g.warnings = list(dict.fromkeys([*g.get("warnings", []), *fresh]))[:MOST_WARNINGS]


def _ignored_parameters(known: list[str]) -> Iterator[str]:
    for name, values in request.args.lists():
        if name not in known:
            yield parsing.ignored(name, "query parameter", known)
        elif len(set(values)) > 1:
            yield f"{name} is in the query more than once, and all but the first were ignored."
