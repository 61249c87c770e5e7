"""What a winner must say before a prize is theirs."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from marshmallow import ValidationError, fields
from msgspec import Struct

from app.errors import Field, InvalidError, LaurelError
from app.rules.calendar import Span
from app.rules.instants import FOREVER
from app.rules.names import search_key

MOST_CLAIM_FIELDS = 20
LONGEST_CLAIM_MINUTES = 366 * 24 * 60
MOST_UNIQUE_FIELDS = 20
_LOOK_AGAIN = timedelta(hours=1)

# A field of any other type takes any text.
_TYPES: dict[str, tuple[fields.Field[Any], str]] = {
    "email": (fields.Email(), "an email address"),
    "number": (fields.Decimal(), "a number"),
    "url": (fields.Url(schemes={"http", "https"}), "an http or https URL"),
    "date": (fields.Date(), "a date such as 2027-01-31"),
}
CHECKED_TYPES = tuple(_TYPES)
TEXT_TYPES = ("text", "string", "single-line-text", "multi-line-text", "textarea", "phone", "address")


class Unclaimed(StrEnum):
    """What becomes of a prize that is not claimed in time."""

    LAPSE = "lapse"
    PASS_DOWN = "pass-down"


class ClaimTerms(Struct, frozen=True, omit_defaults=True):
    """What a period asks of its winners, beside their prizes' own questions."""

    minutes: int | None = None
    unclaimed: Unclaimed = Unclaimed.LAPSE
    unique_fields: tuple[str, ...] = ()


class ClaimField(Struct, frozen=True):
    name: str
    required: bool = False
    type: str | None = None

    @property
    def is_number(self) -> bool:
        return (self.type or "").lower() == "number"

    def check(self, answer: str) -> None:
        field, wanted = _TYPES.get((self.type or "").lower(), (fields.Raw(), ""))
        try:
            field.deserialize(answer)
        except ValidationError:
            raise self.error(f"must be {wanted}.", wanted=(self.type or "").lower()) from None

    def error(
        self,
        problem: str,
        kind: Callable[..., LaurelError] = InvalidError,
        code: str | None = None,
        wanted: str = "",
    ) -> LaurelError:
        """`wanted` is the type that the answer should have, or `any` where there was none."""
        return kind(
            "{field}.{name} {problem}",
            code,
            field=Field("fields"),
            name=self.name,
            problem=problem,
            wanted=wanted,
        )


def merged_fields(lists: Iterable[Iterable[ClaimField]]) -> tuple[ClaimField, ...]:
    """Each name once, and required if any list requires it."""
    by_name: dict[str, ClaimField] = {}
    for each in lists:
        by_name |= {field.name: field for field in each if field.required or field.name not in by_name}
    return tuple(by_name.values())


def deadline(since: datetime, minutes: int, closed: Iterable[Span], now: datetime) -> datetime:
    """The time runs only while the winner can claim. While they still cannot, it is the earliest possible."""
    end, counted = since + timedelta(minutes=minutes), since
    for span in sorted(closed, key=lambda each: each.start):
        if span.start >= end:
            break
        until = now + _LOOK_AGAIN if span.end == FOREVER else span.end
        end += max(until - max(span.start, counted), timedelta())
        counted = max(counted, until)
    return end


def comparable(value: str) -> str:
    """Equal for two ways of writing one address or account number: case and spaces do not count."""
    return search_key(value).replace(" ", "")
