"""Listing, counting and searching members, at a cost that does not grow with the community."""

import re
from collections.abc import Iterable, Iterator

from bson import ObjectId, Regex

from app.communities.directory import Directory
from app.communities.member_groups import MemberGroup, everyone
from app.communities.member_numbers import MemberCounter
from app.communities.members import (
    NUMBERS_ABOVE,
    Member,
    MemberDocument,
    Status,
    handle,
    load_members,
    member_id,
)
from app.rules.names import accentless_key, name_key
from app.storage.connection import Raw
from app.storage.documents import unpack
from app.storage.lanes import try_barrier
from app.storage.transactions import in_order

BY_NUMBER, BY_HANDLE, BY_WORD = (f"community_1_{name}_1" for name in ("number", "handles", "words"))
MOST_COUNTED_AGAIN = 500


def list_members(
    community: ObjectId,
    offset: int,
    limit: int,
    search: str | None = None,
    groups: Iterable[MemberGroup] = (),
    status: Status | None = None,
) -> tuple[list[Member], int]:
    """A page of members, oldest first, and how many there are. `search` is an id or the start of a name."""
    filters: Raw = {f"{each.kind}s": str(each.id) for each in groups if str(each.id) != everyone(community)}
    if status:  # Active is the default, and so is not stored.
        filters["status"] = {"$in": [None, status]} if status is Status.ACTIVE else status
    query = _present(community) | filters
    if search and search.strip():
        numbers = sorted(set(_matching(query, search.strip())))
        return _numbered(community, numbers[offset : offset + limit]), len(numbers)
    members = MemberDocument.collection()
    page = members.find(query, sort=[("number", 1)], skip=offset, limit=limit, hint=BY_NUMBER)
    total = members.count_documents(query, hint=BY_NUMBER) if filters else count_members(community)
    return unpack(page.to_list(), list[Member]), total


def search_members(community: ObjectId, text: str, limit: int) -> list[Member]:
    """The first matches, whole ones before the rest. It looks no further, however many there are."""
    numbers: dict[int, None] = {}
    for number in _matching(_present(community), text.strip(), limit):
        numbers[number] = None
        if len(numbers) == limit:
            break
    return _numbered(community, numbers)


def members_displayed_as(community: ObjectId, name: str) -> list[Member]:
    """All whose whole display name this is."""
    if not (words := accentless_key(name).split()):
        return []
    query = _present(community) | {"words": {"$exists": True, "$all": sorted(words, key=len, reverse=True)}}
    found = unpack(MemberDocument.collection().find(query, hint=BY_WORD).to_list(), list[Member])
    return [member for member in found if name_key(member.display_name or "") == name_key(name)]


def count_members(community: ObjectId) -> int:
    """Those who have not been erased. Older members are counted once, and that count is kept."""
    counter = MemberCounter.first(id=community)
    if counter is None:
        return 0
    members, last = MemberDocument.collection(), NUMBERS_ABOVE + counter.issued

    def numbered(**bounds: int) -> int:
        between = {f"${name}": bound for name, bound in bounds.items()}
        return members.count_documents({"community": community, "number": between}, hint=BY_NUMBER)

    if last - max(counter.counted_to, NUMBERS_ABOVE) > MOST_COUNTED_AGAIN:
        with in_order():
            # Numbers are drawn inside a lane, so past the barrier each is stored or never will be.
            if try_barrier(community) is not None:
                counted = counter.counted + numbered(gt=counter.counted_to, lte=last)
                MemberCounter.objects(id=community).update(counted_to=last, counted=counted)
                counter.counted_to, counter.counted = last, counted
    erased = members.count_documents(
        {"community": community, "handles": _starting("erased:")}, hint=BY_HANDLE
    )
    return counter.counted + numbered(gt=counter.counted_to) - erased


def has_fewer_members(community: ObjectId, than: int) -> bool:
    """With those who have been erased."""
    return (
        MemberDocument.collection().count_documents({"community": community}, limit=than, hint=BY_NUMBER)
        < than
    )


def _present(community: ObjectId) -> Raw:
    return {"community": community, "status": {"$ne": Status.DELETED}}


def _matching(query: Raw, text: str, limit: int = 0) -> Iterator[int]:
    """Members' numbers, some more than once. Each query names its index, or MongoDB may scan everyone."""
    whole = [member.id for member in Directory(query["community"], [text]).fitting(text)]
    spellings = {text, accentless_key(text)} - {""}
    names = [_starting(handle(kind, spelling)) for kind in ("username", "email") for spelling in spellings]
    words = [_starting(word) for word in sorted(set(accentless_key(text).split()), key=len, reverse=True)]
    for index, field, wanted in (
        ("_id_", "_id", whole and {"$in": whole}),
        (BY_WORD, "words", words and {"$exists": True, "$all": words}),
        (BY_HANDLE, "handles", {"$in": names}),
    ):
        if wanted:
            found = MemberDocument.collection().find(
                query | {field: wanted}, ["number"], limit=limit, hint=index
            )
            yield from (member["number"] for member in found)


def _starting(prefix: str) -> Regex[str]:
    """A Python pattern would carry the flag `u`, with which MongoDB reads the whole index."""
    return Regex(f"^{re.escape(prefix)}")


def _numbered(community: ObjectId, numbers: Iterable[int]) -> list[Member]:
    entrants = [str(member_id(community, number)) for number in numbers]
    found = load_members(community, entrants) if entrants else {}
    return [found[entrant] for entrant in entrants]
