"""Wallet entries: one member's, and the whole community's as a feed."""

from collections.abc import Sequence

from marshmallow import fields

from app.api.campaigns.access import requires, viewer
from app.api.campaigns.envelope import ListMetaSchema, MetaSchema, PageQuery, Paging, Reply, Routes
from app.api.campaigns.schemas.members import PersonSchema
from app.api.campaigns.schemas.prizes import RewardSchema
from app.communities.credentials import Permission
from app.communities.directory import find_member
from app.communities.members import load_members
from app.http.fields import Choice, Instant, Number, QueryWhole, Schema, Text
from app.ledger.events import Cause, Event
from app.ledger.reading import EventFilter, list_events, wallet_feed
from app.ledger.wallets import balances
from app.queries.viewers.masking import Person
from app.rules.metrics import WALLET
from app.storage.transactions import snapshot

routes = Routes("Wallets", __name__, url_prefix="/v1")


class FeedQuery(Schema):
    after = Text(doc="The `_id` of the last entry that you have applied.")
    limit = QueryWhole(1, 1_000, load_default=100)


class WalletEntrySchema(Schema):
    _id = fields.String(required=True, metadata={"description": "Webhooks call it `entryId`."})
    user = fields.Nested(PersonSchema, required=True)
    coinsDelta = Number(required=True)
    xpDelta = Number(required=True)
    cause = Choice(Cause, required=True)
    payoutId = fields.String(required=True, allow_none=True)
    eventId = fields.String(
        required=True, allow_none=True, metadata={"description": "Earned, spent or voided."}
    )
    occurredAt = Instant(required=True)
    createdAt = Instant(required=True)


class WalletMetaSchema(ListMetaSchema):
    balance = fields.Nested(RewardSchema, required=True)


class FeedMetaSchema(MetaSchema):
    limit = fields.Integer(required=True)
    next = fields.String(required=True, allow_none=True, metadata={"description": "The next `after`."})


@routes.get("/users/<path:user>/wallet")
@requires(Permission.WALLET)
@routes.query(PageQuery)
@routes.replies(WalletEntrySchema, "Read wallet success.", many=True, meta=WalletMetaSchema)
def get_wallet(user: str, paging: Paging) -> Reply:
    """List a member's credits and debits, latest first, with the balance"""
    community = viewer().community
    entrant = find_member(community, user).entrant
    with snapshot():
        entries, total = list_events(community, EventFilter(WALLET, entrant), paging.offset, paging.limit)
        balance = balances(community, [entrant])[entrant]
    return paging.reply(_presented(entries), total, balance=balance)


@routes.get("/wallet-entries")
@requires(Permission.WALLET)
@routes.query(FeedQuery)
@routes.replies(WalletEntrySchema, "Read wallet entries success.", many=True, meta=FeedMetaSchema)
def get_wallet_entries(limit: int, after: str | None = None) -> Reply:
    """Follow every wallet entry in the order of arrival; the feed skips none"""
    entries = wallet_feed(viewer().community, after, limit)
    return Reply(_presented(entries), meta={"limit": limit, "next": entries[-1].id if entries else after})


def _presented(entries: Sequence[Event]) -> list[dict[str, object]]:
    members = load_members(viewer().community, (entry.entrant for entry in entries))

    def presented(entry: Event) -> dict[str, object]:
        is_payout = entry.cause in (Cause.PRIZE, Cause.RECLAIM)
        return {
            "_id": entry.id,
            "user": Person.in_full(members[entry.entrant]),
            "coinsDelta": entry.delta.coins,
            "xpDelta": entry.delta.xp,
            "cause": entry.cause,
            "payoutId": entry.source if is_payout else None,
            "eventId": None if is_payout else entry.source or entry.id,
            "occurredAt": entry.occurred_at,
            "createdAt": entry.arrived_at,
        }

    return [presented(entry) for entry in entries]
