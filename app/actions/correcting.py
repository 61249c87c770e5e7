"""Mending an archived period with a new revision beside the old."""

from dataclasses import dataclass
from typing import NamedTuple

from msgspec import structs

from app.actions.paying import draw_up
from app.boards.board import Board
from app.errors import InvalidError
from app.journal.audit import Actor, audit
from app.journal.outbox import announce
from app.results.archive import Revision, find_revision
from app.results.archiving import attempt, publish, superseded
from app.results.differences import Differences, differences
from app.results.notices import period_archived
from app.results.periods import Period
from app.rules.prizes import Prize
from app.standings.tables import Rulings
from app.storage.lanes import pass_barrier
from app.storage.transactions import in_order, transact


@dataclass(frozen=True)
class Correction:
    """Earlier corrections still hold, and events voided since the last revision drop out."""

    reason: str
    disqualify: tuple[str, ...] = ()
    reinstate: tuple[str, ...] = ()
    """Undoes a disqualification, or a suspension that was in force at the freeze."""
    include_late: bool = False
    prizes: tuple[Prize, ...] | None = None
    based_on: int | None = None
    """The revision that was previewed. If the period has moved on since, the correction is refused."""


class Corrected(NamedTuple):
    period: Period
    revision: Revision
    differences: Differences


def correct_period(
    actor: Actor, board: Board, period: Period, correction: Correction, dry_run: bool = False
) -> Corrected:
    number = period.require_archived()
    if correction.based_on not in (None, number):
        raise superseded(period)
    if set(correction.disqualify) & set(correction.reinstate):
        raise InvalidError("disqualify and reinstate name the same member; keep them in one list.")
    old = find_revision(period, number)
    prizes = (
        old.prizes if correction.prizes is None else structs.replace(old.prizes, prizes=correction.prizes)
    )
    with in_order():
        rulings = _rulings(old.rulings, correction, pass_barrier(period.community))
        with attempt(period, period.table(board).under(rulings, prizes)) as new:
            new.author, new.reason = actor.name, correction.reason
            changes = differences(old, new)
            if not dry_run:
                period = transact(lambda: _publish(actor, board, new, number + 1, correction))
    new.number = number + 1
    if not dry_run:
        draw_up(period.id)
    return Corrected(period, new, changes)


def _rulings(old: Rulings, correction: Correction, horizon: int) -> Rulings:
    return structs.replace(
        old,
        voids_through=horizon,
        late_through=horizon if correction.include_late else old.late_through,
        disqualified=old.disqualified.union(correction.disqualify).difference(correction.reinstate),
        reinstated=old.reinstated.union(correction.reinstate).difference(correction.disqualify),
    )


def _publish(actor: Actor, board: Board, revision: Revision, number: int, correction: Correction) -> Period:
    period = publish(revision, number)
    if board.requires_approval:
        period.is_approved = False
        period.save()
    announce(period.community, [period_archived(period, revision)])
    audit(
        actor,
        "periods.correct",
        period.id,
        leaderboard=period.board,
        label=period.label,
        revision=number,
        reason=correction.reason,
        disqualify=correction.disqualify,
        reinstate=correction.reinstate,
        includeLate=correction.include_late,
        newPrizes=correction.prizes is not None,
    )
    return period
