"""Filling voucher pools, and handing out their codes."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from pymongo import UpdateOne

from app.journal.audit import Actor, audit
from app.journal.outbox import announce
from app.results.notices import pool_empty
from app.results.payouts import PAYOUT_LANE, Payout
from app.results.periods import Period
from app.results.vouchers import Voucher, VoucherPool, find_pool, pool_id
from app.rules.rewards import Reward
from app.storage.connection import Raw
from app.storage.documents import derived_id
from app.storage.lanes import Transaction, in_lane

MOST_CODES_AT_ONCE = 10_000
LONGEST_CODE = 500


class Filled(NamedTuple):
    pool: VoucherPool
    added: int
    duplicates: int
    """Codes that were skipped, because some pool of the community has or had them."""


def fill_pool(actor: Actor, name: str, codes: Sequence[str]) -> Filled:
    """Make the pool if need be. Safe to repeat."""
    community = actor.community
    by_id = {derived_id(community, "voucher", code): code for code in map(str.strip, codes)}

    def work(txn: Transaction) -> Filled:
        pool = VoucherPool.first(id=pool_id(community, name)) or VoucherPool(
            id=pool_id(community, name), community=community, name=name, created_at=txn.now
        )
        stored = Voucher.collection().find({"community": community, "_id": {"$in": [*by_id]}}, ["_id"])
        known = {each["_id"] for each in stored}
        new = [
            {"_id": each, "community": community, "pool": name, "number": number, "code": by_id[each]}
            for number, each in enumerate((each for each in by_id if each not in known), pool.added)
        ]
        if new:
            Voucher.collection().insert_many(new)
            pool.added, pool.left, pool.is_short = pool.added + len(new), pool.left + len(new), False
        pool.save()
        audit(actor, "vouchers.add", pool.id, pool=name, added=len(new))
        return Filled(pool, len(new), len(codes) - len(new))

    return in_lane(community, work, PAYOUT_LANE)


def empty_pool(actor: Actor, name: str) -> VoucherPool:
    """Remove the codes that nobody has been given."""

    def some(_: Transaction) -> VoucherPool:
        pool = find_pool(actor.community, name)
        if unused := [each["_id"] for each in _unused(pool, MOST_CODES_AT_ONCE)]:
            Voucher.collection().delete_many({"community": pool.community, "_id": {"$in": unused}})
            audit(actor, "vouchers.remove", pool.id, pool=name, removed=len(unused))
        pool.left = pool.left - len(unused) if unused else 0
        pool.save()
        return pool

    while (pool := in_lane(actor.community, some, PAYOUT_LANE)).left:
        pass
    return pool


def issue_codes(period: Period, payouts: Sequence[Payout]) -> list[Payout]:
    """Give each payout all the codes that it lacks, or else note its empty pool. Returns those served."""
    lacking = [(payout, payout.account.shortfall.vouchers) for payout in payouts]
    pools = {name: find_pool(period.community, name) for name in {n for _, some in lacking for n, _ in some}}
    takers: dict[str, list[Payout]] = {name: [] for name in pools}
    served, ran_out = [], set()
    for payout, vouchers in lacking:
        if short := next((pools[name] for name, count in vouchers if pools[name].left < count), None):
            payout.empty_pool = short.id
            ran_out.add(short.name)
            continue
        served.append(payout)
        for name, count in vouchers:
            pools[name].left -= count
            takers[name] += [payout] * count
    announce(period.community, [pool_empty(period, name) for name in ran_out if not pools[name].is_short])
    for name, pool in pools.items():
        _hand_out(pool, takers[name])
        pool.is_short |= name in ran_out
        pool.save()
    return served


def reclaim_codes(payout: Payout, reward: Reward) -> None:
    """The latest go first."""
    for name, count in reward.vouchers:
        held = Voucher.each(
            "-number", community=payout.community, payout=payout.id, pool=name, is_reclaimed__ne=True
        )
        taken = [each.id for each in islice(held, count)]
        Voucher.objects(community=payout.community, id__in=taken).update(is_reclaimed=True)


def _hand_out(pool: VoucherPool, takers: Sequence[Payout]) -> None:
    if takers:
        updates = [
            UpdateOne({"community": pool.community, "_id": voucher["_id"]}, {"$set": {"payout": payout.id}})
            for voucher, payout in zip(_unused(pool, len(takers)), takers, strict=True)
        ]
        Voucher.collection().bulk_write(updates)
        pool.issued += len(takers)


def _unused(pool: VoucherPool, limit: int) -> list[Raw]:
    unused = {"community": pool.community, "payout": None, "pool": pool.name}
    return Voucher.collection().find(unused, ["_id"], sort=[("number", 1)], limit=limit).to_list()
