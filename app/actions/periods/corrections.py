"""Correcting an archived period with a new revision beside the old."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import structs

from app.actions.payouts.payment import BATCH, revised_payouts, sync_payouts
from app.actions.periods.awards import corrected_awards
from app.boards.award_rows import AwardRow
from app.boards.board import Board
from app.boards.prize_rows import PrizeRow, check_tiers, prizes_of
from app.errors import Field, InvalidError
from app.journal.audit import Actor, audit
from app.journal.outbox import announce
from app.results.archive import Revision, find_revision, rows_of
from app.results.archive_writer import attempt, publish, superseded
from app.results.differences import Differences, differences, prize_changes
from app.results.notices import period_archived
from app.results.payouts import Payout
from app.results.periods import Period
from app.results.vouchers import check_pools
from app.rules.audience import Eligibility
from app.rules.payouts import Account, PayoutState
from app.rules.prizes import Prize
from app.standings.entrants import load_entrants
from app.standings.tables import Rulings, Table
from app.storage.batches import batches
from app.storage.clock import clock
from app.storage.format import FORMAT
from app.storage.lanes import in_lane, pass_barrier
from app.storage.transactions import in_order


@dataclass(frozen=True)
class Correction:
    """Earlier corrections still hold, and events voided since the last revision drop out."""

    reason: str
    disqualify: tuple[str, ...] = ()
    reinstate: tuple[str, ...] = ()
    """Undoes a disqualification, or a suspension that was in force at the freeze."""
    admit: tuple[str, ...] = ()
    """Ranks members whose entry, role or tag came too late."""
    forfeit: tuple[str, ...] = ()
    """Takes members out of the prizes for good, because they did not claim in time."""
    include_late: bool = False
    prizes: tuple[Prize, ...] | None = None
    team_prizes: tuple[PrizeRow, ...] | None = None
    awards: tuple[AwardRow, ...] | None = None
    based_on: int | None = None
    """The revision that was previewed. If the period has moved on since, the correction is refused."""
    as_of: int | None = None
    """The preview's `voids_through`, so that events voided or sent since do not change what was shown."""


class Outlook(NamedTuple):
    """What a revision does to the payouts."""

    states: Counter[PayoutState]
    """Of those whose prize changes."""
    accounts: dict[str, Account]
    """Of the entrants whose differences are listed."""


class Corrected(NamedTuple):
    period: Period
    revision: Revision
    differences: Differences
    outlook: Outlook


def correct_period(
    actor: Actor, board: Board, period: Period, correction: Correction, dry_run: bool = False
) -> Corrected:
    number = period.require_archived()
    if correction.based_on not in (None, number):
        raise superseded(period)
    for name in (
        each for each in ("reinstate", "admit") if set(correction.disqualify) & set(getattr(correction, each))
    ):
        raise InvalidError(
            "{field} and {other} name the same member; keep them in one list.",
            field=Field("disqualify"),
            other=Field(name),
        )
    table = period.table(board)
    check_tiers(correction.prizes or (), table.terms.divisions)
    check_pools(period.community, (prize.reward for prize in correction.prizes or ()))
    sync_payouts(period.id)
    old = find_revision(period, number)
    rows = old.prizes.prizes if correction.prizes is None else correction.prizes
    prizes = structs.replace(old.prizes, prizes=rows, pools_everything=False)
    if correction.awards is not None:
        prizes = structs.replace(prizes, awards=corrected_awards(period, table.terms, old, correction.awards))
    with in_order():
        rulings = _rulings(old.rulings, correction, pass_barrier(period.community))
        if correction.team_prizes is not None:
            rulings = structs.replace(rulings, team_prizes=_team_prizes(table, correction.team_prizes))
        table = table.under(rulings, prizes)
        _check_admitted(table, correction.admit)
        with attempt(period, table) as new:
            new.author, new.reason = actor.name, correction.reason
            changes = differences(old, new)
            outlook = _outlook(_under_correction(board, Period.one(id=period.id)), old, new, changes)
            if not dry_run:
                period = in_lane(
                    board.community,
                    lambda _: _publish(actor, board, new, number + 1, correction),
                    is_edit=True,
                )
    new.number = number + 1
    if not dry_run:
        sync_payouts(period.id)
    return Corrected(period, new, changes, outlook)


def _check_admitted(table: Table, admitted: Sequence[str]) -> None:
    """A board with fixed divisions has nowhere to rank one who chose none."""
    entrants = load_entrants([(table, each) for each in admitted])
    for index, each in enumerate(admitted):
        if entrants[table, each].eligibility is Eligibility.NOT_ENTERED:
            sentence = "{field} has never entered a group, so there is none to rank them in."
            raise InvalidError(sentence, "UNKNOWN_GROUP", field=Field("admit", index))


def _team_prizes(table: Table, rows: Sequence[PrizeRow]) -> tuple[Prize, ...]:
    at = Field("team_prizes")
    if table.terms.teams is None:
        raise InvalidError("{field} cannot be given, as this period had no teams.", field=at)
    check_tiers(rows, None, at)
    check_pools(table.community, (row.reward for row in rows), "team_prizes")
    return prizes_of(rows, at=at)


def _under_correction(board: Board, period: Period) -> Period:
    """An approval covers one revision."""
    period.is_approved &= not (period.requires_approval or board.requires_approval)
    return period


def _outlook(period: Period, old: Revision, new: Revision, changes: Differences) -> Outlook:
    def revised(entrants: list[str]) -> Iterator[Payout]:
        return (payout for payout, _ in revised_payouts(period, new, entrants, rows_of(new, entrants)))

    states = Counter(
        payout.state
        for entrants in batches((change.entrant for change in prize_changes(old, new)), BATCH)
        for payout in revised(entrants)
    )
    listed = [change.entrant for change in changes.listed if change.changes_prize]
    return Outlook(states, {payout.entrant: payout.account for payout in revised(listed)})


def _rulings(old: Rulings, correction: Correction, horizon: int) -> Rulings:
    if correction.as_of is not None:
        if not old.voids_through <= correction.as_of <= horizon:
            raise InvalidError(
                "{field} is not from a preview of this revision. Preview it again.", field=Field("as_of")
            )
        horizon = correction.as_of
    return structs.replace(
        old,
        format=old.format if correction.forfeit else FORMAT,
        voids_through=horizon,
        late_through=horizon if correction.include_late else old.late_through,
        disqualified=old.disqualified.union(correction.disqualify).difference(correction.reinstate),
        forfeited=old.forfeited.union(correction.forfeit),
        admitted=old.admitted | dict.fromkeys(correction.admit, clock.now()),
        reinstated=old.reinstated.union(correction.reinstate).difference(correction.disqualify),
    )


def _publish(actor: Actor, board: Board, revision: Revision, number: int, correction: Correction) -> Period:
    period = _under_correction(board, publish(revision, number))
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
        admit=correction.admit,
        **({"unclaimed": correction.forfeit} if correction.forfeit else {}),
        includeLate=correction.include_late,
        newPrizes=(correction.prizes, correction.team_prizes, correction.awards) != (None, None, None),
    )
    return period
