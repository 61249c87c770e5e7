"""How flask-smorest reads requests here, and how what it refuses is put into words."""

from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from itertools import islice
from typing import Any, NoReturn, TypeVar

import flask_smorest
from flask import Request
from marshmallow import Schema, ValidationError, fields
from webargs.flaskparser import FlaskParser

from app.errors import InvalidError
from app.http.bodies import json_body
from app.http.fields import REQUIRED

T = TypeVar("T")
View = Callable[..., Any]
Decorator = Callable[[View], View]

MOST_NAMED = 5


class MalformedError(InvalidError):
    """A request that breaks its schema."""

    def __init__(self, error: ValidationError, within: str = "") -> None:
        self.problems = list(islice(_problems(error.messages, within), MOST_NAMED))
        super().__init__(" ".join(f"{path} {message}".strip() for path, message in self.problems))

    @property
    def only_lacks_fields(self) -> bool:
        return all(message == REQUIRED for _, message in self.problems)


class Parser(FlaskParser):
    DEFAULT_VALIDATION_STATUS = 400
    # Each schema says for itself what becomes of unknown keys.
    DEFAULT_UNKNOWN_BY_LOCATION = {}

    def load_json(self, req: Request, schema: Schema) -> Any:
        return json_body()

    def load_querystring(self, req: Request, schema: Schema) -> Any:
        """An empty value means that it is absent."""
        return {name: value for name, value in req.args.items() if value}

    def handle_error(self, error: ValidationError, *_: Any, **__: Any) -> NoReturn:
        (messages,) = error.messages_dict.values()  # They come wrapped in their location.
        raise MalformedError(ValidationError(messages))


class Routes(flask_smorest.Blueprint):  # type: ignore[misc]
    """flask-smorest wraps a view to describe it, and each request would then pass through every wrapper."""

    ARGUMENTS_PARSER = Parser()

    @staticmethod
    def doc(**description: Any) -> Decorator:
        return description_of(flask_smorest.Blueprint.doc(**description))

    def alt_response(self, status: int, **description: Any) -> Decorator:
        return description_of(super().alt_response(status, **description))


def description_of(decorator: Decorator) -> Decorator:
    """Only what a decorator of flask-smorest adds to the OpenAPI description."""

    def describe(view: View) -> View:
        vars(view)["_apidoc"] = vars(decorator(view))["_apidoc"]
        return view

    return describe


def load_field(name: str, field: fields.Field[T], value: object) -> T:
    """Check a value that no schema covers."""
    try:
        return field.deserialize(value)
    except ValidationError as error:
        raise MalformedError(error, name) from None


def known_fields(schema: Schema) -> dict[str, fields.Field[Any]]:
    """By the names that a request gives them."""
    return {field.data_key or name: field for name, field in schema.load_fields.items()}


def ignored(name: str, kind: str, known: Iterable[str], path: str = "") -> str:
    nearest = get_close_matches(name[:100], known, n=1)
    hint = f" Did you mean {path}{nearest[0]}?" if nearest else ""
    return f"{path}{name[:100]} is not a known {kind}, and was ignored.{hint}"


def ignored_fields(schema: Schema, data: object, path: str = "") -> Iterator[str]:
    """A warning for each key that the schema does not know, with the nearest that it does."""
    if not isinstance(data, dict):
        return
    known = known_fields(schema)
    for key, value in data.items():
        field = known.get(key)
        if field is None and key not in getattr(schema, "read_only", ()):
            yield ignored(key, "field", known, path)
        elif isinstance(field, fields.Nested):
            yield from ignored_fields(field.schema, value, f"{path}{key}.")
        elif (
            isinstance(field, fields.List)
            and isinstance(field.inner, fields.Nested)
            and isinstance(value, list)
        ):
            keys = {name: each for item in value if isinstance(item, dict) for name, each in item.items()}
            yield from ignored_fields(field.inner.schema, keys, f"{path}{key}[].")


def _problems(messages: object, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(messages, dict):
        for key, nested in messages.items():
            step = f"[{key}]" if isinstance(key, int) else "" if key == "_schema" else f".{key[:100]}"
            yield from _problems(nested, f"{path}{step}".removeprefix("."))
    elif isinstance(messages, list):
        for message in messages:
            yield from _problems(message, path)
    else:
        yield path, str(messages)
