"""Ids, scores and page sizes, as the console reads them."""

import re
from typing import Any

from marshmallow import ValidationError, fields

from app.http.fields import REQUIRED, Whole
from app.rules.numbers import Amount

LARGEST_PAGE = 500
LARGEST_INT64 = 2**63 - 1


class Verbatim(fields.String):
    default_error_messages = {"required": REQUIRED, "null": "cannot be null.", "invalid": "must be a string."}


def opaque_id(most_bytes: int) -> Verbatim:
    """The use cases check it, since the limit is in bytes."""
    description = f"At most {most_bytes} bytes of UTF-8, without control characters."
    bounds = {"minLength": 1, "maxLength": most_bytes, "pattern": r"^[^\x00-\x1f\x7f-\x9f]+$"}
    return Verbatim(required=True, metadata={"description": description, **bounds})


class Int64(Whole):
    """Written as an integer: 1.0 and 1e3 may have been rounded on their way here."""

    def __init__(self, **options: Any) -> None:
        super().__init__(-LARGEST_INT64 - 1, LARGEST_INT64, metadata={"format": "int64"}, **options)

    def _serialize(self, value: Any, *_: Any, **__: Any) -> Any:
        return value

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Amount:
        return Amount.of(super()._deserialize(value if type(value) is int else None))


class PageSize(fields.Integer):
    def __init__(self, default: int) -> None:
        super().__init__(load_default=default, metadata={"description": f"Clamped to 1 to {LARGEST_PAGE}."})

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> int:
        if not re.fullmatch(r"-?[0-9]{1,100}", value):
            raise ValidationError("must be a whole number.")
        return max(1, min(int(value), LARGEST_PAGE))
