"""Payouts: one for each period and entrant, however many revisions the period goes through."""

from collections.abc import Sequence
from datetime import datetime

from bson import ObjectId
from mongoengine import DateTimeField, IntField, ObjectIdField, StringField
from msgspec import Struct

from app.errors import NotFoundError
from app.journal.outbox import announce
from app.results.notices import awaiting_claim
from app.results.periods import Period
from app.rules.payouts import Account, PayoutState
from app.rules.prizes import Reward
from app.storage.documents import Stored, object_id, replacing, value_field


class HistoryEntry(Struct, frozen=True, omit_defaults=True):
    """One line of a payout's history."""

    at: datetime
    what: str
    state: PayoutState
    revision: int
    owed: Reward
    credited: Reward
    by: str | None = None
    reason: str | None = None


class Payout(Stored):
    community: ObjectId = ObjectIdField(required=True)
    board: ObjectId = ObjectIdField(required=True)
    period: ObjectId = ObjectIdField(required=True)
    entrant: str = StringField(required=True)
    revision: int = IntField(required=True)
    rank: int | None = IntField()
    position: int = IntField(required=True)
    account: Account = value_field(Account, default=Account())
    state: PayoutState = value_field(PayoutState, required=True)
    """`account.state`, stored so that it can be asked for."""
    history: tuple[HistoryEntry, ...] = value_field(tuple[HistoryEntry, ...], default=())
    created_at: datetime = DateTimeField(required=True)

    meta = {
        "collection": "payouts",
        "indexes": [
            {"fields": ["community", "period", "entrant"], "unique": True},
            ("community", "period", "position"),
            ("community", "entrant"),
            ("state", "community", "period"),
        ],
    }

    def record(
        self, account: Account, what: str, at: datetime, by: str | None = None, reason: str | None = None
    ) -> None:
        self.account, self.state = account, account.state
        entry = HistoryEntry(
            at, what, account.state, self.revision, account.owed, account.credited, by, reason
        )
        self.history = (*self.history, entry)

    @property
    def has_begun_awaiting_claim(self) -> bool:
        *earlier, latest = (each.state is PayoutState.AWAITING_CLAIM for each in self.history)
        return latest and not (earlier and earlier[-1])


def save_payouts(period: Period, payouts: Sequence[Payout], changed: Sequence[Payout] | None = None) -> None:
    """Store payouts, and announce those among `changed` (by default all) that have come to await a claim."""
    if not payouts:
        return
    Payout.collection().bulk_write([replacing(each.to_mongo()) for each in payouts])
    waiting = [each for each in (payouts if changed is None else changed) if each.has_begun_awaiting_claim]
    announce(
        period.community, [awaiting_claim(period, each.id, each.entrant, each.account) for each in waiting]
    )


def lock_period(period: ObjectId) -> Period:
    """The period as it now is. The caller's transaction cannot overlap a correction of it."""
    locked: Period = Period.objects(id=period).modify(inc__lock=1, new=True)
    return locked


def periods_to_pay() -> list[tuple[ObjectId, ObjectId]]:
    """The community and id of each period with payouts to bring up to date or to credit, oldest first."""
    pending = Payout.collection().distinct("period", {"state": PayoutState.PENDING})
    unpaid = {"$or": [{"payouts_stale_since": {"$exists": True}}, {"_id": {"$in": pending}}]}
    found = Period.collection().find(unpaid, ["community"], sort=[("end", 1)])
    return [(period["community"], period["_id"]) for period in found]


def find_payout(community: ObjectId, reference: str | ObjectId) -> Payout:
    identifier = object_id(str(reference))
    payout = Payout.first(community=community, id=identifier) if identifier else None
    if payout is None:
        raise unknown_payout(reference)
    return payout


def list_payouts(period: Period, offset: int, limit: int, **conditions: object) -> tuple[list[Payout], int]:
    """A page of a period's payouts in rank order, and how many there are."""
    conditions |= {"community": period.community, "period": period.id}
    return Payout.some(offset, limit, "position", "id", **conditions), Payout.how_many(**conditions)


def unknown_payout(reference: object) -> NotFoundError:
    return NotFoundError(f"No payout has the id {reference}.", "PAYOUT_NOT_FOUND")
