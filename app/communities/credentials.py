"""API keys, member tokens and staff sessions. Only a hash of each is stored."""

import secrets
from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from hashlib import sha256
from typing import NamedTuple

from bson import ObjectId
from mongoengine import DateTimeField, ObjectIdField, StringField

from app.communities.state import State, current_state
from app.errors import ForbiddenError, UnauthenticatedError
from app.journal.audit import Actor
from app.storage.clock import clock
from app.storage.documents import Stored, object_id, value_field
from app.storage.record_cache import RecordCache


class Permission(StrEnum):
    LEADERBOARD = "leaderboard"
    USER_FIELDS = "userFields"
    WALLET = "wallet"
    CREATE_USER = "createUser"
    GET_USER_DATA = "getUserData"
    PAYOUTS = "payouts"
    WEBHOOKS = "webhooks"
    RUNS = "runs"
    LEADERBOARD_READ = "LEADERBOARD_READ"
    LEADERBOARD_WRITE = "LEADERBOARD_WRITE"


PRIZE_PERMISSIONS = frozenset({Permission.LEADERBOARD, Permission.PAYOUTS})
"""Either reads claims, and the second reads voucher codes."""


class Holder(StrEnum):
    KEY = "key"
    MEMBER = "member"
    STAFF = "staff"


class Credential(Stored):
    community: ObjectId = ObjectIdField(required=True)
    holder: Holder = value_field(Holder, required=True)
    digest: str = StringField(required=True)
    hint: str = StringField(required=True)
    """The last characters of the secret, by which people tell their keys apart."""
    name: str = StringField(default="")
    subject: str | None = StringField()
    """The member or staff login that it acts as; or, for a key, the owner of its game boards."""
    role: str | None = StringField()
    permissions: tuple[Permission, ...] = value_field(tuple[Permission, ...], default=())
    withheld: tuple[Permission, ...] = value_field(tuple[Permission, ...], default=())
    """From a member token: those of `PRIZE_PERMISSIONS` that the key which issued it lacks."""
    created_at: datetime = DateTimeField(required=True)
    expires_at: datetime | None = DateTimeField()
    revoked_at: datetime | None = DateTimeField()

    meta = {
        "collection": "credentials",
        "indexes": [
            {"fields": ["community", "digest"], "unique": True},
            ("community", "holder", "subject"),
            {
                "fields": ["expires_at"],
                "expireAfterSeconds": 86_400,
                "partialFilterExpression": {"holder": {"$in": ["member", "staff"]}},
            },
        ],
    }

    @property
    def actor(self) -> Actor:
        name = self.name if self.holder is Holder.STAFF else f"{self.holder}:{self.subject_or_id}"
        return Actor(self.community, name, self.role or self.holder)

    @property
    def subject_or_id(self) -> str:
        return str(self.id if self.holder is Holder.KEY else self.subject)

    def is_valid(self, now: datetime) -> bool:
        return self.revoked_at is None and (self.expires_at is None or now < self.expires_at)

    def require(self, permission: Permission) -> None:
        if permission not in self.permissions:
            raise ForbiddenError(f"This needs an API key with the permission {permission}.")


def member_actor(community: ObjectId, entrant: str) -> Actor:
    return Actor(community, f"{Holder.MEMBER}:{entrant}", Holder.MEMBER)


def key_lacks(actor: Actor, permission: Permission) -> bool:
    """Whether `actor` is an API key without it. A job that works for a key knows no more than its actor."""
    if actor.role != Holder.KEY:
        return False
    key = Credential.first(community=actor.community, id=object_id(actor.name.partition(":")[2]))
    return key is None or permission not in key.permissions


class Issued(NamedTuple):
    credential: Credential
    secret: str


class Caller(NamedTuple):
    credential: Credential
    state: State
    """The community's, as the credential was checked."""

    @property
    def version(self) -> int:
        return self.state.version


def issue(credential: Credential) -> Issued:
    """Store a new credential. Its secret names the community, and cannot be read again."""
    secret = f"laurel_{credential.holder}_{credential.community}_{secrets.token_hex(24)}"
    credential.digest, credential.hint, credential.created_at = digest_of(secret), secret[-4:], clock.now()
    return Issued(credential.insert(), secret)


def revoke(community: ObjectId, now: datetime, **conditions: object) -> int:
    """Call it inside a `change`, which is what makes every process forget these credentials."""
    return int(Credential.objects(community=community, revoked_at=None, **conditions).update(revoked_at=now))


def named_in(secret: str) -> tuple[str | None, ObjectId | None]:
    """The kind of holder and the community that a secret claims, valid or not."""
    parts = secret.split("_")
    return (parts[1], object_id(parts[2])) if len(parts) == 4 and secret.isascii() else (None, None)


def authenticate(secret: str, state: State | None = None) -> Caller:
    """`state` is one that this request has read already."""
    _, community = named_in(secret)
    if state is None or state.community != community:
        state = current_state(community) if community else None
    if state is None:
        raise _invalid()
    digest = digest_of(secret)
    credential = cached_credentials(state, [digest]).get(digest)
    if credential is None or not credential.is_valid(clock.now()):
        raise _invalid()
    return Caller(credential, state)


_credentials: RecordCache[str, Credential] = RecordCache(most=20_000)


def cached_credentials(state: State, digests: Iterable[str]) -> dict[str, Credential]:
    """Those of that community, valid or not. As of that state, or later."""

    def read(missing: list[str]) -> dict[str, Credential]:
        return {each.digest: each for each in Credential.each(community=state.community, digest__in=missing)}

    return _credentials.get(digests, (state.community.binary, state.version), read)


def digest_of(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


def _invalid() -> UnauthenticatedError:
    return UnauthenticatedError("The API key or token is unknown, expired or malformed. Use a current one.")
