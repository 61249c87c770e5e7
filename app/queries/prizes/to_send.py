"""What staff must send, and whether their voucher pools will last."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from bson import ObjectId

from app.boards.board import Board
from app.boards.entries import largest_team
from app.communities.members import Member, load_members
from app.results.payouts import Payout
from app.results.periods import Period
from app.results.vouchers import VoucherPool
from app.rules.costs import period_cost
from app.rules.divisions import Division
from app.rules.payouts import UNPAID, Entitlement, PayoutState
from app.rules.rewards import Reward
from app.standings.seats import tier_fills
from app.storage.batches import batches
from app.storage.connection import Raw
from app.storage.documents import unpack

LOW_SHARE = 10
"""A pool in use is low with less than one code in this many left."""


class Unsent(NamedTuple):
    """A payout that awaits delivery."""

    payout: Payout
    member: Member
    board: Board
    period: Period


class Stock(NamedTuple):
    pool: VoucherPool
    owed: int
    """Codes that winners have yet to be given."""
    coming: int
    """Codes that the open periods offer."""

    @property
    def is_low(self) -> bool:
        left = self.pool.left
        return left < self.owed + self.coming or (
            bool(self.coming) and left * LOW_SHARE < self.pool.issued + left
        )


def unsent_prizes(community: ObjectId, offset: int = 0, limit: int = 0) -> Iterator[Unsent]:
    """Oldest first, across boards."""
    waiting = Payout.objects(state=PayoutState.AWAITING_DELIVERY, community=community)
    in_order = waiting.order_by("created_at", "position", "id").allow_disk_use(True).skip(offset).limit(limit)
    # A query set starts again each time that it is iterated over.
    for payouts in batches((each for each in in_order.no_cache()), 1_000):
        members = load_members(community, (payout.entrant for payout in payouts))
        periods = {each.id: each for each in Period.each(id__in=list({payout.period for payout in payouts}))}
        boards = {each.id: each for each in Board.each(id__in=list({payout.board for payout in payouts}))}
        for payout in payouts:
            yield Unsent(payout, members[payout.entrant], boards[payout.board], periods[payout.period])


def total_to_deliver(community: ObjectId) -> Reward:
    waiting = {"state": PayoutState.AWAITING_DELIVERY, "community": community}
    return sum((entitlement.to_deliver for entitlement in _entitlements(waiting)), Reward())


def stocks(community: ObjectId, now: datetime) -> list[Stock]:
    """By name."""
    pools = list(VoucherPool.each("name", community=community))
    if not pools:
        return []
    unpaid = {
        "state": {"$in": UNPAID},
        "community": community,
        "entitlement.award.reward.vouchers": {"$exists": True},
    }
    owed = dict(sum((entitlement.shortfall for entitlement in _entitlements(unpaid)), Reward()).vouchers)
    running = (
        board
        for board in Board.each(community=community, is_deleted=False)
        if not board.timeline.has_ended(now)
    )
    coming = dict(sum((_on_offer(board, now) for board in running), Reward()).vouchers)
    listed = (pool for pool in pools if not pool.is_deleted or pool.name in owed)
    return [Stock(pool, owed.get(pool.name, 0), coming.get(pool.name, 0)) for pool in listed]


def _on_offer(board: Board, now: datetime) -> Reward:
    """If the largest team wins, and a league has the groups that it has now, or at least one."""
    cost = period_cost(board.terms)
    total = cost.fixed
    if cost.each_teammate.vouchers:
        total += cost.each_teammate * max(1, largest_team(board.community, board.id))
    if any(reward.vouchers for _, reward in cost.each_group):
        period = board.period_id(next(board.timeline.onward(now)).span)
        groups = {fill.tier: fill.groups for fill in tier_fills(board.community, period)} or {0: 1}
        for tier, count in groups.items():
            total += board.terms.prizes_in(Division(tier, 1).code).cost * count
    return total


def _entitlements(query: Raw) -> Iterator[Entitlement]:
    for stored in Payout.collection().find(query, ["entitlement"]):
        yield unpack(stored["entitlement"], Entitlement)
