"""Replay protection: a request may say when it was sent, and carry a value that is good only once."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from bson import ObjectId
from mongoengine import DateTimeField, ObjectIdField
from pymongo.errors import DuplicateKeyError

from app.communities.credentials import Credential
from app.errors import InvalidError
from app.rules.instants import to_millis
from app.storage.documents import Stored, derived_id

WINDOW = timedelta(minutes=5)


class Nonce(Stored):
    community: ObjectId = ObjectIdField(required=True)
    until: datetime = DateTimeField(required=True)

    meta = {"collection": "nonces", "indexes": [{"fields": ["until"], "expireAfterSeconds": 3600}]}


def take(community: ObjectId, nonce: ObjectId, until: datetime) -> bool:
    """False if it is taken already. For a request that is not one transaction."""
    try:
        Nonce.collection().insert_one({"_id": nonce, "community": community, "until": until})
    except DuplicateKeyError:
        return False
    return True


def give_back(community: ObjectId, nonce: ObjectId) -> None:
    Nonce.collection().delete_one({"_id": nonce, "community": community})


@dataclass(frozen=True)
class Stamp:
    sent_at: int | None = None
    """In Unix seconds, by the sender's clock."""
    nonce: str | None = None

    def check_time(self, now: datetime) -> None:
        if abs(self._seconds_ahead(now)) > WINDOW.total_seconds():
            raise InvalidError("ts is more than five minutes off. Send the present time in Unix seconds.")

    def spend(self, credential: Credential, now: datetime) -> None:
        """Call it inside the request's transaction, so that a request that fails keeps its nonce."""
        self.check_time(now)
        if not self.nonce:
            return
        identity = {"community": credential.community, "_id": derived_id(credential.id, self.nonce)}
        if Nonce.collection().find_one(identity | {"until": {"$gt": now}}):
            raise InvalidError("nonce was used already. Send a new one with each request.", "NONCE_USED")
        # It is remembered for as long as the same request would pass the check of its time.
        until = now + WINDOW + timedelta(seconds=max(0, self._seconds_ahead(now) + 1))
        Nonce.collection().replace_one(identity, identity | {"until": until}, upsert=True)

    def _seconds_ahead(self, now: datetime) -> int:
        return 0 if self.sent_at is None else self.sent_at - to_millis(now) // 1000


UNSTAMPED = Stamp()
