"""Filling voucher pools, and handing out their codes."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from bson import ObjectId
from pymongo import UpdateOne

from app.boards.board import Kind
from app.boards.catalog import catalog
from app.errors import ConflictError
from app.journal.audit import Actor, audit
from app.journal.outbox import announce
from app.queries.prizes.to_send import stocks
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


class Confirmed(NamedTuple):
    pool: VoucherPool
    confirmed: int
    skipped: int
    """Codes that were not set aside in this pool."""


def fill_pool(actor: Actor, name: str, codes: Sequence[str]) -> Filled:
    """Make the pool if need be. Safe to repeat."""
    community = actor.community
    by_id = _by_id(community, codes)

    def work(txn: Transaction) -> Filled:
        pool = VoucherPool.first(id=pool_id(community, name)) or VoucherPool(
            id=pool_id(community, name), community=community, name=name, created_at=txn.now
        )
        stored = Voucher.collection().find({"community": community, "_id": {"$in": [*by_id]}}, ["_id"])
        known = {each["_id"] for each in stored}
        if new := [each for each in by_id if each not in known]:
            Voucher.collection().insert_many(
                {"_id": each, "community": community, "pool": name, "number": number, "code": by_id[each]}
                for each, number in zip(new, pool.stock(len(new)), strict=True)
            )
        pool.is_deleted = None
        pool.save()
        audit(actor, "vouchers.add", pool.id, pool=name, added=len(new))
        return Filled(pool, len(new), len(codes) - len(new))

    return in_lane(community, work, PAYOUT_LANE)


def confirm_unused(actor: Actor, name: str, codes: Sequence[str]) -> Confirmed:
    """Put codes that a restore has set aside back in use, on a person's word. Safe to repeat."""
    community = actor.community

    def work(_: Transaction) -> Confirmed:
        pool = find_pool(community, name)
        named = {"_id": {"$in": [*_by_id(community, codes)]}, "number": {"$lt": pool.usable_from}}
        if found := Voucher.collection().find(_free(pool) | named, ["_id"], sort=[("number", 1)]).to_list():
            _update(community, found, [{"number": number} for number in pool.stock(len(found))])
            pool.set_aside -= len(found)
            pool.save()
            audit(actor, "vouchers.confirm", pool.id, pool=name, confirmed=len(found))
        return Confirmed(pool, len(found), len(codes) - len(found))

    return in_lane(community, work, PAYOUT_LANE)


def empty_pool(actor: Actor, name: str) -> VoucherPool:
    """Remove the codes that nobody has been given. Those set aside stay, so that no file brings them back."""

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


def delete_pool(actor: Actor, name: str) -> None:
    """Only an empty one that no campaign names and nobody waits for. Winners keep their codes."""

    def work(txn: Transaction) -> None:
        pool = find_pool(actor.community, name)
        for board in catalog(actor.community).boards(Kind.CAMPAIGN):
            campaign = board.definition
            rows = (
                *campaign.prize_rows,
                *(campaign.award_rows or ()),
                *(campaign.teams.prize_rows if campaign.teams else ()),
            )
            if any(row.voucher_pool == name for row in rows):
                raise ConflictError("A prize of {board} names this pool.", "POOL_IN_USE", board=board.name)
        if any(stock.owed for stock in stocks(actor.community, txn.now) if stock.pool.id == pool.id):
            raise ConflictError("Winners are still owed codes from this pool.", "POOL_IN_USE")
        if pool.left:
            raise ConflictError("This pool has unused codes. Empty it first.", "POOL_IN_USE")
        pool.is_deleted = True
        pool.save()
        audit(actor, "vouchers.delete", pool.id, pool=name)

    in_lane(actor.community, work, PAYOUT_LANE)


def issue_codes(period: Period, payouts: Sequence[Payout]) -> list[Payout]:
    """Give each payout all the codes that it lacks, or else note its empty pool. Returns those served."""
    lacking = [(payout, payout.entitlement.to_credit.vouchers) for payout in payouts]
    pools = {name: find_pool(period.community, name) for name in {n for _, some in lacking for n, _ in some}}
    takers: dict[str, list[Payout]] = {name: [] for name in pools}
    reclaimed = _reclaimed(period.community, [payout.id for payout, vouchers in lacking if vouchers])
    served, returned, ran_out = [], [], set()
    for payout, vouchers in lacking:
        own = {name: reclaimed[payout.id, name][:count] for name, count in vouchers}
        new = [(name, count - len(own[name])) for name, count in vouchers]
        if short := next((pools[name] for name, count in new if pools[name].left < count), None):
            payout.empty_pool = short.id
            ran_out.add(short.name)
            continue
        served.append(payout)
        for name, count in new:
            pools[name].left -= count
            takers[name] += [payout] * count
            returned += own[name]
    if returned:
        Voucher.objects(community=period.community, id__in=returned).update(is_reclaimed=False)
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


def _reclaimed(
    community: ObjectId, payouts: Sequence[ObjectId]
) -> defaultdict[tuple[ObjectId | None, str], list[ObjectId]]:
    """By payout and pool. Their winners know these codes, so a new one would be a second."""
    codes = defaultdict(list)
    for each in (
        Voucher.each("number", community=community, payout__in=payouts, is_reclaimed=True) if payouts else ()
    ):
        codes[each.payout, each.pool].append(each.id)
    return codes


def _hand_out(pool: VoucherPool, takers: Sequence[Payout]) -> None:
    if takers:
        _update(pool.community, _unused(pool, len(takers)), [{"payout": payout.id} for payout in takers])
        pool.issued += len(takers)


def _update(community: ObjectId, vouchers: Sequence[Raw], values: Sequence[Raw]) -> None:
    Voucher.collection().bulk_write(
        [
            UpdateOne({"community": community, "_id": voucher["_id"]}, {"$set": each})
            for voucher, each in zip(vouchers, values, strict=True)
        ]
    )


def _by_id(community: ObjectId, codes: Sequence[str]) -> dict[ObjectId, str]:
    return {derived_id(community, "voucher", code): code for code in map(str.strip, codes)}


def _free(pool: VoucherPool) -> Raw:
    return {"community": pool.community, "payout": None, "pool": pool.name}


def _unused(pool: VoucherPool, limit: int) -> list[Raw]:
    usable = _free(pool) | {"number": {"$gte": pool.usable_from}}
    return Voucher.collection().find(usable, ["_id"], sort=[("number", 1)], limit=limit).to_list()
