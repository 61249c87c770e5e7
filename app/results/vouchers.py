"""Pools of voucher codes. A code is stored here alone, so nothing that shows a payout can leak it."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from bson import ObjectId
from mongoengine import BooleanField, DateTimeField, IntField, ObjectIdField, StringField

from app.errors import Field, InvalidError, NotFoundError
from app.rules.rewards import Reward
from app.storage.documents import Stored, derived_id

POOL_NAME = (r"[^\s/]([^/]*[^\s/])?", "cannot hold a slash, nor begin or end with a space.")


class VoucherPool(Stored):
    """Its id is its `pool_id`. It and its codes change only in the lane of payouts."""

    community: ObjectId = ObjectIdField(required=True)
    name: str = StringField(required=True)
    added: int = IntField(default=0)
    """The number of the next code."""
    left: int = IntField(default=0)
    set_aside: int = IntField(default=0)
    """Codes that were free in a restored backup, and so may have been given since. They are not in `left`."""
    usable_from: int = IntField(default=0)
    """The free codes with lower numbers are those that are set aside."""
    issued: int = IntField(default=0)
    is_short: bool = BooleanField(default=False)
    """Whether a payout has found too few codes here since it was last filled."""
    is_deleted: bool | None = BooleanField()
    """It stays stored for the codes that it gave, and shows again if a correction comes to owe one."""
    created_at: datetime = DateTimeField(required=True)

    meta = {"collection": "voucher_pools", "indexes": [("community", "name")]}

    def stock(self, count: int) -> range:
        """Returns the numbers for that many more codes."""
        self.added, self.left = self.added + count, self.left + count
        self.is_short &= not count
        return range(self.added - count, self.added)

    def set_all_aside(self) -> None:
        self.set_aside, self.left, self.usable_from = self.set_aside + self.left, 0, self.added


class Voucher(Stored):
    """Its id follows from its code, so a community holds each code once, whatever the pool."""

    community: ObjectId = ObjectIdField(required=True)
    pool: str = StringField(required=True)
    number: int = IntField(required=True)
    """Codes go out in the order in which they came."""
    code: str = StringField(required=True)
    payout: ObjectId | None = ObjectIdField()
    is_reclaimed: bool = BooleanField(default=False)
    """Its winner has seen it, so it never returns to the pool, and is theirs again if they win again."""

    meta = {"collection": "vouchers", "indexes": [("community", "payout", "pool", "number")]}


class Code(NamedTuple):
    pool: str
    code: str | None = None


def pool_id(community: ObjectId, name: str) -> ObjectId:
    return derived_id(community, "voucher pool", name)


def find_pool(community: ObjectId, name: str) -> VoucherPool:
    if pool := VoucherPool.first(id=pool_id(community, name)):
        return pool
    raise unknown_pool(name)


def unknown_pool(name: str) -> NotFoundError:
    return NotFoundError(f"No voucher pool is called {name}.", "VOUCHER_POOL_NOT_FOUND")


def check_pools(community: ObjectId, rewards: Iterable[Reward], *rows: str) -> None:
    """`rows` names the list that the rewards come from."""
    named = [(index, name) for index, reward in enumerate(rewards) for name, _ in reward.vouchers]
    known = (
        {pool.name for pool in VoucherPool.each(community=community, is_deleted__ne=True)} if named else set()
    )
    for index, name in named:
        if name not in known:
            sentence = "{field} is {sent}, but no voucher pool has that name. Make the pool first."
            raise InvalidError(
                sentence, field=Field(*rows or ["prize_rows"], index, "voucher_pool"), sent=name
            )


def issued_codes(community: ObjectId, payouts: Iterable[ObjectId]) -> dict[ObjectId | None, list[Code]]:
    """By payout. Show them only to its winner and to admins."""
    codes: defaultdict[ObjectId | None, list[Code]] = defaultdict(list)
    if wanted := list(payouts):
        for each in Voucher.each("number", community=community, payout__in=wanted, is_reclaimed__ne=True):
            codes[each.payout].append(Code(each.pool, each.code))
    return codes
