"""Prizes that were not claimed in time: they lapse, or pass down by a correction.

A prize passes an erased member by, and what they were given stays as it is. One that they had yet to claim
passes on at its deadline. An item in a `split` tie only lapses, if its winner's share of the amounts needed
no claim. A winner who is reinstated needs approval if a new winner would.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial

from bson import ObjectId

from app.actions.payouts.payment import BATCH, with_current_payouts
from app.actions.periods.corrections import Correction, correct_period
from app.boards.board import Board
from app.communities.members import erased_entrants, load_memberships
from app.errors import ConflictError
from app.journal.audit import Actor, audit
from app.results.archive import Revision, find_revision, rows_of
from app.results.payout_writer import save_payouts
from app.results.payouts import Payout
from app.results.periods import Period
from app.rules.calendar import Span
from app.rules.claims import Unclaimed, deadline
from app.rules.instants import FOREVER
from app.rules.lapses import Lapse, lapses_of, passing_by
from app.rules.rewards import Reward
from app.storage.batches import batches
from app.storage.clock import clock
from app.storage.downtime import outages
from app.storage.lanes import Transaction
from app.storage.transactions import detached

REASON = "The prize was not claimed in time."


def expire_claims(community: ObjectId, period_id: ObjectId) -> bool:
    """Returns whether more may remain."""
    period = Period.one(id=period_id)
    if period.claim_terms.unclaimed is Unclaimed.LAPSE:
        return with_current_payouts(community, period_id, _lapse_some)
    where = {"community": community, "period": period_id, "claim_by": {"$lte": clock.now()}}
    due = [each["_id"] for each in Payout.collection().find(where, ["_id"])]
    lapses, revisions = dict[str, list[Lapse]](), set()
    for some in batches(due, BATCH):
        period, found = with_current_payouts(community, period_id, partial(_given_up, ids=some))
        lapses |= found
        revisions.add(period.revision)
    if lapses and len(revisions) == 1:
        # Events voided since the last revision wait for a correction that a person makes.
        revision = find_revision(period)
        correction = Correction(
            REASON,
            lapses=lapses,
            passed_by=dict(_passed_by(revision, {each.source for own in lapses.values() for each in own})),
            based_on=period.revision,
            as_of=revision.rulings.voids_through,
        )
        with suppress(ConflictError):  # Another correction came first, so who is overdue must be asked again.
            correct_period(_system(community), Board.one(id=period.board), period, correction)
    return bool(lapses)


def overdue(period: Period, payouts: Sequence[Payout], now: datetime) -> list[Payout]:
    """Those whose time has run out. The others get back the time in which they could not have claimed."""
    late = [payout for payout in payouts if payout.claim_by and payout.claim_by <= now]
    reckon_deadlines(period, late, now)
    return [payout for payout in late if payout.claim_by and payout.claim_by <= now]


def reckon_deadlines(period: Period, payouts: Sequence[Payout], now: datetime) -> None:
    """It stores nothing."""
    if not payouts:
        return
    board = Board.one(id=period.board)
    members = load_memberships(period.community, (payout.entrant for payout in payouts))
    with detached():
        closed = [*outages(now), *board.pauses]
    for payout in payouts:
        since, minutes = payout.awaits_claim_since, period.claim_terms.minutes or 0
        spans = [*closed, *members[payout.entrant].suspensions]
        if payout.mail_queued_at:
            spans.append(Span(payout.mail_queued_at, payout.mail_ended_at or FOREVER))
        payout.claim_by = None if board.is_deleted else deadline(since, minutes, spans, now)


def update_deadlines(found: Sequence[Payout]) -> None:
    """So that pages show the deadline that a message gave. Without this, it moves when the time is up."""

    def work(txn: Transaction, period: Period) -> None:
        ids = [each.id for each in found if each.period == period.id]
        payouts = list(Payout.each(community=txn.community, id__in=ids, claim_by__exists=True))
        reckon_deadlines(period, payouts, txn.now)
        save_payouts(period, payouts)

    for community, period in {(each.community, each.period) for each in found}:
        with suppress(ConflictError):
            with_current_payouts(community, period, work)


def _given_up(
    txn: Transaction, period: Period, ids: Sequence[ObjectId]
) -> tuple[Period, dict[str, list[Lapse]]]:
    """The period is locked, so no claim that was in time has yet to commit."""
    payouts = list(Payout.each(community=txn.community, id__in=ids))
    lapses = {payout.entrant: lapses_of(payout.entitlement) for payout in overdue(period, payouts, txn.now)}
    save_payouts(period, payouts)
    return period, lapses


def _passed_by(revision: Revision, sources: set[str]) -> Iterator[tuple[str, list[Lapse]]]:
    """The period's erased members, with what its rulings do not yet say of them."""
    for some in batches(erased_entrants(revision.community), BATCH):
        payouts = Payout.each(community=revision.community, period=revision.period, entrant__in=some)
        given = {payout.entrant: payout.entitlement.credited for payout in payouts}
        for entrant, row in rows_of(revision, some).items():
            lapses = passing_by(row.award, given.get(entrant, Reward()), sorted(sources))
            if new := [each for each in lapses if each not in revision.rulings.lapses.get(entrant, ())]:
                yield entrant, new


def _lapse_some(txn: Transaction, period: Period) -> bool:
    payouts = Payout.some(0, BATCH, community=txn.community, period=period.id, claim_by__lte=txn.now)
    if late := overdue(period, payouts, txn.now):
        for payout in late:
            payout.record(payout.entitlement.lapsed(), "lapsed", txn.now, reason=REASON)
        details = {
            "leaderboard": period.board,
            "label": period.label,
            "users": [each.entrant for each in late],
        }
        audit(_system(txn.community), "payouts.lapse", period.id, **details)
    save_payouts(period, payouts)
    return len(payouts) == BATCH


def _system(community: ObjectId) -> Actor:
    return Actor(community, "system", "system")
