"""Storing payouts: within their period's limits, and with word to whoever they now await."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from app.communities.mailing import mail_members
from app.communities.members import Status, load_memberships
from app.journal.mail import Mail, MailKind
from app.journal.outbox import Notice, announce
from app.results.notices import awaiting_claim, awaiting_delivery
from app.results.payouts import Payout
from app.results.periods import Period
from app.rules.holds import LIMITS, Hold
from app.rules.payouts import RELEASED, UNPAID, PayoutState
from app.rules.rewards import Reward
from app.storage.documents import replacing
from app.storage.lanes import mark_edit

ANNOUNCED = (PayoutState.AWAITING_CLAIM, PayoutState.AWAITING_DELIVERY, PayoutState.PAID)
"""The states of which a winner is told."""


def save_payouts(period: Period, payouts: Sequence[Payout]) -> None:
    """Every change to a payout is stored here, so nothing is given that has not passed the period's limits.

    The period is locked. Payouts that have come to await someone are announced.
    """
    if not payouts:
        return
    apply_holds(period, payouts)
    if period.has_limits:
        period.update(committed=period.committed)
    changed = [payout for payout in payouts if payout.entitlement != payout.stored]
    for payout in changed:
        new, old = payout.entitlement, payout.stored
        if new.holds and (new.holds, new.owed, new.answers) != (old.holds, old.owed, old.answers):
            payout.version = period.lock
        if payout.state is PayoutState.AWAITING_CLAIM and period.claim_terms.minutes and not payout.claim_by:
            payout.claim_by = payout.history[-1].at + timedelta(minutes=period.claim_terms.minutes)
        payout._stored = None
    _tell_winners(period, changed)
    mark_edit()
    Payout.collection().bulk_write([replacing(each.to_mongo()) for each in payouts])
    announce(period.community, [notice for each in changed if (notice := _news(period, each))])


def apply_holds(period: Period, payouts: Sequence[Payout]) -> None:
    """Those that any change may call for. It stores nothing."""
    if period.has_limits:
        _apply_limits(period, payouts)
    _hold_suspended(period, payouts)


def _hold_suspended(period: Period, payouts: Sequence[Payout]) -> None:
    """Only an approval releases anything to a member who is suspended."""
    gaining = {
        each.entrant: each
        for each in payouts
        if each.entitlement.releases_more_than(each.stored) and each.history[-1].what != "approved"
    }
    for member in load_memberships(period.community, gaining).values() if gaining else ():
        if member.status is Status.SUSPENDED:
            payout = gaining[member.entrant]
            payout.amend(payout.entitlement.held(Hold.SUSPENDED))


def _apply_limits(period: Period, payouts: Sequence[Payout]) -> None:
    """Hold those that no longer fit, the worst ranks first, and add the rest to `period.committed`."""
    changed = [(each, each.stored.commitment) for each in payouts if each.entitlement != each.stored]
    # What one gives up is there for the next, whatever their order.
    for payout, before in changed:
        period.committed = period.committed.beyond(before.beyond(payout.entitlement.commitment))
    for payout, before in changed:
        counted = before.beyond(before.beyond(payout.entitlement.commitment))
        others = period.committed.beyond(counted)
        # One that `hold_unfitting` has just held has given up its room.
        room = before if payout.stored.is_over_limit else counted
        entitlement = period.limits.applied(payout.entitlement, others, room).settled()
        if entitlement != payout.entitlement:
            payout.amend(entitlement)
        period.committed = others + entitlement.commitment


def release_fitting(period: Period, now: datetime, most: int) -> None:
    """Those of the best ranks that a limit holds, as far as others have made room for them."""
    over = {"state__in": UNPAID, "__raw__": {"entitlement.holds": {"$in": LIMITS}}}
    total, fitting = period.committed, []
    for payout in Payout.some(0, most, "position", community=period.community, period=period.id, **over):
        others = total.beyond(before := payout.entitlement.commitment)
        if not (entitlement := period.limits.applied(payout.entitlement, others, before)).is_over_limit:
            payout.record(entitlement, "released", now, reason="It now fits within the period's limits.")
            total = others + entitlement.commitment
            fitting.append(payout)
    save_payouts(period, fitting)


def hold_unfitting(period: Period, now: datetime, taken: Reward) -> None:
    """Those of the worst ranks whose room has been `taken` by something that was sent but no longer owed."""
    total, held = period.committed, list[Payout]()
    unagreed = {"state__in": RELEASED, "__raw__": {"entitlement.is_agreed": {"$ne": True}}}
    for payout in Payout.each("-position", community=period.community, period=period.id, **unagreed):
        if taken.beyond(payout.entitlement.shortfall) == taken:
            continue
        others = total.beyond(payout.entitlement.commitment)
        entitlement = period.limits.applied(payout.entitlement, others, payout.entitlement.credited.counted)
        if entitlement.is_over_limit:
            payout.record(entitlement, "checked", now, reason="Another winner was sent more than they won.")
            taken = taken.beyond(payout.stored.commitment.beyond(entitlement.commitment))
            total = others + entitlement.commitment
            held.insert(0, payout)
        if not taken or not period.limits.is_passed_by(total):
            break
    save_payouts(period, held)


def _news(period: Period, payout: Payout) -> Notice | None:
    before = payout.history[-2] if len(payout.history) > 1 else None
    is_new = before is None or before.state is not payout.state
    if payout.state is PayoutState.AWAITING_CLAIM and (
        is_new or (before and before.owed != payout.entitlement.owed)
    ):
        return awaiting_claim(period, payout.id, payout.entrant, payout.entitlement, payout.claim_by)
    # A correction may change what is to be sent, and leave the state as it is.
    entitlement = payout.entitlement
    is_changed = before and before.due.beyond(before.credited) != entitlement.due.beyond(entitlement.credited)
    if payout.state is PayoutState.AWAITING_DELIVERY and (is_new or is_changed):
        return awaiting_delivery(period, payout.id, payout.entrant, payout.entitlement)
    return None


def _tell_winners(period: Period, payouts: Sequence[Payout]) -> None:
    news = {each.id: (each, kind) for each in payouts if (kind := _mail_for(each))}
    for payout, kind in news.values():
        if kind is MailKind.WON:
            payout.told = payout.mail_queued_at = payout.mail_ended_at = None
    mails = (Mail(kind=kind, member=each.entrant, about=each.id) for each, kind in news.values())
    for mail in mail_members(period.community, mails):
        if mail.kind is MailKind.WON and mail.about:
            news[mail.about][0].mail_queued_at = mail.created_at


def _mail_for(payout: Payout) -> MailKind | None:
    if payout.state not in ANNOUNCED or not payout.history:
        return None
    *earlier, last = payout.history
    before = next((each for each in reversed(earlier) if each.state is not PayoutState.PENDING), None)
    if last.what == "delivered":
        return MailKind.SENT
    was_told = payout.told == last.due
    if before is None or last.due.beyond(before.due) or not (was_told or before.state in ANNOUNCED):
        return MailKind.WON
    # The time to claim begins anew.
    if last.state is PayoutState.AWAITING_CLAIM and (before.state, before.owed) != (last.state, last.owed):
        return MailKind.WON
    return MailKind.CODE_READY if last.credited.beyond(before.credited).vouchers else None
