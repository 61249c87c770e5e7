"""Digests of the names of erased members, so that the next night's file does not bring them back."""

from collections.abc import Collection

from bson import ObjectId
from mongoengine import ObjectIdField

from app.communities.directory import handles_of
from app.communities.members import Member
from app.rules.names import name_key
from app.storage.documents import Stored, derived_id, replacing


class ErasedName(Stored):
    """Its id is the digest. Nothing ties it to the member's numbers."""

    community: ObjectId = ObjectIdField(required=True)

    meta = {"collection": "erased_names", "indexes": ["community"]}


def remember_erased(member: Member) -> None:
    names = [*member.handles, *map(_as_display_name, filter(None, [member.display_name]))]
    digests = (derived_id(member.community, each) for each in names)
    ErasedName.collection().bulk_write(
        [replacing({"_id": each, "community": member.community}) for each in digests]
    )


def erased_among(community: ObjectId, references: Collection[str], by_display_name: bool = False) -> set[str]:
    """Those that once named a member who has been erased, whether or not they name another now."""
    if not references or not ErasedName.first(community=community):
        return set()
    digests = {
        each: [derived_id(community, name) for name in handles_of(community, each)] for each in references
    }
    for reference, each in digests.items() if by_display_name else ():
        each.append(derived_id(community, _as_display_name(reference)))
    wanted = [digest for each in digests.values() for digest in each]
    found = set(ErasedName.collection().distinct("_id", {"_id": {"$in": wanted}}))
    return {reference for reference, each in digests.items() if found.intersection(each)}


def _as_display_name(name: str) -> str:
    return f"displayName:{name_key(name)}"
