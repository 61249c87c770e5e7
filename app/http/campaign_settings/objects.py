"""Schemas that stand for the engine's structs."""

from collections.abc import Mapping
from typing import Any, ClassVar

from marshmallow import post_dump, post_load

from app.http.fields import Schema


class SettingsSchema(Schema):
    """Its fields are named as in `struct`. An edit changes only the keys that it sends."""

    struct: ClassVar[type[Any]]

    @post_dump
    def without_nulls(self, settings: dict[str, Any], **_: object) -> dict[str, Any]:
        return {name: value for name, value in settings.items() if value is not None}


class ValueSchema(SettingsSchema):
    """An edit replaces it whole."""

    @post_load
    def typed(self, settings: dict[str, Any], **_: object) -> Any:
        return self.struct(**frozen(settings))


def frozen(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in settings.items()}
