"""Claims: a winner's answers, and holding those who give the same as another."""

from collections.abc import Mapping
from datetime import datetime

from bson import ObjectId

from app.actions.payouts.deadlines import overdue
from app.actions.payouts.decisions import change_payout
from app.boards.board import Board
from app.errors import ConflictError
from app.journal.audit import Actor, audit
from app.results.payout_writer import save_payouts
from app.results.payouts import Payout, find_payout, unknown_payout
from app.results.periods import Period
from app.rules.claims import comparable
from app.rules.moments import Moment
from app.storage.documents import derived_id
from app.storage.lanes import Transaction


def claim_payout(
    actor: Actor, reference: str, answers: Mapping[str, str], claimant: str | None = None
) -> Payout:
    """With a `claimant`, anyone else's payout answers as an unknown one does."""
    found = find_payout(actor.community, reference)
    if claimant and claimant != found.entrant:
        raise unknown_payout(reference)

    def work(txn: Transaction, period: Period, payout: Payout) -> None:
        if overdue(period, [payout], txn.now) and payout.claim_by:
            zone = Board.one(community=period.community, id=period.board).definition.zone
            detail = "The time to claim this prize ran out at {time}."
            raise ConflictError(detail, "PAYOUT_NOT_CLAIMABLE", time=Moment(payout.claim_by, zone))
        entitlement = payout.entitlement.claimed(answers)
        if changed := sorted({name for name, _ in {*entitlement.answers} ^ {*payout.entitlement.answers}}):
            keys = {
                name: derived_id(period.id, name, comparable(answer))
                for name, answer in entitlement.answers
                if name in period.claim_terms.unique_fields
            }
            shared = [
                name
                for name in changed
                if name in keys and _hold_others(period, payout, name, keys[name], txn.now)
            ]
            payout.answer_keys = list(keys.values()) or None
            payout.record(entitlement.sharing(shared, is_new_value=True), "claimed", txn.now, actor.name)
            save_payouts(period, [payout])
            audit(actor, "payouts.claim", payout.id, user=payout.entrant, fields=changed)

    return change_payout(found, work)


def _hold_others(period: Period, payout: Payout, name: str, key: ObjectId, now: datetime) -> bool:
    """Returns whether another winner gave the same answer. The second to give it finds the first."""
    others = Payout.some(0, 1, community=period.community, answer_keys=key, id__ne=payout.id)
    for other in others:
        if (entitlement := other.entitlement.sharing([name])) != other.entitlement:
            other.record(entitlement, "flagged", now, reason=f"Another winner gave the same {name}.")
            save_payouts(period, [other])
    return bool(others)
