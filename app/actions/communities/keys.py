"""Issuing and revoking API keys and member tokens."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from bson import ObjectId

from app.communities.community import Change, change
from app.communities.credentials import (
    PRIZE_PERMISSIONS,
    Credential,
    Holder,
    Issued,
    Permission,
    issue,
    revoke,
)
from app.communities.links import Link, Purpose
from app.communities.members import Member, Status
from app.errors import ConflictError, InvalidError, NotFoundError
from app.journal.audit import Actor, audit
from app.storage.clock import clock
from app.storage.documents import object_id
from app.storage.transactions import transact

TOKEN_LIFETIME = timedelta(hours=1)


def create_key(
    actor: Actor,
    permissions: Iterable[Permission],
    name: str = "",
    expires_at: datetime | None = None,
    owner: str | None = None,
) -> Issued:
    granted = tuple(dict.fromkeys(permissions))
    if not granted:
        raise InvalidError("A key needs at least one permission.")
    if expires_at and expires_at <= clock.now():
        raise InvalidError("The key's expiry must lie in the future.")

    def work() -> Issued:
        key = Credential(
            community=actor.community,
            holder=Holder.KEY,
            name=name,
            subject=owner,
            permissions=granted,
            expires_at=expires_at,
        )
        issued = issue(key)
        audit(actor, "keys.create", key.id, name=name, permissions=granted, owner=owner)
        return issued

    return transact(work)


def list_keys(community: ObjectId) -> list[Credential]:
    return list(Credential.each("id", community=community, holder=Holder.KEY))


def revoke_key(actor: Actor, reference: str) -> None:
    def work(changing: Change) -> None:
        identifier = object_id(reference)
        if not (identifier and Credential.first(community=actor.community, holder=Holder.KEY, id=identifier)):
            raise NotFoundError(f"No API key has the id {reference}.", "KEY_NOT_FOUND")
        revoke(actor.community, changing.now, id=identifier)
        audit(actor, "keys.revoke", reference)

    change(actor.community, work)


def create_token(
    member: Member, lifetime: timedelta = TOKEN_LIFETIME, granted: Iterable[Permission] = Permission
) -> Issued:
    """Whoever issues a token can use it, so it opens no prize that the `granted` permissions do not."""
    if member.status is not Status.ACTIVE:
        raise ConflictError(f"This member is {member.status}, and cannot be given a token.", "USER_SUSPENDED")
    expires_at = clock.now() + lifetime
    return issue(
        Credential(
            community=member.community,
            holder=Holder.MEMBER,
            subject=member.entrant,
            expires_at=expires_at,
            withheld=tuple(sorted(PRIZE_PERMISSIONS.difference(granted))),
        )
    )


def revoke_tokens(actor: Actor, member: Member, sparing: ObjectId | None = None) -> int:
    """End a member's tokens and links, on every node at once. Returns how many were still good."""

    def work(changing: Change) -> int:
        live = {"holder": Holder.MEMBER, "subject": member.entrant, "expires_at__gt": changing.now}
        revoked = revoke(actor.community, changing.now, **live)
        links = {"member": member.entrant, "purpose__ne": Purpose.STOP_MAIL, "expires_at__gt": changing.now}
        revoked += int(Link.objects(community=actor.community, id__ne=sparing, **links).delete())
        if revoked:
            audit(actor, "tokens.revoke", member.id, revoked=revoked)
        return revoked

    return change(actor.community, work)
