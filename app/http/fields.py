"""Strict, bounded marshmallow fields. Each message reads on from the field's name."""

import re
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from enum import Enum
from typing import Any

import marshmallow
import pytz
from marshmallow import ValidationError, fields

from app.errors import InvalidError
from app.http.limits import LARGEST_FREE_FORM
from app.rules.addresses import is_web_address, mailbox, origin_of
from app.rules.exact_json import JsonText, from_json, to_json
from app.rules.instants import YEARS, as_stored, iso
from app.rules.numbers import Amount

REQUIRED = "is required."
_MESSAGES = {"required": REQUIRED, "null": "cannot be null."}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


class Schema(marshmallow.Schema):
    """Ignores unknown keys, in nested objects too."""

    error_messages = {"type": "must be an object.", "unknown": "is not a known field."}

    class Meta:
        unknown = marshmallow.EXCLUDE


def _described(options: dict[str, Any], doc: str | None, **keywords: object) -> dict[str, Any]:
    """Adds what OpenAPI should say of a field, and the `label` and `noun` that staff know it by."""
    keywords |= {name: options.pop(name, None) for name in ("label", "noun")}
    keywords = {name: value for name, value in {"description": doc, **keywords}.items() if value is not None}
    return options | {"metadata": keywords | options.get("metadata", {}), "error_messages": dict(_MESSAGES)}


class Text(fields.String):
    def __init__(
        self,
        shortest: int = 1,
        longest: int = 200,
        *,
        pattern: tuple[str, str] | None = None,
        multiline: bool = False,
        doc: str | None = None,
        **options: Any,
    ) -> None:
        """`pattern` is a regular expression for the whole text, and what to say when it does not match."""
        expression = f"^{pattern[0]}$" if pattern else None
        super().__init__(
            **_described(options, doc, minLength=shortest, maxLength=longest, pattern=expression)
        )
        self._lengths, self._pattern, self._multiline = range(shortest, longest + 1), pattern, multiline

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        if not isinstance(value, str):
            raise ValidationError("must be a string.")
        if len(value) not in self._lengths:
            raise ValidationError(f"must be {self._lengths[0]} to {self._lengths[-1]} characters long.")
        if self._lengths[0] and value.isspace():
            raise ValidationError("cannot be blank.")
        if _UNSTORABLE.search(value) or (not self._multiline and _CONTROL.search(value)):
            raise ValidationError("cannot hold control characters.")
        if self._pattern and not re.fullmatch(self._pattern[0], value):
            raise ValidationError(self._pattern[1])
        return value


class Identifier(Text):
    """Text, or a whole number that is read as its digits."""

    def __init__(self, longest: int = 300, *, doc: str | None = None, **options: Any) -> None:
        super().__init__(1, longest, doc=doc, metadata={"type": ["string", "integer"]}, **options)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        return super()._deserialize(str(value) if type(value) is int else value)


class WebAddress(Text):
    def __init__(self, *, doc: str | None = None, **options: Any) -> None:
        super().__init__(1, 2_000, doc=doc, **options)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        if not is_web_address(address := super()._deserialize(value)):
            raise ValidationError("must be an http or https URL.")
        return address


class Mailbox(Text):
    def __init__(self, **options: Any) -> None:
        super().__init__(3, 254, **options)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        if not (address := mailbox(super()._deserialize(value).strip())):
            raise ValidationError("must be an email address, such as ann@example.com.")
        return address.lower()


class Origin(Text):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        if not (origin := origin_of(super()._deserialize(value))):
            raise ValidationError("must be one site with no path or *, such as https://www.example.com.")
        return origin


class ZoneName(Text):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        if (name := super()._deserialize(value)) not in pytz.all_timezones_set:
            raise ValidationError("must be an IANA zone, such as Europe/London.")
        return name


class Flag(fields.Boolean):
    def __init__(self, *, doc: str | None = None, **options: Any) -> None:
        super().__init__(**_described(options, doc))

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> bool:
        if not isinstance(value, bool):
            raise ValidationError("must be true or false.")
        return value


class Whole(fields.Integer):
    def __init__(self, least: int = 0, most: int = 10**9, *, doc: str | None = None, **options: Any) -> None:
        super().__init__(**_described(options, doc, minimum=least, maximum=most))
        self._least, self._most = least, most

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> int:
        if type(value) not in (int, Decimal) or not self._least <= value <= self._most or value != int(value):
            raise ValidationError(f"must be a whole number from {self._least} to {self._most}.")
        return int(value)


class QueryWhole(Whole):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> int:
        is_digits = isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,30}", value)
        return super()._deserialize(int(value) if is_digits else value)


class Number(fields.Field[Amount]):
    def __init__(self, *, doc: str | None = None, **options: Any) -> None:
        super().__init__(**_described(options, doc, type="number"))

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Amount:
        if type(value) not in (int, Decimal):
            raise ValidationError("must be a number.")
        try:
            return Amount.of(value)
        except InvalidError as error:
            raise ValidationError(error.detail) from None


class Instant(fields.Field[datetime]):
    def __init__(self, *, doc: str | None = None, **options: Any) -> None:
        super().__init__(**_described(options, doc, type="string", format="date-time"))

    def _serialize(self, value: datetime | None, *_: Any, **__: Any) -> str | None:
        return iso(value) if value else None

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> datetime:
        try:
            instant = datetime.fromisoformat(value.upper())
        except (AttributeError, ValueError):
            raise ValidationError("must be an ISO 8601 time, such as 2026-10-01T09:30:00Z.") from None
        if instant.tzinfo is None:
            raise ValidationError("needs an offset, such as Z or +02:00.")
        if instant.year not in YEARS or as_stored(instant).year not in YEARS:
            raise ValidationError(f"must lie in the years {YEARS[0]} to {YEARS[-1]}.")
        return as_stored(instant)


class Choice(fields.Field[Any]):
    """One of some strings, or of an enum's members."""

    def __init__(self, choices: Iterable[str], *, doc: str | None = None, **options: Any) -> None:
        self._choices = {each.value if isinstance(each, Enum) else each: each for each in choices}
        allowed = [*self._choices, *([None] if options.get("allow_none") else [])]
        super().__init__(**_described(options, doc, type="string", enum=allowed))

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        if not isinstance(value, str) or value not in self._choices:
            raise ValidationError(f"must be one of {', '.join(self._choices)}.")
        return self._choices[value]


class Object(fields.Nested):
    def __init__(self, schema: Any, *, doc: str | None = None, **options: Any) -> None:
        super().__init__(schema, **_described(options, doc))


class Items(fields.List[Any]):
    def __init__(
        self, item: fields.Field[Any], most: int, least: int = 0, *, doc: str | None = None, **options: Any
    ) -> None:
        super().__init__(item, **_described(options, doc, minItems=least or None, maxItems=most))
        self.most, self._sizes = most, range(least, most + 1)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> list[Any]:
        return super()._deserialize(self._sized(value), None, None)

    def _sized(self, value: object) -> list[Any]:
        if not isinstance(value, list):
            raise ValidationError("must be an array.")
        if len(value) not in self._sizes:
            raise ValidationError(f"must hold {self._sizes[0]} to {self._sizes[-1]} items.")
        return value


class SeparateItems(Items):
    """A list in which a bad item becomes its `ValidationError`, and fails no other."""

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> list[Any]:
        return [self._one(item) for item in self._sized(value)]

    def _one(self, item: object) -> object:
        try:
            return self.inner.deserialize(item)
        except ValidationError as error:
            return error


class FreeForm(fields.Field[JsonText]):
    """JSON that is kept as it was sent. `shape` checks the parts of it that Laurel acts on."""

    def __init__(
        self, shape: fields.Field[Any] | None = None, *, doc: str | None = None, **options: Any
    ) -> None:
        self.shape = shape or Object(Schema)
        self.largest = options.pop("largest", LARGEST_FREE_FORM)
        kind = "array" if isinstance(self.shape, fields.List) else "object"
        super().__init__(**_described(options, doc, type=kind, **{"x-maxBytes": self.largest}))

    def _serialize(self, value: JsonText | None, *_: Any, **__: Any) -> Any:
        return None if value is None else from_json(value)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> JsonText:
        text = to_json(value)
        if len(text.encode()) > self.largest:
            raise ValidationError(f"must be at most {self.largest} bytes of JSON.")
        self.shape.deserialize(value)
        return text
