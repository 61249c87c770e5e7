"""Whom a member compares themselves with. The friendship need not be returned."""

from collections.abc import Sequence

from bson import ObjectId
from mongoengine import ObjectIdField

from app.communities.members import Member
from app.storage.documents import Stored, value_field

MOST_FRIENDS = 1_000


class Friends(Stored):
    """Stored under its member's id."""

    community: ObjectId = ObjectIdField(required=True)
    entrants: tuple[str, ...] = value_field(tuple[str, ...], default=())

    meta = {"collection": "friends"}


def set_friends(member: Member, entrants: Sequence[str]) -> list[str]:
    others = [entrant for entrant in entrants if entrant != member.entrant]
    Friends.collection().update_one(
        {"community": member.community, "_id": member.id}, {"$set": {"entrants": others}}, upsert=True
    )
    return others


def friends_of(member: Member) -> tuple[str, ...]:
    friends = Friends.first(community=member.community, id=member.id)
    return friends.entrants if friends else ()
