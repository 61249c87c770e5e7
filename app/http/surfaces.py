"""A surface is one contract or one set of pages: its routes, and the shape of its errors."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import flask_smorest
from apispec.ext.marshmallow import MarshmallowPlugin
from apispec.ext.marshmallow.common import resolve_schema_instance
from flask import Flask, Response
from marshmallow import Schema

from app.http.examples import Examples, ExamplesPlugin
from app.http.failures import Failure
from app.http.fields import FreeForm
from app.http.parsing import Routes


@dataclass(frozen=True)
class Surface:
    prefixes: tuple[str, ...]
    """A failure takes the shape of the surface with the longest prefix that its path falls under."""
    register: Callable[[Flask], None]
    render_failure: Callable[[Failure], Response]
    description: tuple[str, str] | None = None
    """The title and the path of its OpenAPI description."""

    def claim(self, path: str) -> int:
        fitting = (each for each in self.prefixes if path == each or path.startswith(f"{each}/"))
        return max(map(len, fitting), default=-1)


def register_api(
    app: Flask,
    description: tuple[str, str],
    blueprints: Iterable[Routes],
    error_schema: type[Schema],
    examples: Examples,
    **spec: Any,
) -> None:
    """Register routes, and serve their OpenAPI description. `spec` adds to its top level."""
    title, path = description
    prefix = f"{title.upper().replace(' ', '_')}_"
    app.config |= {f"{prefix}OPENAPI_URL_PREFIX": "/", f"{prefix}OPENAPI_JSON_PATH": path}
    plugin = MarshmallowPlugin(schema_name_resolver=_component_name)
    defaults = {
        "title": title,
        "version": version("laurel-leaderboards"),
        "openapi_version": "3.1.0",
        "info": {"description": examples.description},
        "marshmallow_plugin": plugin,
        "extra_plugins": [ExamplesPlugin(examples)],
        "components": {"securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}}},
        "security": [{"bearer": []}],
    }
    api_type = type(
        "Api",
        (flask_smorest.Api,),
        {"ERROR_SCHEMA": error_schema, "_register_error_handlers": lambda _: None},
    )
    api = api_type(app, config_prefix=prefix, spec_kwargs=defaults | spec)
    assert plugin.converter is not None
    plugin.converter.add_attribute_function(_describe_free_form)
    for blueprint in blueprints:
        api.register_blueprint(blueprint)


def _component_name(schema: Any) -> str:
    instance = resolve_schema_instance(schema)
    return type(instance).__name__.removesuffix("Schema") + ("Part" if instance.partial else "")


def _describe_free_form(converter: Any, field: object, ret: dict[str, Any], **_: object) -> dict[str, Any]:
    if not isinstance(field, FreeForm):
        return {}
    inner = getattr(field.shape, "inner", field.shape)
    shape: dict[str, Any] = {"type": "object"}
    if hasattr(inner, "schema"):
        shape = converter.fields2jsonschema(inner.schema.fields)
    shape["additionalProperties"] = {}  # Generators would otherwise allow no other key.
    return {"items": shape} if inner is not field.shape else {k: v for k, v in shape.items() if k != "type"}
