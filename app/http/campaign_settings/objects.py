"""Schemas that stand for the engine's structs."""

from collections.abc import Mapping
from difflib import get_close_matches
from itertools import islice
from typing import Any, ClassVar

from marshmallow import ValidationError, post_dump, post_load, pre_load

from app.http.fields import Schema
from app.http.parsing import MOST_NAMED, known_fields


class RulesSchema(Schema):
    """Refuses unknown keys: with a misspelt rule left out, a campaign would pay by other rules."""

    read_only: ClassVar[tuple[str, ...]] = ()

    @pre_load
    def only_known_keys(self, sent: object, **_: object) -> object:
        known = known_fields(self)
        keys = sent if isinstance(sent, dict) else ()
        unknown = islice((key for key in keys if key not in known and key not in self.read_only), MOST_NAMED)
        if problems := {key: [not_known(key, list(known))] for key in unknown}:
            raise ValidationError(problems)
        return sent


def not_known(key: str, known: list[str]) -> str:
    nearest = get_close_matches(key[:100], known, n=1)
    hint = f"Did you mean {nearest[0]}?" if nearest else f"Use {', '.join(known)}."
    return f"is not a known field. {hint}"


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
