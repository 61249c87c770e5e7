"""Profiles applied to members within one transaction, each seeing those before it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, TypedDict, cast

from msgspec import structs

from app.communities.credentials import Permission, key_lacks
from app.communities.directory import Directory
from app.communities.mailing import mails_links
from app.communities.member_groups import MemberGroupKind, MemberGroups, everyone
from app.communities.member_numbers import new_members, provisional_numbers
from app.communities.members import Member, Status, insert_members, replace_members
from app.errors import ConflictError, ForbiddenError, InvalidError, LaurelError
from app.journal.audit import Actor
from app.standings.refresh import PendingRefresh, request_refresh
from app.storage.lanes import Transaction, rehearsal


class Profile(TypedDict, total=False):
    """What is to be set. Roles and tags go by name or id."""

    username: str
    email: str | None
    display_name: str | None
    external_id: str | None
    status: Status
    roles: Sequence[str]
    tags: Sequence[str]
    tier: str | int | None
    level: str | int | None
    badges: Sequence[str]


class Upserted(NamedTuple):
    created: int
    updated: int
    rejected: dict[int, LaurelError]


class Roster:
    def __init__(self, txn: Transaction, actor: Actor, profiles: Sequence[Profile], *references: str) -> None:
        self._txn, self._actor = txn, actor
        self.directory = Directory(
            txn.community, [*references, *(each for p in profiles for each in references_of(p))]
        )
        needs_groups = any(profile.get("roles") or profile.get("tags") for profile in profiles)
        self._groups = MemberGroups(txn.community) if needs_groups else None
        unmatched = sum(self.match(profile) is None for profile in profiles) if not references else 0
        self._blanks = new_members(txn.community, unmatched, txn.now)[::-1]
        self._originals: dict[str, Member | None] = {}
        self._latest: dict[str, Member] = {}

    def match(self, profile: Profile) -> Member | None:
        return member_with(profile, self.directory)

    def upsert(self, profiles: Sequence[Profile]) -> Upserted:
        created, rejected = 0, {}
        for index, profile in enumerate(profiles):
            try:
                if member := self.match(profile):
                    self.update(member, profile)
                else:
                    self.create(profile)
                    created += 1
            except LaurelError as error:
                rejected[index] = error
        return Upserted(created, len(profiles) - created - len(rejected), rejected)

    def create(self, profile: Profile) -> Member:
        if "username" not in profile:
            raise InvalidError("username is required for a new member.")
        self._blanks = self._blanks or new_members(self._txn.community, 1, self._txn.now)
        member = self._checked(structs.replace(self._blanks[-1], **self._changes(profile)))
        self._blanks.pop()
        return self._keep(None, member)

    def update(self, member: Member, profile: Profile) -> Member:
        new = member.changed(self._txn.now, **self._changes(profile))
        if new.email and new.email.lower() != (member.email or "").lower():
            self._check_may_readdress(member)
        return self._keep(member, self._checked(new))

    @property
    def moved(self) -> list[tuple[Member, Member]]:
        """Before and after, for those whose status or groups have changed."""
        pairs = ((self._originals[entrant], new) for entrant, new in self._latest.items())
        return [(old, new) for old, new in pairs if old and old.history != new.history]

    def save(self) -> PendingRefresh | None:
        pairs = [(self._originals[entrant], new) for entrant, new in self._latest.items()]
        insert_members([new for old, new in pairs if old is None])
        replace_members([new for old, new in pairs if old and old != new])
        if not (moved := self.moved):
            return None
        groups = {each for old, new in moved for each in {*old.roles, *old.tags} ^ {*new.roles, *new.tags}}
        has_new_status = any(old.status is not new.status for old, new in moved)
        return request_refresh(self._txn, [new.entrant for _, new in moved], () if has_new_status else groups)

    def _changes(self, profile: Profile) -> dict[str, object]:
        changes = dict(profile)
        for kind, field in ((MemberGroupKind.ROLE, "roles"), (MemberGroupKind.TAG, "tags")):
            if field in profile:
                references = cast(Sequence[str], changes[field])
                ids = self._groups.resolve(kind, references, field) if self._groups else ()
                changes[field] = tuple(each for each in ids if each != everyone(self._txn.community))
        if "badges" in profile:
            changes["badges"] = tuple(profile["badges"])
        return changes

    def _check_may_readdress(self, member: Member) -> None:
        """Whoever chooses the address gets the member's links, which open all of their prizes."""
        if self._lacks_payouts and (member.has_signed_up or self._mails_links):
            raise ForbiddenError(
                "Links that sign this member in go to their email, "
                "so changing it needs an API key with the permission payouts."
            )

    @cached_property
    def _lacks_payouts(self) -> bool:
        return key_lacks(self._actor, Permission.PAYOUTS)

    @cached_property
    def _mails_links(self) -> bool:
        return mails_links(self._txn.community)

    def _checked(self, member: Member) -> Member:
        for each in (f"username:{member.username}", *member.handles):
            if (holder := self.directory.get(each)) and holder.id != member.id:
                kind, _, text = each.partition(":")
                raise ConflictError(f"Another member has the {kind} {text}.", "USER_EXISTS")
        return member

    def _keep(self, old: Member | None, new: Member) -> Member:
        if old:
            self.directory.remove(old)
        self.directory.add(new)
        self._originals.setdefault(new.entrant, old)
        self._latest[new.entrant] = new
        return new


def foresee_upsert(actor: Actor, profiles: Sequence[Profile]) -> Upserted:
    with provisional_numbers():
        return Roster(rehearsal(actor.community), actor, profiles).upsert(profiles)


def member_with(profile: Profile, directory: Directory) -> Member | None:
    """The one whom an upsert of it updates."""
    external_id, username = profile.get("external_id"), profile.get("username")
    if external_id and (member := directory.get(f"externalId:{external_id}")):
        return member
    member = directory.get(f"username:{username}") if username else None
    # The same username under another external id is someone else, and must not take this one over.
    return None if member and external_id and member.external_id else member


def references_of(profile: Profile) -> list[str]:
    given = {
        "username": profile.get("username"),
        "email": profile.get("email"),
        "externalId": profile.get("external_id"),
    }
    return [f"{kind}:{text}" for kind, text in given.items() if text]
