"""Members who are made on first mention, by an event, an entry or a file."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from bson import ObjectId
from msgspec import structs

from app.communities.directory import Directory, split_reference, unknown_member
from app.communities.member_numbers import new_members
from app.communities.members import LONGEST_USERNAME, Member, handle, insert_members, members_by_handle
from app.errors import ConflictError, InvalidError
from app.journal.audit import Actor, audit
from app.storage.clock import clock
from app.storage.lanes import Transaction, in_lane
from app.storage.pipelining import OrderedSection


class Name(NamedTuple):
    username: str
    external_id: str | None = None


class Newcomers(Directory):
    """A directory that can also make a member of each of the `creatable` references."""

    def __init__(self, community: ObjectId, references: Collection[str], creatable: Collection[str]) -> None:
        usernames = (
            f"username:{text}" for kind, text in map(split_reference, creatable) if kind == "externalId"
        )
        super().__init__(community, {*references, *usernames})
        self._creatable = creatable
        self._blanks: list[Member] = []
        self._made: list[Member] = []

    def names_for(self, reference: str) -> Name:
        """The username and external id of the member that an unknown reference makes."""
        kind, text = split_reference(reference)
        if kind not in (None, "username", "externalId"):
            raise unknown_member(reference)
        if not text.strip() or len(text) > LONGEST_USERNAME:
            raise InvalidError(f"user must be 1 to {LONGEST_USERNAME} characters long to become a username.")
        if kind == "externalId" and self.get(f"username:{text}"):
            raise ConflictError(f"Another member has the username {text}.", "USER_EXISTS")
        return Name(text, text if kind == "externalId" else None)

    def make(self, reference: str) -> Member:
        username, external_id = self.names_for(reference)
        if not self._blanks:
            wanted = sum(not self.fitting(each) for each in self._creatable)
            self._blanks = new_members(self._community, wanted, clock.now())[::-1]
        member = structs.replace(self._blanks.pop(), username=username, external_id=external_id)
        self.add(member)
        self._made.append(member)
        return member

    def save(self) -> None:
        insert_members(self._made)


def add_members(actor: Actor, names: Sequence[Name], in_order: OrderedSection) -> list[tuple[int, bool]]:
    """Returns each one's number, and whether they are new: someone may have taken a name in the meantime."""
    handles = [
        handle("externalId", each.external_id) if each.external_id else handle("username", each.username)
        for each in names
    ]

    def work(txn: Transaction) -> list[tuple[int, bool]]:
        with in_order:
            blanks = dict(zip(handles, new_members(txn.community, len(names), txn.now), strict=True))
        taken = members_by_handle(txn.community, set(handles))
        new = [
            structs.replace(blanks[each], username=name.username, external_id=name.external_id)
            for each, name in zip(handles, names, strict=True)
            if each not in taken
        ]
        if new:
            insert_members(new)
            audit(actor, "users.upsert", actor.community, created=len(new), updated=0)
        return [(taken.get(each, blank).number, each not in taken) for each, blank in blanks.items()]

    return in_lane(actor.community, work)
