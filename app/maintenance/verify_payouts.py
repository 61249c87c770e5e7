"""Checking that every prize was approved where it had to be, and given once."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bson import ObjectId

from app.results.payouts import Payout
from app.results.periods import Period
from app.results.vouchers import Voucher, VoucherPool, issued_codes
from app.rules.payouts import PayoutState
from app.rules.rewards import Reward
from app.storage.transactions import snapshot

GIVING = ("paid", "delivered")


def history_problems(payout: Payout, period: Period) -> Iterator[str]:
    """Goes by the history, so that it does not trust the flags by which the payout was released."""
    if payout.account.credited and _lacks_approval(payout, period):
        yield f"payout {payout.id} was credited without the approval that it needed."
    sent = Reward()
    for entry in payout.history:
        if entry.what == "delivered":
            sent += entry.owed.for_delivery.beyond(sent)
        elif entry.what == "reclaimed":
            sent = sent.beyond(sent.beyond(entry.owed))
    if sent != (recorded := payout.account.credited.for_delivery):
        yield f"payout {payout.id} records {recorded} as sent, but its deliveries add up to {sent}."


def code_problems(community: ObjectId, payouts: Sequence[Payout]) -> Iterator[str]:
    """Call it in the snapshot that the payouts were read in."""
    issued = issued_codes(community, (payout.id for payout in payouts))
    for payout in payouts:
        held = Reward(
            vouchers=tuple(sorted(Counter(each.pool for each in issued.get(payout.id, ())).items()))
        )
        if held != (recorded := Reward(vouchers=payout.account.credited.vouchers)):
            yield f"Payout {payout.id} records {recorded}, but holds the codes of {held}."


def pool_problems(community: ObjectId) -> Iterator[str]:
    for found in list(VoucherPool.each("name", community=community)):
        codes = {"community": community, "pool": found.name}
        with snapshot():
            pool = VoucherPool.one(id=found.id)
            counted = Voucher.how_many(**codes, payout=None), Voucher.how_many(**codes, payout__ne=None)
        if (held := (pool.left + pool.set_aside, pool.issued)) != counted:
            yield f"The voucher pool {pool.name} counts {held} codes as left and issued, but holds {counted}."


def _lacks_approval(payout: Payout, period: Period) -> bool:
    approved: Reward | None = None
    is_held = was_cancelled = False
    for entry in payout.history:
        # Format 1 did not note the prizes that are only a name.
        owed = entry.owed.beyond(Reward(items=entry.owed.items))
        if entry.what in ("awarded", "withdrawn") or entry.state is PayoutState.HELD:
            is_held = entry.state is PayoutState.HELD
        is_cancelling = entry.what in ("cancelled", "lapsed")
        was_cancelled |= is_cancelling
        if entry.what == "approved":
            approved = owed
        elif entry.state is PayoutState.HELD or is_cancelling:
            approved = None
        is_needed = period.requires_approval or was_cancelled or is_held
        if entry.what in GIVING and is_needed and approved != owed:
            return True
    return False
