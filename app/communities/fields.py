"""User fields: the things that a community measures or notes about its members."""

from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache

from bson import ObjectId
from mongoengine import DateTimeField, ObjectIdField, StringField

from app.errors import NotFoundError
from app.rules.self_reports import ReportRules
from app.storage.documents import Stored, value_field
from app.storage.transactions import detached

NUMERICAL_TYPES = ("numerical", "number")
TEXT_TYPES = ("text", "string", "single-line-text", "multi-line-text", "date", "boolean")
MOST_FIELDS = 2_000


class UserField(Stored):
    community: ObjectId = ObjectIdField(required=True)
    key: str = StringField(required=True)
    name: str = StringField(required=True)
    type: str = StringField(required=True)
    created_at: datetime = DateTimeField(required=True)
    self_report: ReportRules | None = value_field(ReportRules)
    """Without these, members cannot report it."""

    meta = {"collection": "user_fields", "indexes": [{"fields": ["community", "key"], "unique": True}]}

    @property
    def is_numerical(self) -> bool:
        return self.type in NUMERICAL_TYPES


@lru_cache(maxsize=256)
def user_fields(community: ObjectId, _version: int) -> Mapping[str, UserField]:
    """The community's fields by key, as of that version or later."""
    with detached():
        return {field.key: field for field in UserField.each("id", community=community)}


def find_field(fields: Mapping[str, UserField], reference: str) -> UserField:
    """By key, else by id or name."""
    named = (field for field in fields.values() if reference in (str(field.id), field.name))
    field = fields.get(reference) or next(named, None)
    if field is None:
        raise NotFoundError(f"No user field is called {reference}.", "FIELD_NOT_FOUND")
    return field
