"""Staff logins. A username is unique across communities, because logging in names no community."""

from datetime import datetime
from enum import StrEnum

from bson import ObjectId
from mongoengine import DateTimeField, IntField, ObjectIdField, StringField

from app.storage.documents import Stored, value_field


class StaffRole(StrEnum):
    ADMIN = "admin"
    VIEWER = "viewer"
    SCOREKEEPER = "scorekeeper"
    """Reviews reports and types scores in the staff console, and reads nothing else."""


class Staff(Stored):
    community: ObjectId = ObjectIdField(required=True)
    username: str = StringField(required=True)
    username_key: str = StringField(db_field="folded_username", required=True)
    role: StaffRole = value_field(StaffRole, required=True)
    password_hash: str = StringField(required=True)
    created_at: datetime = DateTimeField(required=True)
    disabled_at: datetime | None = DateTimeField()
    logins: int = IntField(default=0)

    meta = {"collection": "staff", "indexes": [{"fields": ["username_key"], "unique": True}, "community"]}
