"""What webhooks are told about results."""

from datetime import datetime

from bson import ObjectId

from app.journal.outbox import Notice, Topic
from app.ledger.events import Cause, Event
from app.results.archive import Revision
from app.results.periods import Period
from app.rules.instants import iso
from app.rules.payouts import Entitlement
from app.rules.rewards import Reward


def period_archived(period: Period, revision: Revision) -> Notice:
    data = {
        "start": iso(period.start),
        "end": iso(period.end),
        "entrants": revision.entrants,
        "winners": revision.winners,
        "coins": revision.total.coins,
        "xp": revision.total.xp,
        "cash": _cash(revision.total),
        "payoutsHeld": not period.is_approved,
    }
    if period.revision == 1:
        return Notice(Topic.PERIOD_CLOSED, _about(period) | data)
    return Notice(Topic.PERIOD_CORRECTED, _about(period) | data | {"reason": revision.reason})


def awaiting_claim(
    period: Period, payout: ObjectId, entrant: str, entitlement: Entitlement, claim_by: datetime | None
) -> Notice:
    data = {
        "payoutId": payout,
        "prizeName": entitlement.prize_name,
        "coins": entitlement.owed.coins,
        "xp": entitlement.owed.xp,
        **_beside_wallet(entitlement.owed),
        "requiredFields": entitlement.unanswered,
        "claimBy": iso(claim_by) if claim_by else None,
    }
    return Notice(Topic.PAYOUT_AWAITING_CLAIM, _about(period) | data, entrant)


def awaiting_delivery(period: Period, payout: ObjectId, entrant: str, entitlement: Entitlement) -> Notice:
    due, name = entitlement.to_deliver, entitlement.due_name
    data = {"payoutId": payout, "prizeName": name, "cash": _cash(due), "items": due.item_names}
    return Notice(Topic.PAYOUT_AWAITING_DELIVERY, _about(period) | data, entrant)


def transferred(
    period: Period, entry: Event, reward: Reward, before: Entitlement, after: Entitlement
) -> Notice:
    """`reward` was given or taken back."""
    topic = Topic.PAYOUT_PAID if entry.cause is Cause.PRIZE else Topic.PAYOUT_RECLAIMED
    data = {
        "entryId": entry.id,
        "payoutId": entry.source,
        "prizeName": before.due_name,
        "coinsDelta": entry.delta.coins,
        "xpDelta": entry.delta.xp,
        **_beside_wallet(reward),
        "state": after.state,
    }
    return Notice(topic, _about(period) | data, entry.entrant)


def pool_empty(period: Period, name: str) -> Notice:
    return Notice(Topic.VOUCHER_POOL_EMPTY, _about(period) | {"pool": name})


def _beside_wallet(reward: Reward) -> dict[str, object]:
    vouchers = [{"pool": pool} for pool in reward.voucher_pools]
    return {"cash": _cash(reward), "items": reward.item_names, "vouchers": vouchers}


def _cash(reward: Reward) -> list[dict[str, object]]:
    return [{"amount": each.amount, "currency": each.currency} for each in reward.cash]


def tier_changed(
    period: Period, revision: Revision, entrant: str, old: str | None, new: str | None
) -> Notice:
    data = {"revision": revision.number, "fromTier": old, "toTier": new}
    return Notice(Topic.TIER_CHANGED, _about(period) | data, entrant)


def _about(period: Period) -> dict[str, object]:
    return {
        "leaderboardId": period.board,
        "periodId": period.id,
        "label": period.label,
        "revision": period.revision,
    }
