"""In format 1, only a payout's history says which thing was given and which prize was cancelled."""

from collections.abc import Iterator

from msgspec import structs
from pymongo import ReplaceOne

from app.communities.members import Status, load_members
from app.results.archive import Revision, rows_of
from app.results.payouts import Payout
from app.rules.holds import Hold
from app.rules.payouts import RELEASED, Entitlement, PayoutState
from app.rules.prizes import Award, TiePolicy
from app.rules.rewards import Reward
from app.storage.batches import batches
from app.storage.clock import clock

OF_FORMAT_1 = {"entitlement.is_delivered": {"$exists": True}}
REASON = "The upgrade to format 2 worked its state out again."


def migrate_payouts() -> None:
    split = {"prizes.tie_policy": TiePolicy.SPLIT, "prizes.pools_everything": {"$exists": False}}
    Revision.collection().update_many(split, {"$set": {"prizes.pools_everything": True}})
    for stored in batches(Payout.collection().find(OF_FORMAT_1), 1_000):
        payouts = [Payout._from_son(each) for each in stored]
        erased = set(_erased(payouts))
        for payout, old in zip(payouts, stored, strict=True):
            _migrate(payout, old["entitlement"]["is_approved"], payout.entrant in erased)
        Payout.collection().bulk_write(
            [ReplaceOne({"community": p.community, "_id": p.id} | OF_FORMAT_1, p.to_mongo()) for p in payouts]
        )


def _erased(payouts: list[Payout]) -> Iterator[str]:
    for community in {payout.community for payout in payouts}:
        members = load_members(community, (each.entrant for each in payouts if each.community == community))
        yield from (entrant for entrant, member in members.items() if member.status is Status.DELETED)


def _migrate(payout: Payout, is_approved: bool, is_erased: bool) -> None:
    things: list[str] = []
    cancelled: list[Award] = []
    holds = () if is_approved else (Hold.APPROVAL,)
    is_overruled = False
    for entry in payout.history:
        if entry.what == "paid" and not entry.owed:
            things += _award(payout, entry.revision).owed.named
        elif entry.what == "cancelled":
            cancelled.append(_award(payout, entry.revision))
        is_overruled = entry.what == "cancelled" or (is_overruled and entry.what != "approved")
    entitlement = structs.replace(
        payout.entitlement,
        credited=payout.entitlement.credited + Reward(named=tuple(things)),
        cancelled_awards=tuple(cancelled),
        holds=(Hold.CANCELLED_BEFORE,) if is_overruled else holds,
    )
    entitlement = entitlement.erased() if is_erased else _held_if_newly_due(entitlement, payout.state)
    if entitlement.state is payout.state:
        payout.take(entitlement)
    else:
        payout.record(entitlement, "upgraded", clock.now(), reason=REASON)


def _held_if_newly_due(entitlement: Entitlement, was: PayoutState) -> Entitlement:
    """Staff may have handed over a thing that format 1 wrongly showed as paid."""
    return (
        entitlement.held(Hold.REPLACES_ITEM)
        if entitlement.state in RELEASED and was not in RELEASED
        else entitlement
    )


def _award(payout: Payout, number: int) -> Award:
    revision = Revision.one(community=payout.community, period=payout.period, number=number)
    award = rows_of(revision, [payout.entrant])[payout.entrant].award
    assert award is not None
    return award
