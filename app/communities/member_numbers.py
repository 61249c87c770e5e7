"""Issuing numbers to new members."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, timedelta

from bson import ObjectId
from mongoengine import IntField
from pymongo import ReturnDocument

from app.communities.members import NUMBERS_ABOVE, Member, member_id
from app.storage.documents import Stored
from app.storage.transactions import detached

MOST_NUMBERS = 2**39

_provisional = ContextVar[Iterator[int] | None]("provisional_numbers", default=None)


class MemberCounter(Stored):
    issued: int = IntField(required=True)
    counted_to: int = IntField(default=0)
    counted: int = IntField(default=0)
    """How many members have a number up to `counted_to`. No more can come, and erased ones stay stored."""

    meta = {"collection": "member_counters"}


@contextmanager
def provisional_numbers() -> Iterator[None]:
    """Members who are made in this block will never be stored, so they use up no numbers."""
    outer = _provisional.set(itertools.count(NUMBERS_ABOVE + MOST_NUMBERS))
    try:
        yield
    finally:
        _provisional.reset(outer)


def new_members(community: ObjectId, count: int, now: datetime) -> list[Member]:
    """Numbered, but not yet named or stored."""
    if not count:
        return []
    numbers = (
        itertools.islice(provisional, count)
        if (provisional := _provisional.get())
        else _issue_numbers(community, count)
    )
    return [
        Member(
            id=member_id(community, number), community=community, number=number, username="", created_at=now
        )
        for number in numbers
    ]


def skip_numbers(community: ObjectId, lost: timedelta) -> None:
    """Pass over every number that may have been issued in a stretch of time whose records are lost.

    The share of the free numbers that is skipped grows with that time, at first by 35,000 numbers a second,
    and never reaches all. So a later restore of the same backup also passes what an earlier one issued.
    """
    counter = MemberCounter.first(id=community)
    free = MOST_NUMBERS - (counter.issued if counter else 0)
    _issue_numbers(community, int(free * (lost / (lost + timedelta(days=180)))))


def _issue_numbers(community: ObjectId, count: int) -> range:
    # Outside the transaction, where every creator would conflict. An abort only leaves a gap.
    with detached():
        counter = MemberCounter.collection().find_one_and_update(
            {"_id": community},
            {"$inc": {"issued": count}},
            upsert=True,
            return_document=ReturnDocument.AFTER,
        )
    assert counter is not None
    last = NUMBERS_ABOVE + counter["issued"]
    return range(last - count + 1, last + 1)
