"""Recording that cash or goods have been sent, and mending that record."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from bson import ObjectId

from app.actions.payouts.decisions import change_payout
from app.actions.payouts.payment import BATCH, transfer, with_current_payouts
from app.errors import ConflictError, LaurelError, NotFoundError
from app.journal.audit import Actor, audit
from app.journal.outbox import announce
from app.ledger.events import Cause
from app.ledger.writing import append
from app.results.payout_writer import hold_unfitting, save_payouts
from app.results.payouts import Delivery, Payout, find_payout, unknown_payout
from app.results.periods import Period
from app.rules.holds import Hold
from app.rules.payouts import UNPAID, PayoutState
from app.rules.rewards import Reward
from app.storage.batches import batches
from app.storage.documents import object_id
from app.storage.lanes import Transaction

LONGEST_REFERENCE = 200


class Receipt(NamedTuple):
    reference: str | None = None
    revision: int | None = None
    """Under which the sender saw the payout. If something else is owed by now, it is refused."""
    step: int | None = None
    """At which they saw it. What was to be sent then is recorded, even if something else is owed by now."""


def deliver_payout(actor: Actor, reference: str, receipt: Receipt) -> Payout:
    if refusal := deliver_payouts(actor, {reference: receipt}).get(reference):
        raise refusal
    return find_payout(actor.community, reference)


def deliver_payouts(actor: Actor, receipts: Mapping[str, Receipt]) -> dict[str, LaurelError]:
    """Takes receipts by payout id, and returns why some were refused. A step makes a repeat safe."""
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


def undo_delivery(actor: Actor, payout_id: str, step: int, reason: str) -> Payout:
    """It was marked by mistake, or never arrived, so it is owed again. Safe to repeat."""

    def work(txn: Transaction, period: Period, payout: Payout) -> None:
        delivery, since = _delivery(payout, step), payout.history[step - 1 :]
        if delivery.is_undone:
            return
        reclaims = (
            old.credited.beyond(new.credited) for old, new in pairwise(since) if new.what == "reclaimed"
        )
        if any(delivery.sent.beyond(each) != delivery.sent for each in reclaims):
            raise ConflictError("Some of this delivery has since been reclaimed.", "DELIVERY_RECLAIMED")
        entitlement = payout.entitlement.undelivered(delivery.sent)
        if entitlement.state in UNPAID:
            # While nothing was left to give, it passed by whatever would have held it.
            has_changed = any(each.owed != entitlement.owed for each in since)
            if has_changed or not (period.is_approved or entitlement.is_agreed):
                entitlement = entitlement.held(Hold.APPROVAL)
            entitlement = entitlement.held(*period.holds)
        payout.record(entitlement, "undelivered", txn.now, actor.name, reason, refers_to=step)
        entry, notice = transfer(txn, period, payout, delivery.sent, Cause.RECLAIM)
        append(txn, [entry])
        announce(txn.community, [notice])
        save_payouts(period, [payout])
        _audit(actor, "payouts.undo_delivery", payout, delivery.sent, delivery.reference, reason=reason)

    return change_payout(find_payout(actor.community, payout_id), work)


def set_reference(actor: Actor, payout_id: str, step: int, reference: str) -> Payout:
    def work(txn: Transaction, period: Period, payout: Payout) -> None:
        delivery = _delivery(payout, step)
        if delivery.is_undone:
            raise ConflictError("This delivery has been undone.", "DELIVERY_UNDONE")
        if delivery.reference != reference:
            payout.record(payout.entitlement, "referenced", txn.now, actor.name, None, reference, step)
            save_payouts(period, [payout])
            _audit(actor, "payouts.set_reference", payout, delivery.sent, reference)

    return change_payout(find_payout(actor.community, payout_id), work)


def _deliver_some(
    txn: Transaction, period: Period, actor: Actor, receipts: Mapping[ObjectId, Receipt]
) -> dict[ObjectId, LaurelError]:
    refused: dict[ObjectId, LaurelError] = {}
    delivered, transfers, committed = [], [], period.committed
    for payout in list(Payout.each(community=txn.community, id__in=list(receipts))):
        receipt, old = receipts[payout.id], payout.entitlement
        try:
            if _is_repeat(actor, payout, receipt):
                continue
            overtaken = _overtaken(payout, receipt.step)
            entitlement = old.overtaken(overtaken) if overtaken else old.delivered()
            _check_unchanged(payout, receipt.revision)
        except ConflictError as refusal:
            refused[payout.id] = refusal
            continue
        sent, refers_to = (overtaken, receipt.step) if overtaken else (old.to_deliver, None)
        payout.record(entitlement, "delivered", txn.now, actor.name, None, receipt.reference, refers_to)
        transfers.append(transfer(txn, period, payout, sent, Cause.PRIZE))
        delivered.append(payout)
        _audit(actor, "payouts.deliver", payout, sent, receipt.reference)
    append(txn, [entry for entry, _ in transfers])
    announce(txn.community, [notice for _, notice in transfers])
    save_payouts(period, delivered)
    if taken := period.committed.beyond(committed):
        hold_unfitting(period, txn.now, taken)
    return refused


def _is_repeat(actor: Actor, payout: Payout, receipt: Receipt) -> bool:
    """A retry must not pass for the delivery of what a correction or an undoing has made due since."""
    reference, step = receipt.reference, receipt.step
    given_to = {
        each.refers_to if each.what == "referenced" else at
        for at, each in enumerate(payout.history, 1)
        if each.reference == reference
    }
    same = [each for each in payout.all_deliveries.values() if each.step in given_to]
    if step is not None:
        same = [each for each in same if not each.is_undone]
        if any(each.step > step and (reference or each.by == actor.name) for each in same):
            return True
    if not (reference and same):
        return False
    if step is None and payout.state is not PayoutState.AWAITING_DELIVERY:
        return not all(each.is_undone for each in same)
    detail = f"An earlier delivery has that reference, and {payout.entitlement.to_deliver} more is owed."
    raise ConflictError(detail, "REFERENCE_USED")


def _overtaken(payout: Payout, step: int | None) -> Reward | None:
    """What was to be sent at that step, unless it still is."""
    if step is None:
        return None
    asked = payout.unrecorded
    if step in asked:
        return None if asked[step] == asked.get(payout.step) else asked[step]
    if later := [each for each in payout.all_deliveries.values() if each.step > step]:
        last = later[-1]
        end = ", and that was undone" if last.is_undone else ""
        raise ConflictError(f"{last.by} has since marked {last.sent} as delivered{end}.", "ALREADY_DELIVERED")
    raise ConflictError(f"Nothing was to be sent at step {step}.", "PAYOUT_NOT_AWAITING_DELIVERY")


def _check_unchanged(payout: Payout, revision: int | None) -> None:
    if revision is None:
        return
    entitlement, replaced = payout.entitlement, payout.replaced_unsent(revision)
    if revision > payout.revision or payout.due_under(revision).for_delivery != entitlement.due.for_delivery:
        detail = f"It is now revision {payout.revision}, which leaves {entitlement.to_deliver} to send."
    elif replaced and replaced != entitlement.to_deliver:
        detail = f"A hold has lifted, which leaves {entitlement.to_deliver} to send instead of {replaced}."
    else:
        return
    raise ConflictError(f"{detail} To record what you sent, give the step that you saw.", "REVISION_CONFLICT")


def _delivery(payout: Payout, step: int) -> Delivery:
    if delivery := payout.all_deliveries.get(step):
        return delivery
    raise NotFoundError(f"Step {step} of this payout is not a delivery.", "DELIVERY_NOT_FOUND")


def _audit(
    actor: Actor, action: str, payout: Payout, sent: Reward, reference: str | None, **more: str
) -> None:
    details = {"leaderboard": payout.board, "user": payout.entrant, "sent": str(sent), "reference": reference}
    audit(actor, action, payout.id, **details, **more)
