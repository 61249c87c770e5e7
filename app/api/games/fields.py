"""Keys, scopes and times, as games write them."""

from decimal import Decimal
from typing import Any

from marshmallow import ValidationError, fields

from app.http.fields import (
    Number,
    Text,
)
from app.rules.exact_json import to_json
from app.rules.numbers import SCALE

MOST_DIMENSIONS = 8
LONGEST_PART = 64
LATEST_SECOND = 2**53 - 1

_PART = f"[A-Za-z0-9._:-]{{1,{LONGEST_PART}}}"


class Part(Text):
    """A board's key, or the name or value of a dimension."""

    def __init__(self, **options: Any) -> None:
        super().__init__(
            1, LONGEST_PART, pattern=(_PART, "may hold only A-Z, a-z, 0-9 and . _ : -"), **options
        )


class Scope(fields.Field[dict[str, str]]):
    """A board's dimensions, as an object."""

    _part = Part()

    def __init__(self) -> None:
        part = {"type": ["string", "number", "boolean"], "pattern": f"^{_PART}$"}
        shape = {"additionalProperties": part, "maxProperties": MOST_DIMENSIONS}
        description = (
            "Its names follow the same pattern as its values. A number or a boolean is read as text."
        )
        super().__init__(allow_none=True, metadata={"type": "object", "description": description, **shape})

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> dict[str, str]:
        if not isinstance(value, dict):
            raise ValidationError("must be an object.")
        if len(value) > MOST_DIMENSIONS:
            raise ValidationError(f"must have at most {MOST_DIMENSIONS} dimensions.")
        dimensions = {name: _as_text(part) for name, part in value.items()}
        for name, part in dimensions.items():
            try:
                self._part.deserialize(name)
                self._part.deserialize(part)
            except ValidationError as error:
                raise ValidationError({name: error.messages}) from None
        return dimensions


def _as_text(part: Any) -> Any:
    """Game engines often hold a whole number as a float, so 0, 0.0 and "0" name the same board."""
    if isinstance(part, Decimal) and abs(part.adjusted()) <= LONGEST_PART:
        digits = f"{part if part else 0:f}"
        return digits.rstrip("0").removesuffix(".") if "." in digits else digits
    return to_json(part) if isinstance(part, int | Decimal) else part


class ScopeText(fields.Field[dict[str, str]]):
    """The same in a query."""

    _as_object = Scope()

    def __init__(self) -> None:
        pattern = f"^({_PART}={_PART}(;{_PART}={_PART}){{0,{MOST_DIMENSIONS - 1}}})?$"
        description = "`name=value;name=value`, in any order."
        super().__init__(metadata={"type": "string", "pattern": pattern, "description": description})

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> dict[str, str]:
        pairs = [segment.split("=") for segment in value.split(";") if segment]
        if any(len(pair) != 2 for pair in pairs) or len(dict(pairs)) != len(pairs):
            raise ValidationError("must be name=value;name=value, with each name once.")
        return self._as_object.deserialize(dict(pairs))


class Seconds(Number):
    """A Unix time. Game engines often hold one as a float, whose fraction is dropped."""

    def __init__(self, doc: str) -> None:
        super().__init__(doc=doc, allow_none=True, metadata={"minimum": 0, "maximum": LATEST_SECOND})

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        seconds = super()._deserialize(value) // SCALE
        if not 0 <= seconds <= LATEST_SECOND:
            raise ValidationError("must be a time in Unix seconds.")
        return seconds
