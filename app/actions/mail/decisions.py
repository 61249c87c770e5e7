"""What staff and members decide about mail."""

from bson import ObjectId
from msgspec import structs

from app.actions.payouts.deadlines import reckon_deadlines
from app.actions.payouts.decisions import change_payout
from app.communities.credentials import member_actor
from app.communities.mailing import check_has_mail
from app.communities.members import Status, load_members, replace_members
from app.journal.audit import Actor, audit
from app.journal.mail import Mail, MailKind, queue_mail
from app.journal.outbox import DeliveryState
from app.results.payout_writer import save_payouts
from app.results.payouts import Payout, find_payout
from app.results.periods import Period
from app.storage.clock import clock
from app.storage.lanes import Transaction, in_lane
from app.storage.transactions import transact


def send_test(actor: Actor, address: str) -> None:
    check_has_mail()

    def work() -> None:
        queue_mail(actor.community, [Mail(kind=MailKind.TEST, address=address)])
        audit(actor, "mail.test", actor.community)

    transact(work)


def retry_mail(actor: Actor) -> int:
    """Queue again all that has failed, or waits after a failure. Returns how many."""
    check_has_mail()
    now, undelivered = clock.now(), [DeliveryState.PENDING, DeliveryState.FAILED]
    tried = {"community": actor.community, "state": {"$in": undelivered}, "attempts.0": {"$exists": True}}
    queued = {"state": DeliveryState.PENDING, "queued_at": now, "due_at": now}
    # There may be too many for one transaction, and repeating it does no harm.
    count = (
        Mail.collection().update_many(tried, {"$set": queued, "$unset": {"expires_at": True}}).matched_count
    )
    if count:
        audit(actor, "mail.retry", actor.community, messages=count)
    return count


def mark_told(actor: Actor, reference: str) -> Payout:
    """Staff have told the winner themselves, so a deadline that waited for mail now runs."""

    def work(txn: Transaction, period: Period, payout: Payout) -> None:
        payout.told = payout.entitlement.due
        if payout.mail_queued_at and not payout.mail_ended_at:
            payout.mail_ended_at = txn.now
            reckon_deadlines(period, [payout] if payout.claim_by else [], txn.now)
        save_payouts(period, [payout])
        audit(actor, "payouts.tell", payout.id, user=payout.entrant)

    return change_payout(find_payout(actor.community, reference), work)


def choose_mail(community: ObjectId, entrant: str, stops: bool) -> None:
    def work(_: Transaction) -> None:
        member = load_members(community, [entrant])[entrant]
        if member.status is not Status.DELETED and member.stops_mail != stops:
            replace_members([structs.replace(member, stops_mail=stops)])
            audit(member_actor(community, entrant), "mail.stop" if stops else "mail.resume", member.id)

    in_lane(community, work)
