"""What people do to payouts: approve, cancel and reclaim."""

from collections.abc import Callable, Sequence
from functools import partial

from bson import ObjectId

from app.actions.payouts.payment import BATCH, sync_payouts, transfer, with_current_payouts
from app.actions.payouts.vouchers import reclaim_codes
from app.errors import ConflictError, Field, InvalidError
from app.journal.audit import Actor, audit
from app.journal.outbox import announce
from app.ledger.events import Cause
from app.ledger.writing import append
from app.queries.prizes.approvals import covered_by_approval
from app.results.archive_writer import superseded
from app.results.payout_writer import release_fitting, save_payouts
from app.results.payouts import Payout, find_payout, in_state, lock_period
from app.results.periods import Period
from app.rules.holds import Hold
from app.rules.payouts import UNPAID, Entitlement, PayoutState
from app.storage.batches import batches
from app.storage.clock import clock
from app.storage.connection import Raw
from app.storage.lanes import Transaction, in_lane


def approve_payouts(
    actor: Actor,
    period: Period,
    revision: int | None = None,
    entrants: Sequence[str] | None = None,
    as_of: int | None = None,
) -> int:
    """Release the held payouts of everyone, or of `entrants`, as they were shown. Returns how many."""
    number = revision or period.require_archived()
    only = {} if entrants is None else {"entrant__in": entrants}
    period.require_archived()
    sync_payouts(period.id)
    seen = covered_by_approval(period, as_of, names_winners=entrants is not None)

    def some(is_first: bool) -> int:
        current = _at_revision(period.id, number)
        if as_of and as_of >= current.lock:
            raise InvalidError(
                "{field} is not from this period's payouts. List them again.", field=Field("as_of")
            )
        held = _next_batch(current, __raw__=in_state(PayoutState.HELD) | seen, **only)
        if is_first and (held or not (only or current.is_approved)):
            details = {"leaderboard": period.board, "label": period.label, "revision": number}
            audit(actor, "payouts.approve", period.id, **details, **({"users": entrants} if only else {}))
        if is_first and not only and (held or current.holds or not current.is_approved):
            _approve_period(current, seen, as_of)
        return _change_all(actor, current, held, Entitlement.approved, "approved")

    return _in_batches(period, some)


def cancel_payouts(
    actor: Actor,
    period: Period,
    reason: str,
    entrants: Sequence[str] | None = None,
    revision: int | None = None,
    with_earlier: bool = False,
) -> int:
    """Cancel the unpaid payouts of everyone, or of `entrants`, in the revision seen. Returns how many.

    One who is named loses only the prize that passed down to them, unless it is `with_earlier` ones.
    """
    number = revision or period.require_archived()
    change = Entitlement.cancelled if entrants is None or with_earlier else Entitlement.prize_cancelled

    def some(is_first: bool, **only: object) -> int:
        current = _at_revision(period.id, number)
        unpaid = _next_batch(current, state__in=UNPAID, **only)
        if change is Entitlement.prize_cancelled:
            unpaid = [each for each in unpaid if not each.entitlement.has_gone_back]
        if is_first and unpaid:
            if entrants is None:  # Whoever a correction brings in must not be paid unasked either.
                current.update(is_approved=False)
            details = {
                "leaderboard": period.board,
                "label": period.label,
                "users": entrants,
                "reason": reason,
            }
            audit(actor, "payouts.cancel", period.id, **details)
        return _change_all(actor, current, unpaid, change, "cancelled", reason)

    def of_named(named: Sequence[str], is_first: bool, _: Transaction) -> int:
        return some(is_first, entrant__in=named)

    period.require_archived()
    sync_payouts(period.id)
    if entrants is None:
        return _in_batches(period, some)
    total = 0
    for named in batches(dict.fromkeys(entrants), BATCH):
        total += in_lane(period.community, partial(of_named, named, not total))
    return total


def reclaim_payout(
    actor: Actor, reference: str, reason: str | None = None, revision: int | None = None
) -> Payout:
    """Take back what was paid beyond what the revision seen owes, even into a negative balance."""

    def work(txn: Transaction, period: Period, payout: Payout) -> None:
        if revision not in (None, period.revision):
            raise superseded(period)
        excess = payout.entitlement.excess
        if not excess:
            raise ConflictError(
                "This payout is {state}, with nothing to take back.",
                "PAYOUT_NOT_OVERPAID",
                state=payout.state,
            )
        payout.record(payout.entitlement.reclaimed(), "reclaimed", txn.now, actor.name, reason)
        entry, notice = transfer(txn, period, payout, excess, Cause.RECLAIM)
        append(txn, [entry])
        reclaim_codes(payout, excess)
        save_payouts(period, [payout])
        announce(actor.community, [notice])
        audit(
            actor,
            "payouts.reclaim",
            payout.id,
            user=payout.entrant,
            coins=excess.coins,
            xp=excess.xp,
            items=excess.thing_names,
            cash=list(map(str, excess.cash)),
            reason=reason,
        )

    return change_payout(find_payout(actor.community, reference), work)


def change_payout(found: Payout, work: Callable[[Transaction, Period, Payout], None]) -> Payout:
    """`work` is given the payout as it is in its transaction."""

    def locked(txn: Transaction, period: Period) -> Payout:
        payout = find_payout(found.community, found.id)
        committed = period.committed
        work(txn, period, payout)
        if committed.beyond(period.committed):
            release_fitting(period, txn.now, BATCH)
        return payout

    return with_current_payouts(found.community, found.period, locked)


def _approve_period(period: Period, seen: Raw, as_of: int | None) -> None:
    """Its own holds stay for as long as they hold a payout that the approval does not cover."""
    unseen = [in_state(PayoutState.HELD), {"$nor": [seen]}]
    where = {"community": period.community, "period": period.id}
    holds = tuple(
        hold
        for hold in period.holds
        if (hold is Hold.STALE and as_of is None)
        or Payout.exists(**where, __raw__={"$and": [*unseen, {"entitlement.holds": hold}]})
    )
    period.update(is_approved=True, holds=holds)


def _in_batches(period: Period, some: Callable[[bool], int]) -> int:
    total = changed = in_lane(period.community, lambda _: some(True))
    while changed == BATCH:
        changed = in_lane(period.community, lambda _: some(False))
        total += changed
    return total


def _at_revision(period_id: ObjectId, number: int) -> Period:
    period = lock_period(period_id)
    if period.revision != number or period.payouts_stale_since:
        raise superseded(period)
    return period


def _next_batch(period: Period, **conditions: object) -> list[Payout]:
    return Payout.some(0, BATCH, community=period.community, period=period.id, **conditions)


def _change_all(
    actor: Actor,
    period: Period,
    payouts: list[Payout],
    change: Callable[[Entitlement], Entitlement],
    what: str,
    reason: str | None = None,
) -> int:
    now = clock.now()
    for payout in payouts:
        payout.record(change(payout.entitlement), what, now, actor.name, reason)
    save_payouts(period, payouts)
    return len(payouts)
