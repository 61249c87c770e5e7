"""What webhooks are told about results."""

from collections.abc import Sequence

from bson import ObjectId

from app.journal.outbox import Notice, Topic
from app.ledger.events import Cause, Event
from app.results.archive import Revision
from app.results.periods import Period
from app.rules.instants import iso
from app.rules.payouts import Account


def period_archived(period: Period, revision: Revision) -> Notice:
    data = {
        "start": iso(period.start),
        "end": iso(period.end),
        "entrants": revision.entrants,
        "winners": revision.winners,
        "coins": revision.total.coins,
        "xp": revision.total.xp,
        "payoutsHeld": not period.is_approved,
    }
    if period.revision == 1:
        return Notice(Topic.PERIOD_CLOSED, _about(period) | data)
    return Notice(Topic.PERIOD_CORRECTED, _about(period) | data | {"reason": revision.reason})


def awaiting_claim(period: Period, payout: ObjectId, entrant: str, account: Account) -> Notice:
    data = {
        "payoutId": payout,
        "prizeName": account.prize_name,
        "coins": account.owed.coins,
        "xp": account.owed.xp,
        "requiredFields": account.unanswered,
    }
    return Notice(Topic.PAYOUT_AWAITING_CLAIM, _about(period) | data, entrant)


def wallet_moved(period: Period, entry: Event, prize_name: str | None, items: Sequence[str]) -> Notice:
    topic = Topic.PAYOUT_PAID if entry.cause is Cause.PRIZE else Topic.PAYOUT_RECLAIMED
    data = {
        "entryId": entry.id,
        "payoutId": entry.source,
        "prizeName": prize_name,
        "items": items,
        "coinsDelta": entry.delta.coins,
        "xpDelta": entry.delta.xp,
    }
    return Notice(topic, _about(period) | data, entry.entrant)


def _about(period: Period) -> dict[str, object]:
    return {
        "leaderboardId": period.board,
        "periodId": period.id,
        "label": period.label,
        "revision": period.revision,
    }
