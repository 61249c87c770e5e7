"""People who have asked to take part, and are not yet members."""

from datetime import datetime
from enum import StrEnum

from bson import ObjectId
from mongoengine import BooleanField, DateTimeField, ObjectIdField, StringField

from app.errors import NotFoundError
from app.storage.documents import Stored, object_id, value_field


class SignUpState(StrEnum):
    MAILED = "awaiting-confirmation"
    WAITING = "awaiting-approval"
    ACCEPTED = "accepted"


class SignUp(Stored):
    community: ObjectId = ObjectIdField(required=True)
    board: ObjectId = ObjectIdField(required=True)
    state: SignUpState = value_field(SignUpState, required=True)
    display_name: str = StringField(required=True)
    email: str = StringField(required=True)
    is_confirmed: bool = BooleanField(default=False)
    language: str | None = StringField()
    terms: ObjectId | None = ObjectIdField()
    team: str | None = StringField()
    division: str | None = StringField()
    member: str | None = StringField()
    """Once it is accepted."""
    created_at: datetime = DateTimeField(required=True)
    expires_at: datetime = DateTimeField(required=True)

    meta = {
        "collection": "sign_ups",
        "indexes": [
            ("community", "state", "board", "created_at"),
            ("community", "email"),
            {"fields": ["expires_at"], "expireAfterSeconds": 0},
        ],
    }


def waiting_sign_ups(
    community: ObjectId, board: ObjectId, now: datetime, offset: int, limit: int
) -> tuple[list[SignUp], int]:
    """A page of them, oldest first, and how many there are."""
    where = {"community": community, "state": SignUpState.WAITING, "board": board, "expires_at__gt": now}
    return SignUp.some(offset, limit, "created_at", **where), SignUp.how_many(**where)


def count_waiting_sign_ups(community: ObjectId, now: datetime) -> dict[ObjectId, int]:
    """By board."""
    where = {"community": community, "state": SignUpState.WAITING, "expires_at": {"$gt": now}}
    groups = SignUp.collection().aggregate([{"$match": where}, {"$sortByCount": "$board"}])
    return {group["_id"]: group["count"] for group in groups}


def find_waiting(community: ObjectId, reference: str, now: datetime) -> SignUp:
    where = {"community": community, "state": SignUpState.WAITING, "expires_at__gt": now}
    found = SignUp.first(id=identifier, **where) if (identifier := object_id(reference)) else None
    if found is None:
        raise NotFoundError(f"No sign-up that waits has the id {reference}.", "SIGN_UP_NOT_FOUND")
    return found
