"""Prizes that were not claimed in time: they lapse, or pass down by a correction."""

from bson import ObjectId

from app.actions.payouts.payment import BATCH, with_current_payouts
from app.journal.audit import Actor, audit
from app.results.payouts import Payout, save_payouts
from app.results.periods import Period
from app.storage.lanes import Transaction

REASON = "The prize was not claimed in time."


def expire_claims(community: ObjectId, period_id: ObjectId) -> bool:
    """Returns whether more may remain."""
    return with_current_payouts(community, period_id, _lapse_some)


def _lapse_some(txn: Transaction, period: Period) -> bool:
    payouts = Payout.some(0, BATCH, community=txn.community, period=period.id, claim_by__lte=txn.now)
    for payout in payouts:
        payout.record(payout.account.cancelled(), "lapsed", txn.now, reason=REASON)
    save_payouts(period, payouts)
    if payouts:
        details = {
            "leaderboard": period.board,
            "label": period.label,
            "users": [each.entrant for each in payouts],
        }
        audit(_system(txn.community), "payouts.lapse", period.id, **details)
    return len(payouts) == BATCH


def _system(community: ObjectId) -> Actor:
    return Actor(community, "system", "system")
