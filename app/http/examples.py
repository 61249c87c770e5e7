"""The examples in an OpenAPI description, and the names that generated clients give to its routes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from apispec import BasePlugin

from app.errors import Field


class Several(dict[str, object]):
    """More than one body for a route, each under a title."""


@dataclass(frozen=True)
class Examples:
    introduction: str
    bodies: Mapping[str, object]
    """By method and path."""
    parameters: Mapping[str, str] = field(default_factory=dict)
    """By `?name`, or by the longest part of the path that has it as its first: `roles/{name}`.
    An optional one goes by its route: `POST /v1/imports?dryRun`."""
    placeholders: Mapping[str, str] = field(default_factory=dict)
    """Words that stand for what only the server can make, and where to get each."""

    @property
    def description(self) -> str:
        rows = "".join(f"\n| `{word}` | {source} |" for word, source in self.placeholders.items())
        return self.introduction + (f"\n\n| Replace | With |\n| --- | --- |{rows}" if rows else "")


class ExamplesPlugin(BasePlugin):
    def __init__(self, examples: Examples) -> None:
        self._examples = examples

    def path_helper(
        self, path: Any = None, operations: Any = None, parameters: Any = None, **more: Any
    ) -> None:
        path = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", more["rule"].rule)
        for parameter in parameters:
            parts = [part for part in self._examples.parameters if part in path]
            own = [part for part in parts if part.partition("{")[2].startswith(f"{parameter['name']}}}")]
            self._show(parameter, max(own, key=len, default=""))

    def operation_helper(self, path: Any = None, operations: Any = None, **more: Any) -> None:
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            operation["operationId"] = str(Field(more["rule"].endpoint.rpartition(".")[2]))
            for parameter in operation.get("parameters", ()):
                self._show(parameter, f"{'' if parameter.get('required') else route}?{parameter['name']}")
            if (body := self._examples.bodies.get(route)) is not None:
                titled = body if isinstance(body, Several) else {"Example": body}
                (content,) = operation["requestBody"]["content"].values()
                content["examples"] = {title: {"value": value} for title, value in titled.items()}

    def _show(self, parameter: dict[str, Any], key: str) -> None:
        if example := self._examples.parameters.get(key):
            parameter["example"] = example
            if source := self._examples.placeholders.get(example):
                parameter["description"] = source
