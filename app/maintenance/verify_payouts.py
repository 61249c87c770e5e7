"""Checking that every prize was approved where it had to be, given once, and within its limits."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bson import ObjectId
from msgspec import structs

from app.results.archive import Revision, total_owed
from app.results.payouts import HistoryEntry, Payout
from app.results.periods import Period
from app.results.vouchers import Voucher, VoucherPool, issued_codes
from app.rules.limits import amounts_of
from app.rules.payouts import PayoutState
from app.rules.rewards import Reward
from app.storage.transactions import snapshot

GIVING = ("paid", "delivered")


def history_problems(payout: Payout, period: Period) -> Iterator[str]:
    """Goes by the history, so that it does not trust the flags by which the payout was released."""
    history = payout.history
    # An overtaken delivery is judged as if it had been recorded when it was asked for.
    in_time = [
        (
            *history[: each.refers_to],
            structs.replace(history[each.refers_to - 1], what="delivered", refers_to=None),
        )
        for each in history
        if each.what == "delivered" and each.refers_to
    ]
    if payout.entitlement.credited and any(_lacks_approval(each, period) for each in (history, *in_time)):
        yield f"payout {payout.id} was credited without the approval that it needed."
    sent, deliveries = Reward(), dict[int | None, Reward]()
    for step, (entry, kept) in enumerate(_with_kept(history), 1):
        if entry.what == "delivered":
            due = (kept or entry.owed).for_delivery.beyond(sent)
            deliveries[step] = history[entry.refers_to - 1].to_deliver if entry.refers_to else due
            sent += deliveries[step]
        elif entry.what == "undelivered":
            sent = sent.beyond(deliveries.pop(entry.refers_to, Reward()))
        elif entry.what == "reclaimed":
            sent = sent.beyond(sent.beyond(entry.owed | (kept or Reward())))
    if sent != (recorded := payout.entitlement.credited.for_delivery):
        yield f"payout {payout.id} records {recorded} as sent, but its deliveries add up to {sent}."


def code_problems(community: ObjectId, payouts: Sequence[Payout]) -> Iterator[str]:
    """Call it in the snapshot that the payouts were read in."""
    issued = issued_codes(community, (payout.id for payout in payouts))
    for payout in payouts:
        held = Reward(
            vouchers=tuple(sorted(Counter(each.pool for each in issued.get(payout.id, ())).items()))
        )
        if held != (recorded := Reward(vouchers=payout.entitlement.credited.vouchers)):
            yield f"Payout {payout.id} records {recorded}, but holds the codes of {held}."


def pool_problems(community: ObjectId) -> Iterator[str]:
    for found in list(VoucherPool.each("name", community=community)):
        codes = {"community": community, "pool": found.name}
        with snapshot():
            pool = VoucherPool.one(id=found.id)
            counted = Voucher.how_many(**codes, payout=None), Voucher.how_many(**codes, payout__ne=None)
        if (held := (pool.left + pool.set_aside, pool.issued)) != counted:
            yield f"The voucher pool {pool.name} counts {held} codes as left and issued, but holds {counted}."


class Gifts:
    """Adds up what a period has given that no person agreed to, from its payouts' histories alone."""

    def __init__(self, period: Period, revisions: Sequence[Revision]) -> None:
        self._period, self._revisions = period, revisions
        self._corrections = {each.number for each in revisions[1:] if not each.unclaimed}
        self._unapproved = self._unasked = Reward()

    def add(self, payout: Payout) -> None:
        owed = approved = corrected = Reward()
        for entry in payout.history:
            # Format 1 did not note the prizes that are only a name.
            agreed = entry.owed or Reward(named=payout.entitlement.credited.named)
            if entry.what == "approved":
                approved |= agreed
            elif entry.what == "awarded" and entry.revision in self._corrections and agreed != owed:
                corrected |= agreed
            elif (
                entry.what == "delivered"
                and entry.refers_to
                and entry.credited.for_delivery.beyond(entry.owed)
            ):
                approved |= entry.credited.for_delivery  # It had left before a limit could hold it.
            owed = entry.owed
        unapproved = payout.entitlement.credited.beyond(approved)
        self._unapproved += unapproved.counted
        self._unasked += payout.entitlement.credited.beyond(approved | corrected).counted

    def problems(self) -> Iterator[str]:
        prizes = Reward()
        for revision in (each for each in self._revisions if not each.unclaimed):
            prizes |= total_owed(revision)
        if beyond := self._unasked.beyond(prizes):
            yield f"it gave out {beyond} more than its prizes, which nobody agreed to."
        given = amounts_of(self._unapproved)
        for unit, cap in self._period.budget.caps.items() if self._period.budget else ():
            if given.get(unit, 0) > cap:
                yield f"it gave out more {unit} than its budget, which nobody agreed to."


def _with_kept(history: Sequence[HistoryEntry]) -> Iterator[tuple[HistoryEntry, Reward | None]]:
    """Each entry, with the earlier prize if that alone could be given until then."""
    return zip(history, (None, *(each.kept for each in history)), strict=False)


def _lacks_approval(history: Sequence[HistoryEntry], period: Period) -> bool:
    approved: Reward | None = None
    is_held = was_cancelled = False
    released, earlier = Reward(), Reward()
    for entry, kept in _with_kept(history):
        if entry.refers_to and entry.what == "delivered":
            is_held = entry.state is PayoutState.HELD
            continue
        if kept and entry.what in GIVING:
            if kept.beyond(released):
                return True
            is_held = entry.state is PayoutState.HELD
            continue
        # Format 1 did not note the prizes that are only a name.
        owed = entry.owed.beyond(Reward(named=entry.owed.named))
        # A prize that was released stays so when a cancellation sends its winner back to it.
        has_gone_back = (
            entry.what == "cancelled" and entry.owed != earlier and not entry.owed.beyond(released)
        )
        earlier = entry.owed
        if entry.what in ("awarded", "withdrawn", "approved", "released") or entry.state is PayoutState.HELD:
            is_held = entry.state is PayoutState.HELD
        if entry.what == "approved":
            approved = owed
        elif has_gone_back:
            approved, is_held = owed, entry.state is PayoutState.HELD
        elif entry.what == "cancelled":
            approved, was_cancelled = None, True
        is_covered = approved is not None and not owed.beyond(approved)
        lacks = (period.requires_approval or was_cancelled) and not is_covered
        if entry.what in GIVING and (is_held or lacks):
            return True
        if not lacks and not entry.kept and entry.state is not PayoutState.HELD:
            released |= entry.owed
    return False
