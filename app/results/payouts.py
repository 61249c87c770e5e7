"""Payouts: one for each period and entrant, however many revisions the period goes through."""

from collections.abc import Sequence
from datetime import datetime
from itertools import dropwhile, pairwise, takewhile
from typing import NamedTuple

from bson import ObjectId
from mongoengine import BooleanField, DateTimeField, IntField, ListField, ObjectIdField, StringField
from msgspec import Struct
from pymongo import ReturnDocument

from app.errors import NotFoundError
from app.results.periods import Period
from app.results.vouchers import Code, VoucherPool, issued_codes
from app.rules.payouts import UNPAID, Entitlement, PayoutState
from app.rules.rewards import Reward
from app.storage.connection import Raw
from app.storage.documents import Stored, object_id, value_field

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


class Download(Struct, frozen=True):
    """Of the file of prizes to send."""

    at: datetime
    by: str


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
    downloads: tuple[Download, ...] | None = value_field(tuple[Download, ...])
    """Each person's first since its last delivery. Any of them may have sent it, and not yet said so."""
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
        if what == "delivered":
            self.downloads = None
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
    locked = Period.collection().find_one_and_update(
        {"_id": period}, {"$inc": {"lock": 1}}, return_document=ReturnDocument.AFTER
    )
    return Period._from_son(locked) if locked else Period.one(id=period)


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
