"""What waits for a person, or shows that the jobs are behind. Without a community, it covers them all."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile
from typing import NamedTuple

from bson import ObjectId

from app.boards.board import Board
from app.boards.sign_ups import count_waiting_sign_ups
from app.journal.mail import Mail
from app.journal.outbox import DeliveryState, Webhook, WebhookDelivery
from app.ledger.reading import late_events
from app.ledger.self_reports import count_waiting
from app.queries.oversight.entry_requests import count_waiting_requests
from app.queries.oversight.outdated import count_outdated
from app.queries.prizes.to_send import stocks
from app.results.accepted_imports import AcceptedImport
from app.results.archive import Revision
from app.results.payouts import Payout, in_state
from app.results.periods import Period
from app.rules.payouts import UNPAID, PayoutState
from app.runs.undecided import OVERDUE_AFTER, count_undecided
from app.standings.tables import Entrant, Omission
from app.storage.heartbeats import Heartbeat

# Jobs look for work every few seconds, so anything due for longer than this is behind.
PATIENCE = timedelta(minutes=2)
UNSETTLED = (*UNPAID, PayoutState.OVERPAID)
_FAILING = {"state": {"$in": [DeliveryState.PENDING, DeliveryState.FAILED]}, "attempts.0": {"$exists": True}}


class Backlog(NamedTuple):
    """Deliveries that have not reached their receiver."""

    pending: int
    retrying: int
    """Those of the pending that have been tried."""
    failed: int

    @property
    def is_failing(self) -> bool:
        return bool(self.retrying or self.failed)


@dataclass(frozen=True)
class Attention:
    overdue: dict[ObjectId, int]
    """By board, how many periods should have been archived, and given their payouts, by now."""
    outdated_periods: int
    awaited_imports: list[AcceptedImport]
    """Those that a period waits for, before it closes."""
    payouts: dict[PayoutState, int]
    low_pools: int
    """Of vouchers, in one community."""
    backlogs: dict[ObjectId, Backlog]
    """By webhook, for those that have one."""
    entry_requests: int
    sign_ups: dict[ObjectId, int]
    """By board of one community, those that wait for approval."""
    winners_to_tell: int
    """In one community, those who have a prize to claim."""
    failing_mail: int
    waiting_reports: int
    """In one community, up to `MOST_COUNTED`."""
    undecided_runs: int
    overdue_runs: int
    """Those of the undecided that a validator should have judged by now."""
    jobs_ran_at: dict[str, datetime]
    jobs_are_running: bool

    @property
    def overdue_periods(self) -> int:
        return sum(self.overdue.values())

    @property
    def failing_webhooks(self) -> int:
        return sum(backlog.is_failing for backlog in self.backlogs.values())


def needing_attention(now: datetime, community: ObjectId | None = None) -> Attention:
    whose = {"community": community} if community else {}
    due_by = now - PATIENCE
    ran_at = {heartbeat.job: heartbeat.at for heartbeat in Heartbeat.each("job")}
    overdue = Counter(period.board for period in Period.each(payouts_stale_since__lte=due_by, **whose))
    overdue.update(
        {board.id: _periods_due(board, due_by) for board in Board.each(close_at__lte=due_by, **whose)}
    )
    return Attention(
        overdue=dict(overdue),
        outdated_periods=count_outdated(community),
        awaited_imports=list(AcceptedImport.each("id", ended_at=None, awaited_until__gt=now, **whose)),
        payouts=unsettled_payouts(community),
        low_pools=sum(stock.is_low for stock in stocks(community, now)) if community else 0,
        backlogs=webhook_backlogs(community),
        entry_requests=count_waiting_requests(now, community),
        waiting_reports=count_waiting(community) if community else 0,
        sign_ups=count_waiting_sign_ups(community, now) if community else {},
        winners_to_tell=Payout.how_many(state=PayoutState.AWAITING_CLAIM, told__exists=False, **whose)
        if community
        else 0,
        failing_mail=Mail.how_many(__raw__=_FAILING, **whose) if community else 0,
        undecided_runs=count_undecided(community),
        overdue_runs=count_undecided(community, now - OVERDUE_AFTER),
        jobs_ran_at=ran_at,
        jobs_are_running=bool(ran_at) and min(ran_at.values()) > due_by,
    )


def webhook_backlogs(community: ObjectId | None = None) -> dict[ObjectId, Backlog]:
    communities = [community] if community else Webhook.collection().distinct("community")
    undelivered = [DeliveryState.PENDING, DeliveryState.FAILED]
    is_pending = {"$eq": ["$state", DeliveryState.PENDING]}
    was_tried = {"$gt": [{"$size": {"$ifNull": ["$attempts", []]}}, 0]}
    counts = {
        "pending": is_pending,
        "retrying": {"$and": [is_pending, was_tried]},
        "failed": {"$not": [is_pending]},
    }
    groups = WebhookDelivery.collection().aggregate(
        [
            {"$match": {"community": {"$in": communities}, "state": {"$in": undelivered}}},
            {
                "$group": {"_id": "$webhook"}
                | {name: {"$sum": {"$toInt": test}} for name, test in counts.items()}
            },
        ]
    )
    return {group["_id"]: Backlog(*(group[name] for name in Backlog._fields)) for group in groups}


def periods_with_payouts(community: ObjectId, state: PayoutState) -> list[tuple[Period, int]]:
    """Oldest first, each with its number of payouts in that state."""
    groups = Payout.collection().aggregate(
        [{"$match": in_state(state) | {"community": community}}, {"$sortByCount": "$period"}]
    )
    counts = {group["_id"]: group["count"] for group in groups}
    return [(period, counts[period.id]) for period in Period.each("end", "id", id__in=list(counts))]


def unsettled_payouts(community: ObjectId | None) -> dict[PayoutState, int]:
    whose = {"community": community} if community else {}
    return {state: Payout.how_many(__raw__=in_state(state), **whose) for state in UNSETTLED}


def payouts_by_state(period: Period) -> dict[PayoutState, int]:
    """One that is unpaid may count as overpaid or held too."""
    own = {"community": period.community, "period": period.id}
    groups = Payout.collection().aggregate([{"$match": own}, {"$sortByCount": "$state"}])
    counts = Counter({group["_id"]: group["count"] for group in groups})
    counts[PayoutState.OVERPAID] += Payout.how_many(is_also_overpaid=True, **own)
    counts[PayoutState.HELD] = Payout.how_many(__raw__=in_state(PayoutState.HELD), **own)
    return {state: counts[state] for state in PayoutState}


def misses_late_events(board: Board, period: Period, revision: Revision) -> bool:
    """Whether a correction that counts late events would take in any."""
    table = period.table(board).under(revision.rulings, revision.prizes)
    events = late_events(period.community, period.id, table.span, revision.rulings.late_through)
    return any(table.omission(event, Entrant(event.entrant)) is Omission.LATE for event in events)


def _periods_due(board: Board, due_by: datetime) -> int:
    ended = takewhile(lambda slot: slot.span.end <= due_by, board.unarchived())
    try:
        return sum(
            slot.span.end <= board.frozen_until or board.deadline(slot.span) <= due_by for slot in ended
        )
    except Exception:  # A board that cannot close must show here, and hide no other.
        return 1
