"""What the address of a page asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, TypeVar

from flask import request
from marshmallow import fields

from app.http.fields import QueryWhole, Text
from app.http.parsing import load_field

T = TypeVar("T")

MOST_FOUND = 50
"""A search lists this many members, so that it costs the same however many match."""


def asked(name: str, kind: fields.Field[T]) -> T | None:
    value = request.args.get(name, "").strip()
    return load_field(name, kind, value) if value else None


def search_text() -> str:
    return asked("q", Text(1, 300)) or ""


@dataclass(frozen=True)
class Paging:
    limit: ClassVar[int] = 25
    page: int = field(default_factory=lambda: asked("page", QueryWhole(1, 10**7)) or 1)

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.limit

    def of(self, everything: Sequence[T]) -> Sequence[T]:
        return everything[self.offset : self.offset + self.limit]


class LongPaging(Paging):
    """For pages on which staff work through every row."""

    limit = 100
