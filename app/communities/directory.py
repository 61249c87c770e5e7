"""Finding members by whatever people call them."""

from collections.abc import Iterable, Sequence

from bson import ObjectId

from app.communities.member_groups import unresolved
from app.communities.members import (
    NUMBERS_ABOVE,
    Member,
    handle,
    member_id,
    members_by_handle,
    spaced_handle,
)
from app.errors import InvalidError, NotFoundError
from app.storage.documents import object_id

KINDS = ("username", "externalId", "email", "id", "_id")


class Directory:
    """The members that some references may mean, read in one query."""

    def __init__(self, community: ObjectId, references: Iterable[str], with_erased: bool = False) -> None:
        """An erased member has only their ids left, and is found by them only `with_erased`."""
        self._community = community
        self._handles = {reference: handles_of(community, reference) for reference in references}
        for handles in self._handles.values() if with_erased else ():
            handles += [each.replace("id:", "erased:") for each in handles if each.startswith("id:")]
        self._members: dict[str, Member] = {}
        wanted = {each for handles in self._handles.values() for each in handles}
        for member in members_by_handle(community, wanted).values():
            self.add(member)

    def add(self, member: Member) -> None:
        self._members.update(dict.fromkeys(member.handles, member))

    def remove(self, member: Member) -> None:
        for each in member.handles:
            self._members.pop(each, None)

    def fitting(self, reference: str) -> list[Member]:
        fits = (self._members[each] for each in self._held(reference))
        return list({member.number: member for member in fits}.values())

    def get(self, reference: str) -> Member | None:
        fits = self.fitting(reference)
        if len(fits) > 1:
            choices = " or ".join(self._held(reference))
            raise InvalidError(f"{reference} fits more than one member; write {choices}.", "AMBIGUOUS_USER")
        return fits[0] if fits else None

    def __getitem__(self, reference: str) -> Member:
        member = self.get(reference)
        if member is None:
            raise unknown_member(reference)
        return member

    def _held(self, reference: str) -> list[str]:
        handles = self._handles.get(reference) or handles_of(self._community, reference)
        held = [each for each in handles if each in self._members]
        if len(held) > 1 and held[1].startswith("username:"):
            del held[1]  # The username with this exact spacing came first, and wins.
        return held


def split_reference(reference: str) -> tuple[str | None, str]:
    """`externalId:1001` says which kind of name it is; `1001` does not."""
    kind, colon, text = reference.partition(":")
    return (kind, text) if colon and kind in KINDS else (None, reference)


def find_member(community: ObjectId, reference: str) -> Member:
    return Directory(community, [reference])[reference]


def resolve_members(
    community: ObjectId, references: Sequence[str], field: str, with_erased: bool = False
) -> tuple[str, ...]:
    """Entrant ids for a list in a request. `field` is what an error calls the list."""
    directory = Directory(community, references, with_erased)
    entrants = []
    for index, reference in enumerate(references):
        try:
            member = directory.get(reference)
        except InvalidError as error:
            raise InvalidError(f"{field}[{index}]: {error.detail}", error.code) from None
        if member is None:
            raise unresolved(f"{field}[{index}]")
        entrants.append(member.entrant)
    return tuple(dict.fromkeys(entrants))


def unknown_member(reference: str) -> NotFoundError:
    return NotFoundError(f"No member of this community is known as {reference}.", "USER_NOT_FOUND")


def handles_of(community: ObjectId, reference: str) -> list[str]:
    kind, text = split_reference(reference)
    handles = [handle(each, text) for each in ("username", "externalId") if kind in (None, each)]
    if kind in (None, "username") and (spaced := spaced_handle(text)) != handles[0]:
        handles.insert(0, spaced)
    if kind in (None, "email") and "@" in text:
        handles.append(handle("email", text))
    if kind in (None, "id") and text.isdigit():
        handles.append(handle("id", text))
    if kind in (None, "_id") and (identifier := object_id(text)):
        number = NUMBERS_ABOVE + int.from_bytes(identifier.binary[7:])
        if member_id(community, number) == identifier:
            handles.append(handle("id", str(number)))
    return handles
