"""Payouts: one for each period and entrant, however many revisions the period goes through."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import dropwhile, pairwise, takewhile
from typing import NamedTuple

from bson import ObjectId
from mongoengine import BooleanField, DateTimeField, IntField, ListField, ObjectIdField, StringField
from msgspec import Struct

from app.communities.mailing import mail_members
from app.errors import NotFoundError
from app.journal.mail import Mail, MailKind
from app.journal.outbox import Notice, announce
from app.results.notices import awaiting_claim, awaiting_delivery
from app.results.periods import Period
from app.results.vouchers import Code, VoucherPool, issued_codes
from app.rules.holds import LIMITS
from app.rules.payouts import RELEASED, UNPAID, Entitlement, PayoutState
from app.rules.rewards import Reward
from app.storage.connection import Raw
from app.storage.documents import Stored, object_id, replacing, value_field
from app.storage.lanes import mark_edit

ANNOUNCED = (PayoutState.AWAITING_CLAIM, PayoutState.AWAITING_DELIVERY, PayoutState.PAID)
"""The states of which a winner is told."""
PAYOUT_LANE = 0
"""Payouts are made and members erased in this lane alone, so that no erased member is given one."""


class HistoryEntry(Struct, frozen=True, omit_defaults=True):
    """One line of a payout's history. Its number, from 1, is its step."""

    at: datetime
    what: str
    state: PayoutState
    revision: int
    owed: Reward
    credited: Reward
    by: str | None = None
    reason: str | None = None
    reference: str | None = None
    """Of a delivery, such as a transfer's or a parcel's number."""
    kept: Reward | None = None
    """What they had before, where that alone could be given."""
    refers_to: int | None = None
    """The step that an overtaken delivery was sent for, or of a delivery that is undone or referenced."""

    @property
    def due(self) -> Reward:
        return self.kept or self.owed

    @property
    def to_deliver(self) -> Reward:
        is_due = self.state is PayoutState.AWAITING_DELIVERY
        return self.due.beyond(self.credited).for_delivery if is_due else Reward()


class Delivery(NamedTuple):
    step: int
    at: datetime
    by: str | None
    sent: Reward
    reference: str | None
    is_undone: bool = False


BY_TEAM = {"teams": "entitlement.award.team", "teams_of_parts": "entitlement.award.parts.team"}
"""Indexes, each with the path at which a prize may name a team."""


class Payout(Stored):
    community: ObjectId = ObjectIdField(required=True)
    board: ObjectId = ObjectIdField(required=True)
    period: ObjectId = ObjectIdField(required=True)
    entrant: str = StringField(required=True)
    revision: int = IntField(required=True)
    rank: int | None = IntField()
    position: int = IntField(required=True)
    entitlement: Entitlement = value_field(Entitlement, default=Entitlement())
    state: PayoutState = value_field(PayoutState, required=True)
    """`entitlement.state`, stored so that it can be asked for."""
    is_also_overpaid: bool | None = BooleanField()
    """Set while it is short of one thing, which its state tells of, and has too much of another."""
    history: tuple[HistoryEntry, ...] = value_field(tuple[HistoryEntry, ...], default=())
    created_at: datetime = DateTimeField(required=True)
    version: int = IntField(default=0)
    """Its period's `lock` when its prize or holds last changed, so an approval can tell what was shown."""
    claim_by: datetime | None = DateTimeField()
    """Set while it awaits a claim that has a deadline."""
    empty_pool: ObjectId | None = ObjectIdField()
    """Set while it is pending, and this pool has too few codes for it."""
    answer_keys: list[ObjectId] | None = ListField(ObjectIdField(), default=None)
    """A digest of each answer that no other winner may share."""
    told: Reward | None = value_field(Reward)
    """The prize of which its winner has been told, by mail or by staff."""
    mail_queued_at: datetime | None = DateTimeField()
    mail_ended_at: datetime | None = DateTimeField()
    """Between these two the winner's message is on its way, and the time to claim does not run."""

    _stored: Entitlement | None = None
    """What `entitlement` was when it was read, once it has changed."""

    meta = {
        "collection": "payouts",
        "indexes": [
            {"fields": ["community", "period", "entrant"], "unique": True},
            ("community", "period", "position"),
            ("community", "entrant"),
            ("state", "community", "period"),
            {
                "fields": ["empty_pool", "period", "position"],
                "partialFilterExpression": {"state": PayoutState.PENDING.value},
            },
            *(
                {
                    "fields": ["community", "period", path, "state"],
                    "partialFilterExpression": {path: {"$exists": True}},
                    "name": name,
                }
                for name, path in BY_TEAM.items()
            ),
            {"fields": ["is_also_overpaid"], "sparse": True},
            {"fields": ["claim_by"], "sparse": True},
            {"fields": ["answer_keys"], "sparse": True},
        ],
    }

    @property
    def stored(self) -> Entitlement:
        return self._stored or self.entitlement

    def take(self, entitlement: Entitlement) -> None:
        self._stored = self.stored
        self.entitlement, self.state = entitlement, entitlement.state
        self.is_also_overpaid = (self.state in UNPAID and bool(entitlement.excess)) or None

    def record(
        self,
        entitlement: Entitlement,
        what: str,
        at: datetime,
        by: str | None = None,
        reason: str | None = None,
        reference: str | None = None,
        refers_to: int | None = None,
    ) -> None:
        self.take(entitlement)
        self.empty_pool = None
        if self.state is not PayoutState.AWAITING_CLAIM or entitlement.owed != self.stored.owed:
            self.claim_by = None
        if not entitlement.answers:
            self.answer_keys = None
        # Two readings of the clock, or two processes, can differ by some milliseconds.
        at = max(at, self.history[-1].at) if self.history else at
        kept = entitlement.due if entitlement.kept_due else None
        entry = HistoryEntry(
            at,
            what,
            self.state,
            self.revision,
            entitlement.owed,
            entitlement.credited,
            by,
            reason,
            reference,
            kept,
            refers_to,
        )
        self.history = (*self.history, entry)

    def amend(self, entitlement: Entitlement) -> None:
        """What it has just recorded came out otherwise."""
        *earlier, last = self.history
        self.history = tuple(earlier)
        self.record(entitlement, last.what, last.at, last.by, last.reason, last.reference, last.refers_to)

    def due_under(self, revision: int) -> Reward:
        return next((each.due for each in reversed(self.history) if each.revision <= revision), Reward())

    def replaced_unsent(self, revision: int) -> Reward:
        """What was to be sent until a hold was lifted, which needs no new revision, in this one or since."""
        for after, before in pairwise(reversed(self.history)):
            if after.what == "delivered" or after.revision < revision:
                break
            if before.kept and not after.kept and after.what != "awarded":
                return before.kept.beyond(before.credited).for_delivery
        return Reward()

    @property
    def has_lapsed(self) -> bool:
        return self.entitlement.has_lapsed

    @property
    def awaits_claim_since(self) -> datetime:
        """For the prize that it is now owed."""
        waiting = takewhile(
            lambda entry: entry.state is PayoutState.AWAITING_CLAIM and entry.owed == self.entitlement.owed,
            # An erased member's time runs on.
            dropwhile(lambda entry: entry.state is PayoutState.CANCELLED, reversed(self.history)),
        )
        return min((entry.at for entry in waiting), default=self.history[-1].at)

    @property
    def step(self) -> int:
        return len(self.history)

    @property
    def all_deliveries(self) -> dict[int, Delivery]:
        """By step, with those that were undone."""
        found: dict[int, Delivery] = {}
        credited = Reward()
        for step, entry in enumerate(self.history, 1):
            if entry.what == "delivered":
                sent = entry.credited.beyond(credited).for_delivery
                found[step] = Delivery(step, entry.at, entry.by, sent, entry.reference)
            elif entry.refers_to and entry.what == "undelivered":
                found[entry.refers_to] = found[entry.refers_to]._replace(is_undone=True)
            elif entry.refers_to and entry.what == "referenced":
                found[entry.refers_to] = found[entry.refers_to]._replace(reference=entry.reference)
            credited = entry.credited
        return found

    @property
    def deliveries(self) -> list[Delivery]:
        return [each for each in self.all_deliveries.values() if not each.is_undone]

    @property
    def unrecorded(self) -> dict[int, Reward]:
        """By step, what staff were asked to send, where no later delivery has answered that."""
        asked: dict[int, Reward] = {}
        deliveries = self.all_deliveries
        for step, entry in enumerate(self.history, 1):
            if made := deliveries.get(step):
                asked = {at: each for at, each in asked.items() if made.is_undone and each != made.sent}
            if entry.to_deliver:
                asked[step] = entry.to_deliver
        if self.state is PayoutState.AWAITING_DELIVERY:
            asked[self.step] = self.entitlement.to_deliver
        return asked

    @property
    def may_have_been_sent(self) -> dict[Reward, int]:
        """Each of those once, with its last step."""
        return {reward: step for step, reward in self.unrecorded.items()}


def save_payouts(period: Period, payouts: Sequence[Payout]) -> None:
    """Every change to a payout is stored here, so nothing is given that has not passed the period's limits.

    The period is locked. Payouts that have come to await someone are announced.
    """
    if not payouts:
        return
    if period.has_limits:
        apply_limits(period, payouts)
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


def apply_limits(period: Period, payouts: Sequence[Payout]) -> None:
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


def vouchers_of(payouts: Sequence[Payout], with_codes: bool) -> dict[ObjectId, list[Code]]:
    """By payout of one community: the vouchers that it has been given, and then those that it is short of."""
    given = [each.id for each in payouts if each.entitlement.credited.vouchers]
    issued = issued_codes(payouts[0].community, given) if given and with_codes else {}
    return {
        each.id: [
            *issued.get(each.id, map(Code, each.entitlement.credited.voucher_pools)),
            *map(Code, each.entitlement.shortfall.voucher_pools),
        ]
        for each in payouts
    }


def in_state(state: PayoutState) -> Raw:
    """A query. A payout with too much of anything counts as overpaid, whatever else it waits for.

    One counts as held even while the prize that they had before is being given.
    """
    if state is PayoutState.HELD:
        return {"state": {"$in": UNPAID}, "entitlement.holds.0": {"$exists": True}}
    if state is PayoutState.OVERPAID:
        return {"$or": [{"state": state}, {"is_also_overpaid": True}]}
    return {"state": state}


def payable() -> Raw:
    """A query for the pending payouts, without those that wait for a pool that is still empty."""
    pending = {"state": PayoutState.PENDING}
    awaited = list(filter(None, Payout.collection().distinct("empty_pool", pending)))
    refilled = [pool.id for pool in VoucherPool.each(id__in=awaited, is_short=False)] if awaited else []
    return pending | {"empty_pool": {"$in": [None, *refilled]}}


def lock_period(period: ObjectId) -> Period:
    """The period as it now is. The caller's transaction cannot overlap a correction of it."""
    locked: Period | None = Period.objects(id=period).modify(inc__lock=1, new=True)
    return locked or Period.one(id=period)


def periods_to_pay() -> list[tuple[ObjectId, ObjectId]]:
    """The community and id of each period with payouts to bring up to date or to credit, oldest first."""
    pending = Payout.collection().distinct("period", payable())
    unpaid = {"$or": [{"payouts_stale_since": {"$exists": True}}, {"_id": {"$in": pending}}]}
    found = Period.collection().find(unpaid, ["community"], sort=[("end", 1)])
    return [(period["community"], period["_id"]) for period in found]


def periods_with_overdue_claims(now: datetime) -> list[tuple[ObjectId, ObjectId]]:
    """The community and id of each."""
    overdue = Payout.collection().distinct("period", {"claim_by": {"$lte": now}})
    return [(period.community, period.id) for period in Period.each("end", id__in=overdue)] if overdue else []


def find_payout(community: ObjectId, reference: str | ObjectId) -> Payout:
    identifier = object_id(str(reference))
    payout = Payout.first(community=community, id=identifier) if identifier else None
    if payout is None:
        raise unknown_payout(reference)
    return payout


def list_payouts(
    period: Period, offset: int, limit: int, state: PayoutState | None = None, **conditions: object
) -> tuple[list[Payout], int]:
    """A page of a period's payouts in rank order, and how many there are."""
    conditions |= {
        "community": period.community,
        "period": period.id,
        "__raw__": in_state(state) if state else {},
    }
    return Payout.some(offset, limit, "position", "id", **conditions), Payout.how_many(**conditions)


def unknown_payout(reference: object) -> NotFoundError:
    return NotFoundError(f"No payout has the id {reference}.", "PAYOUT_NOT_FOUND")
