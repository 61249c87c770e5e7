"""From a published revision to credited wallets."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from bson import ObjectId

from app.actions.payouts.vouchers import issue_codes
from app.communities.members import Status, load_members
from app.journal.outbox import Notice, announce
from app.ledger.events import Cause, Event
from app.ledger.writing import adjustment, append
from app.results.archive import Revision, find_revision, rows_of, winning_rows
from app.results.archive_writer import superseded
from app.results.notices import transferred
from app.results.payout_writer import release_fitting, save_payouts
from app.results.payouts import PAYOUT_LANE as PAYOUT_LANE
from app.results.payouts import Payout, lock_period, payable
from app.results.periods import Period
from app.results.row_holds import marked_holds
from app.results.shared_values import shared_fields
from app.rules.holds import Hold
from app.rules.limits import is_unbounded, is_uncovered
from app.rules.payouts import UNPAID, Entitlement, PayoutState
from app.rules.rewards import Reward
from app.standings.ranking import Row
from app.storage.clock import clock
from app.storage.documents import derived_id
from app.storage.lanes import Transaction, in_lane
from app.storage.transactions import detached

T = TypeVar("T")

BATCH = 250


def pay_period(community: ObjectId, period_id: ObjectId) -> None:
    while pay_some(community, period_id):
        pass


def pay_some(community: ObjectId, period_id: ObjectId) -> bool:
    """One transaction's worth. Returns whether more may remain."""
    return not pay_together(community, [period_id])


def pay_together(community: ObjectId, period_ids: Sequence[ObjectId]) -> list[ObjectId]:
    """One transaction's worth, for as many of the leading periods as fit. Returns those that it finished."""

    def work(txn: Transaction) -> list[ObjectId]:
        due, room = list[tuple[Period, list[Payout]]](), BATCH
        for period in map(lock_period, period_ids):
            synced = _sync_some(period) if period.payouts_stale_since else 0
            if period.payouts_stale_since:
                break
            due.append((period, payouts := _pending(period)))
            if (room := room - max(synced, len(payouts))) <= 0:
                break
        if due:
            _credit(txn, due)
        return [period.id for period, payouts in due if len(payouts) < BATCH]

    return in_lane(community, work, PAYOUT_LANE)


def sync_payouts(period_id: ObjectId) -> None:
    """Bring a period's payouts in line with its latest revision."""

    def work(_: Transaction, period_id: ObjectId) -> None:
        if (period := lock_period(period_id)).payouts_stale_since:
            _sync_some(period)

    while (period := Period.one(id=period_id)).payouts_stale_since:
        in_lane(period.community, partial(work, period_id=period_id), PAYOUT_LANE)


def with_current_payouts(
    community: ObjectId, period_id: ObjectId, work: Callable[[Transaction, Period], T]
) -> T:
    """Run `work` in a transaction in which the period's payouts follow its latest revision."""

    def locked(txn: Transaction) -> T:
        if (period := lock_period(period_id)).payouts_stale_since:
            raise superseded(period)
        return work(txn, period)

    sync_payouts(period_id)
    return in_lane(community, locked)


def revised_payouts(
    period: Period, revision: Revision, entrants: Sequence[str], rows: Mapping[str, Row]
) -> list[Payout]:
    """Each entrant's payout as the revision leaves it, before the period's limits. It stores nothing."""
    stored = Payout.each(community=period.community, period=period.id, entrant__in=entrants)
    known = {payout.entrant: payout for payout in stored}
    members, now = load_members(period.community, entrants), clock.now()
    shared = shared_fields(revision, entrants) if period.claim_terms.unique_fields else {}
    marked = marked_holds(revision, entrants)
    unclaimed, reinstated = set(revision.unclaimed), set(revision.reinstated)
    unbounded = {at for at, rule in enumerate(revision.prizes.awards) if is_unbounded(rule, period.budget)}
    holds_pool = is_uncovered(revision.prizes.pool, period.budget)

    def unbounded_wins(entitlement: Entitlement) -> list[Reward]:
        wins = entitlement.award.wins if entitlement.award and (unbounded or holds_pool) else ()
        return [
            win.reward
            for win in wins
            if (win.prize_index in unbounded if win.kind else win.is_from_pool and holds_pool)
        ]

    def revised(entrant: str) -> Payout:
        payout, row = known.get(entrant) or _blank_payout(period, entrant), rows.get(entrant)
        entitlement = old = payout.entitlement
        # A revision is followed again when its period is held.
        is_new = payout.revision != revision.number
        if is_new and entrant in unclaimed:
            entitlement = old.lapsed()
        elif is_new and entrant in reinstated:
            entitlement = old.reopened(period.is_approved)
        payout.revision, payout.rank = revision.number or 0, row.rank if row and row.is_ranked else None
        payout.position = row.position if row else revision.entrants
        entitlement = entitlement.awarded(row.award if row else None, period.is_approved, bool(unclaimed))
        if entitlement.owed != old.owed:
            entitlement = entitlement.held(*marked.get(entrant, ()))
        if unbounded_wins(entitlement) not in ([], unbounded_wins(old)) and entitlement.shortfall:
            entitlement = entitlement.held(Hold.UNBOUNDED)
        entitlement = entitlement.sharing(shared.get(entrant, ())).without(Hold.STALE)
        if entitlement.state in UNPAID:
            entitlement = entitlement.held(*period.holds)
        if members[entrant].status is Status.DELETED:
            entitlement = entitlement.erased()
        if entitlement != old:
            has_lapsed = len(entitlement.lapsed_awards) > len(old.lapsed_awards)
            what = "lapsed" if has_lapsed else "awarded" if entitlement.award else "withdrawn"
            payout.record(entitlement, what, now, revision.author, revision.reason)
        return payout

    return list(map(revised, entrants))


def transfer(
    txn: Transaction, period: Period, payout: Payout, reward: Reward, cause: Cause
) -> tuple[Event, Notice]:
    """A wallet entry and its webhook, for what the payout has just recorded. Its key names that line."""
    key = f"{cause}/{payout.period}/{payout.entrant}/{payout.revision}/{len(payout.history)}"
    delta = reward if cause is Cause.PRIZE else -reward
    entry = adjustment(txn, payout.entrant, delta, cause, payout.id, key)
    return entry, transferred(period, entry, reward, payout.stored, payout.entitlement)


def _sync_some(period: Period) -> int:
    """The winners first, then those who have a payout from an earlier revision alone. Returns how many."""
    revision = find_revision(period)
    rows = {row.entrant: row for row in winning_rows(revision, period.payouts_cursor, BATCH)}
    entrants = list(rows)
    if rows:
        period.payouts_cursor = rows[entrants[-1]].position + 1
    if len(rows) < BATCH:
        where = {"community": period.community, "period": period.id, "revision__lt": revision.number}
        found = Payout.some(0, BATCH, **where, entrant__nin=entrants) if revision.number != 1 else []
        if others := [each.entrant for each in found]:
            entrants, rows = entrants + others, rows | rows_of(revision, others)
        if len(others) < BATCH:
            period.payouts_stale_since = None
    save_payouts(period, revised_payouts(period, revision, entrants, rows) if entrants else [])
    if period.has_limits and not period.payouts_stale_since and revision.number != 1:
        release_fitting(period, clock.now(), BATCH)
    period.save()
    return len(entrants)


def _blank_payout(period: Period, entrant: str) -> Payout:
    return Payout(
        id=derived_id(period.id, entrant),
        community=period.community,
        board=period.board,
        period=period.id,
        entrant=entrant,
        created_at=clock.now(),
    )


def _pending(period: Period) -> list[Payout]:
    """The next to be credited. The best ranks come first, and so get codes first."""
    first = partial(Payout.some, 0, BATCH, "position", community=period.community, period=period.id)
    payouts = first(state=PayoutState.PENDING)
    if not any(payout.empty_pool for payout in payouts):
        return payouts
    with detached():  # A transaction cannot run `distinct` on shards. Pools change only in this lane.
        due_now = payable()
    return first(__raw__=due_now)


def _credit(txn: Transaction, due: Sequence[tuple[Period, list[Payout]]]) -> None:
    """The credits, the codes and the payouts' states commit together."""
    transfers = []
    for period, payouts in due:
        for payout in issue_codes(period, payouts):
            reward = payout.entitlement.to_credit
            payout.record(payout.entitlement.paid(), "paid", txn.now)
            transfers.append(transfer(txn, period, payout, reward, Cause.PRIZE))
    append(txn, [entry for entry, _ in transfers])
    announce(txn.community, [notice for _, notice in transfers])
    for period, payouts in due:
        save_payouts(period, payouts)
