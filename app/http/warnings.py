"""Telling a caller of input that was accepted but had no effect, or looks wrong."""

from collections.abc import Collection, Iterable, Iterator
from functools import wraps
from itertools import islice
from typing import Any, NamedTuple

import marshmallow
from flask import Response, g, request
from marshmallow import ValidationError, fields

from app.http import parsing
from app.http.bodies import json_body
from app.http.fields import Schema
from app.http.parsing import Decorator, View, description_of
from app.rules.exact_json import from_json, to_json

MOST_WARNINGS = 20
HEADER = "Laurel-Warnings"
# Proxies keep as little as 4 KiB for all the headers of a reply.
LONGEST_HEADER = 1_000


class WarningsSchema(Schema):
    warnings = fields.List(
        fields.String(), metadata={"description": "Input that was accepted but looks wrong."}
    )


class Query(NamedTuple):
    values: dict[str, Any]
    warnings: list[str]


class Routes(parsing.Routes):
    """Routes whose successes name each field and query parameter that they ignored."""

    WARNINGS_WITHIN: str | None = None
    """The object of a reply that holds `warnings`, if that is not the reply itself."""
    SHARED_PARAMETERS: tuple[str, ...] = ()
    """Those that are read on every route, without a schema."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.after_request(self._add_warnings)

    def arguments(
        self, schema: type[marshmallow.Schema], location: str = "json", as_kwargs: bool = False, **docs: Any
    ) -> Decorator:
        """Pass what the schema reads as the last positional argument, or as keywords."""
        instance, read = schema(), self._query_values if location == "query" else self._body_values
        describe = description_of(super().arguments(instance, location=location, **docs))

        def decorate(view: View) -> View:
            @wraps(view)
            def parsed(*arguments: Any, **keywords: Any) -> Any:
                values = read(instance)
                if as_kwargs:
                    return view(*arguments, **keywords | values)
                return view(*arguments, values, **keywords)

            return describe(parsed)

        return decorate

    def read_query(self, schema: marshmallow.Schema) -> Query:
        ignored = _ignored_parameters([*parsing.known_fields(schema), *self.SHARED_PARAMETERS])
        values = self.ARGUMENTS_PARSER.parse(schema, location="query")
        return Query(values, list(islice(ignored, MOST_WARNINGS)))

    def _query_values(self, schema: marshmallow.Schema) -> Any:
        query, g.is_query_checked = self.read_query(schema), True
        warn(query.warnings)
        return query.values

    def _body_values(self, schema: marshmallow.Schema) -> Any:
        values = self.ARGUMENTS_PARSER.parse(schema, location="json")
        warn(parsing.ignored_fields(schema, json_body()))
        return values

    def _add_warnings(self, response: Response) -> Response:
        """Last of all, so that a page which callers share never holds the warnings of one."""
        if response.status_code >= 300:
            return response
        if "is_query_checked" not in g:
            warn(_ignored_parameters(self.SHARED_PARAMETERS))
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


def _ignored_parameters(known: Collection[str]) -> Iterator[str]:
    for name, values in request.args.lists():
        if name not in known:
            yield parsing.ignored(name, "query parameter", known)
        elif len(set(values)) > 1:
            yield f"{name} is in the query more than once, and all but the first were ignored."
