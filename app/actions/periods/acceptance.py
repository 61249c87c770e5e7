"""Keeping a period's result as it is, although the ledger has changed under it."""

from app.actions.payouts.payment import sync_payouts
from app.errors import ConflictError
from app.journal.audit import Actor, audit
from app.results.payouts import lock_period
from app.results.periods import Period
from app.rules.holds import Hold
from app.storage.lanes import Transaction, in_lane


def accept_period(actor: Actor, period: Period, reason: str, seen: int | None = None) -> bool:
    """Release what was held for that alone. `seen` is its `outdated_by`. Returns whether it was outdated."""
    period.require_archived()

    def work(txn: Transaction) -> bool:
        current = lock_period(period.id)
        if Hold.STALE not in current.holds:
            return False
        if seen not in (None, current.outdated_by):
            detail = f"More scores of the period {period.label} have changed. Look at it, then try again."
            raise ConflictError(detail, "REVISION_CONFLICT")
        current.outdated_by = None
        current.holds = tuple(each for each in current.holds if each is not Hold.STALE)
        current.payouts_stale_since, current.payouts_cursor = current.payouts_stale_since or txn.now, 0
        current.save()
        details = {"leaderboard": period.board, "label": period.label, "revision": current.revision}
        audit(actor, "periods.accept", period.id, **details, reason=reason)
        return True

    was_outdated = in_lane(period.community, work)
    sync_payouts(period.id)
    return was_outdated
