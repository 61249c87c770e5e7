"""The fields of an event, in JSON."""

from decimal import Decimal
from typing import Any

from marshmallow import ValidationError, fields, missing

from app.http.fields import Number, Text
from app.rules.event_fields import LONGEST_TEXT, MOST_FIELDS, Fields, name_problem
from app.rules.numbers import Amount

_NUMBER, _TEXT = Number(), Text(1, LONGEST_TEXT)


class EventFields(fields.Field[Fields | None]):
    def __init__(self, doc: str = "", **options: Any) -> None:
        shape = {"maxProperties": MOST_FIELDS, "additionalProperties": {"type": ["number", "string"]}}
        super().__init__(metadata={"description": doc, "type": "object", **shape}, **options)

    def serialize(self, *arguments: Any, **options: Any) -> Any:
        """Left out if there are none."""
        return super().serialize(*arguments, **options) or missing

    def _serialize(self, value: Fields | None, *_: Any, **__: Any) -> dict[str, Amount | str] | None:
        return value.by_name if value else None

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Fields | None:
        if not isinstance(value, dict) or len(value) > MOST_FIELDS:
            raise ValidationError(f"must be an object with at most {MOST_FIELDS} keys.")
        return Fields.of({name: _read(name, each) for name, each in value.items()})


def _read(name: str, value: object) -> Amount | str:
    if problem := name_problem(name):
        raise ValidationError(f"has the name {name[:LONGEST_TEXT]!a}, which {problem}.")
    if type(value) not in (str, int, Decimal):
        raise ValidationError({name: ["must be a number or a string."]})
    try:
        return _TEXT.deserialize(value) if isinstance(value, str) else _NUMBER.deserialize(value)
    except ValidationError as error:
        raise ValidationError({name: error.messages}) from None
