"""Prizes that were not claimed in time: they lapse, or pass down by a correction."""

from contextlib import suppress

from bson import ObjectId

from app.actions.payouts.payment import BATCH, with_current_payouts
from app.actions.periods.corrections import Correction, correct_period
from app.boards.board import Board
from app.errors import ConflictError
from app.journal.audit import Actor, audit
from app.results.archive import find_revision
from app.results.payouts import Payout, save_payouts
from app.results.periods import Period
from app.rules.claims import Unclaimed
from app.storage.lanes import Transaction

REASON = "The prize was not claimed in time."


def expire_claims(community: ObjectId, period_id: ObjectId) -> bool:
    """Returns whether more may remain."""
    if Period.one(id=period_id).claim_terms.unclaimed is Unclaimed.LAPSE:
        return with_current_payouts(community, period_id, _lapse_some)
    period, overdue = with_current_payouts(community, period_id, _overdue)
    if overdue:
        # Events voided since the last revision wait for a correction that a person makes.
        as_of = find_revision(period).rulings.voids_through
        correction = Correction(REASON, forfeit=overdue, based_on=period.revision, as_of=as_of)
        with suppress(ConflictError):  # Another correction came first, so who is overdue must be asked again.
            correct_period(_system(community), Board.one(id=period.board), period, correction)
    return bool(overdue)


def _overdue(txn: Transaction, period: Period) -> tuple[Period, tuple[str, ...]]:
    """The period is locked, so no claim that was in time has yet to commit."""
    late = {"community": txn.community, "period": period.id, "claim_by": {"$lte": txn.now}}
    return period, tuple(each["entrant"] for each in Payout.collection().find(late, ["entrant"]))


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
