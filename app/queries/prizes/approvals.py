"""What an approval of a period would release."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bson import ObjectId

from app.communities.members import Member, Status, load_members, load_memberships
from app.results.payouts import Payout, in_state
from app.results.periods import Period
from app.rules.holds import Hold
from app.rules.payouts import Entitlement, PayoutState
from app.rules.rewards import Reward
from app.storage.batches import batches
from app.storage.connection import Raw
from app.storage.documents import unpack

LEADERS_LISTED, MOST_LISTED = 10, 50


class Winner(NamedTuple):
    payout: Payout
    member: Member


@dataclass
class Held:
    payouts: int = 0
    total: Reward = field(default_factory=Reward)
    """That they have yet to be given."""
    reasons: Counter[Hold] = field(default_factory=Counter)
    suspended: int = 0
    listed: list[Winner] = field(default_factory=list)
    """The best ranks, and after them only those who need a closer look."""


def covered_by_approval(period: Period, as_of: int | None, names_winners: bool = False) -> Raw:
    """A query. Without a listing's `as_of`, nothing says that what arrives unasked was seen."""
    if as_of is not None:
        return {"version": {"$not": {"$gt": as_of}}}
    left: list[Raw] = [{"entitlement.holds": Hold.STALE}]
    if not names_winners:
        left += [
            {"entitlement.holds": Hold.SHARED_VALUE, "answer_keys": {"$exists": True}},
            {"entitlement.holds": Hold.SUSPENDED},
            {"entrant": {"$in": _held_and_suspended(period)}},
        ]
    return {"$nor": left}


def _held_and_suspended(period: Period) -> list[str]:
    """A payout that was held already does not note its winner's suspension."""
    where = {"community": period.community, "period": period.id} | in_state(PayoutState.HELD)
    held = (stored["entrant"] for stored in Payout.collection().find(where, ["entrant"]))
    return [entrant for some in batches(held, 1_000) for entrant in _suspended(period.community, some)]


def held_in(period: Period) -> Held:
    """As of the period's `lock`, like the approval that follows."""
    held, listed = Held(), list[ObjectId]()
    where = {"community": period.community, "period": period.id} | in_state(PayoutState.HELD)
    found = Payout.collection().find(
        where | covered_by_approval(period, period.lock), ["entitlement", "entrant"], sort=[("position", 1)]
    )
    for some in batches(found, 1_000):
        members = load_memberships(period.community, (stored["entrant"] for stored in some))
        for stored in some:
            entitlement = unpack(stored["entitlement"], Entitlement)
            is_suspended = members[stored["entrant"]].status is Status.SUSPENDED
            held.payouts += 1
            held.total += entitlement.shortfall.counted
            held.reasons.update(entitlement.holds)
            held.suspended += is_suspended
            is_usual = entitlement.holds == (Hold.APPROVAL,) and not is_suspended
            if len(listed) < (LEADERS_LISTED if is_usual else MOST_LISTED):
                listed.append(stored["_id"])
    payouts = list(Payout.each("position", community=period.community, id__in=listed)) if listed else []
    people = load_members(period.community, (payout.entrant for payout in payouts))
    held.listed = [Winner(payout, people[payout.entrant]) for payout in payouts]
    return held


def count_unseen(period: Period, as_of: int | None, entrants: Sequence[str] | None) -> int:
    """The held payouts that such an approval leaves."""
    unseen = {"$nor": [covered_by_approval(period, as_of, names_winners=entrants is not None)]}
    only = {} if entrants is None else {"entrant__in": entrants}
    return Payout.how_many(
        community=period.community, period=period.id, __raw__=in_state(PayoutState.HELD) | unseen, **only
    )


def suspended_winners(payouts: Sequence[Payout]) -> set[str]:
    held = [payout.entrant for payout in payouts if payout.entitlement.is_held]
    return _suspended(payouts[0].community, held) if held else set()


def _suspended(community: ObjectId, entrants: Sequence[str]) -> set[str]:
    members = load_memberships(community, entrants)
    return {entrant for entrant, member in members.items() if member.status is Status.SUSPENDED}
