"""How far a community has got. Each request reads this once, and may then use what its process has cached."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from bson import ObjectId

from app.communities.community import Community
from app.communities.members import Member, load_members
from app.storage.coalescing import shared_read
from app.storage.connection import Raw
from app.storage.lanes import Lane
from app.storage.record_cache import RecordCache


class State(NamedTuple):
    community: ObjectId
    version: int
    """Moves with its boards, fields and credentials."""
    edits: int
    """Moves with its members, entries and payouts."""
    lanes: tuple[int, ...]
    """One of them moves with each edit and each score."""


@shared_read
def current_state(community: ObjectId) -> State | None:
    """None for an unknown community. It includes every write that has been acknowledged."""
    versioned = [{"$match": {"_id": community}}, {"$project": {"version": True}}]
    stages: list[Raw] = [
        {"$match": {"community": community}},
        {"$unionWith": {"coll": Community.collection().name, "pipeline": versioned}},
    ]
    found = {each.get("number"): each for each in Lane.collection().aggregate(stages)}
    if (stored := found.pop(None, None)) is None:
        return None
    lanes = [found[number] for number in range(len(found))]
    edits = sum(lane.get("edits", 0) for lane in lanes)
    return State(community, stored["version"], edits, tuple(lane["sequence"] for lane in lanes))


def state_of(community: ObjectId, known: State | None) -> State:
    """For a community that exists. It is read only if the request has not read it yet."""
    state = known or current_state(community)
    assert state is not None
    return state


_members: RecordCache[str, Member] = RecordCache(most=50_000)


def cached_members(state: State, entrants: Iterable[str]) -> dict[str, Member]:
    """As of that state, or later."""
    return _members.get(
        entrants, (state.community.binary, state.edits), partial(load_members, state.community)
    )
