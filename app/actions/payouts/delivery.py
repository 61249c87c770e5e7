"""Recording that cash or goods have been sent."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from bson import ObjectId

from app.actions.payouts.payment import BATCH, transfer, with_current_payouts
from app.errors import ConflictError, LaurelError
from app.journal.audit import Actor, audit
from app.journal.outbox import announce
from app.ledger.events import Cause
from app.ledger.writing import append
from app.results.payouts import Payout, find_payout, save_payouts, unknown_payout
from app.results.periods import Period
from app.rules.payouts import PayoutState
from app.storage.batches import batches
from app.storage.documents import object_id
from app.storage.lanes import Transaction

LONGEST_REFERENCE = 200


class Receipt(NamedTuple):
    reference: str | None = None
    revision: int | None = None
    """Under which the sender saw the payout. If something else is owed by now, it is refused."""
    history_length: int | None = None
    """Of the payout as they saw it, which tells apart what one revision has had them send."""


def deliver_payout(actor: Actor, reference: str, receipt: Receipt) -> Payout:
    if refusal := deliver_payouts(actor, {reference: receipt}).get(reference):
        raise refusal
    return find_payout(actor.community, reference)


def deliver_payouts(actor: Actor, receipts: Mapping[str, Receipt]) -> dict[str, LaurelError]:
    """Takes receipts by payout id, and returns why some were refused. Safe to repeat with references."""
    ids = {identifier: text for text in receipts if (identifier := object_id(text))}
    refused: dict[str, LaurelError] = {text: unknown_payout(text) for text in receipts}
    by_period: defaultdict[ObjectId, list[ObjectId]] = defaultdict(list)
    for found in Payout.collection().find({"community": actor.community, "_id": {"$in": [*ids]}}, ["period"]):
        by_period[found["period"]].append(found["_id"])
        del refused[ids[found["_id"]]]
    for period, payouts in by_period.items():
        for some in batches(payouts, BATCH):
            work = partial(_deliver_some, actor=actor, receipts={each: receipts[ids[each]] for each in some})
            refusals = with_current_payouts(actor.community, period, work)
            refused |= {ids[each]: refusal for each, refusal in refusals.items()}
    return refused


def _deliver_some(
    txn: Transaction, period: Period, actor: Actor, receipts: Mapping[ObjectId, Receipt]
) -> dict[ObjectId, LaurelError]:
    refused: dict[ObjectId, LaurelError] = {}
    delivered, transfers = [], []
    for payout in list(Payout.each(community=txn.community, id__in=list(receipts))):
        receipt, sent = receipts[payout.id], payout.entitlement.to_deliver
        try:
            if _is_repeat(payout, receipt):
                continue
            entitlement = payout.entitlement.delivered()
            _check_unchanged(payout, receipt)
        except ConflictError as refusal:
            refused[payout.id] = refusal
            continue
        payout.record(entitlement, "delivered", txn.now, actor.name, reference=receipt.reference)
        transfers.append(transfer(txn, period, payout, sent, Cause.PRIZE))
        delivered.append(payout)
        details = {"user": payout.entrant, "sent": str(sent), "reference": receipt.reference}
        audit(actor, "payouts.deliver", payout.id, leaderboard=period.board, **details)
    append(txn, [entry for entry, _ in transfers])
    save_payouts(period, delivered)
    announce(txn.community, [notice for _, notice in transfers])
    return refused


def _is_repeat(payout: Payout, receipt: Receipt) -> bool:
    """A retry must not pass for the delivery of what a correction has added since."""
    is_repeat = bool(receipt.reference) and any(
        each.reference == receipt.reference for each in payout.deliveries
    )
    if is_repeat and payout.state is PayoutState.AWAITING_DELIVERY:
        detail = f"An earlier delivery has that reference, and {payout.entitlement.to_deliver} more is owed."
        raise ConflictError(detail, "REFERENCE_USED")
    return is_repeat


def _check_unchanged(payout: Payout, receipt: Receipt) -> None:
    revision, entitlement = receipt.revision, payout.entitlement
    if revision is None:
        return
    if revision > payout.revision or payout.due_under(revision).for_delivery != entitlement.due.for_delivery:
        detail = f"It is now revision {payout.revision}, which leaves {entitlement.to_deliver} to send."
        raise ConflictError(detail, "REVISION_CONFLICT")
    replaced = payout.replaced_unsent(revision)
    if replaced and replaced != entitlement.to_deliver and receipt.history_length != len(payout.history):
        detail = (
            f"A hold has lifted, which leaves {entitlement.to_deliver} to send instead of {replaced}. "
            "If you sent that, mark it on a fresh page of the console, or name no revision."
        )
        raise ConflictError(detail, "REVISION_CONFLICT")
