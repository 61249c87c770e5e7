"""Correcting an archived period with a new revision beside the old."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import structs

from app.actions.payouts.payment import BATCH, revised_payouts, sync_payouts
from app.actions.periods.awards import corrected_awards, held_prizes
from app.boards.award_rows import AwardRow
from app.boards.board import Board
from app.boards.prize_rows import PrizeRow, check_conditions, check_pool_parts, check_tiers, prizes_of
from app.communities.currencies import currencies_of, in_currencies
from app.errors import Field, InvalidError
from app.journal.audit import Actor, audit, diff
from app.journal.outbox import announce
from app.results.archive import Revision, find_revision, rows_of, total_owed
from app.results.archive_writer import attempt, publish, superseded
from app.results.differences import Differences, differences, prize_changes
from app.results.notices import period_archived
from app.results.payout_writer import apply_holds
from app.results.payouts import Payout, in_state
from app.results.periods import Period
from app.results.recent_winners import later_winners
from app.results.vouchers import check_pools
from app.rules.audience import Eligibility
from app.rules.lapses import Lapse
from app.rules.payouts import Entitlement, PayoutState
from app.rules.prizes import AwardRule, Prize
from app.rules.rewards import Reward
from app.rules.timeline import Terms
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
    """Undoes a disqualification, a suspension that was in force at the freeze, or a missed deadline."""
    admit: tuple[str, ...] = ()
    """Ranks members whose entry, role or tag came too late."""
    lapses: Mapping[str, Sequence[Lapse]] = field(default_factory=dict)
    """What members did not claim in time. Only a deadline makes such a correction."""
    passed_by: Mapping[str, Sequence[Lapse]] = field(default_factory=dict)
    """What keeps those prizes from stopping at erased members."""
    include_late: bool = False
    prizes: tuple[PrizeRow, ...] | None = None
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
    entitlements: dict[str, Entitlement]
    """Of the entrants whose differences are listed."""
    beyond_prizes: Reward
    """What winners have been given and keep, on top of the revision's prizes. Publishing agrees to it."""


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
    sent = correction.prizes, correction.team_prizes, correction.awards
    prize_rows, team_rows, award_rows = in_currencies(sent, currencies_of(period.community))
    rows = None if prize_rows is None else _prizes(table, prize_rows)
    sync_payouts(period.id)
    old = find_revision(period, number)
    prizes = structs.replace(old.prizes, pools_everything=False)
    if rows is not None:
        prizes = structs.replace(prizes, prizes=rows)
    if award_rows is not None:
        prizes = structs.replace(prizes, awards=corrected_awards(period, table.terms, old, award_rows))
    with in_order():
        rulings = _rulings(old.rulings, correction, pass_barrier(period.community))
        if correction.lapses:
            held = held_prizes(old, {*correction.lapses, *correction.passed_by})
            later = rulings.later_winners | later_winners(table, old)
            rulings = structs.replace(rulings, only_prize=rulings.only_prize | held, later_winners=later)
        if team_rows is not None:
            rulings = structs.replace(rulings, team_prizes=_team_prizes(table, team_rows))
        table = table.under(rulings, prizes)
        for_teams = table.terms.teams.prizes if table.terms.teams else ()
        check_pool_parts(prizes.prizes, for_teams, prizes.pool, Field("team_prizes"))
        _check_admitted(table, correction.admit)
        with attempt(period, table) as new:
            new.author, new.reason = actor.name, correction.reason
            new.unclaimed, new.reinstated = tuple(correction.lapses), correction.reinstate
            changes, promised = differences(old, new), _promised(period, old, new)
            outlook = _outlook(
                _under_correction(board, Period.one(id=period.id), promised), old, new, changes
            )
            if not dry_run:
                period = in_lane(
                    board.community, lambda _: _publish(actor, board, new, number + 1, correction, promised)
                )
    new.number = number + 1
    if not dry_run:
        sync_payouts(period.id)
    return Corrected(period, new, changes, outlook)


def terms_under(board: Board, period: Period, revision: Revision) -> Terms:
    """The period's, with the prizes of that revision."""
    return period.table(board).under(revision.rulings, revision.prizes).terms


def _check_admitted(table: Table, admitted: Sequence[str]) -> None:
    """A board with fixed divisions has nowhere to rank one who chose none."""
    entrants = load_entrants([(table, each) for each in admitted])
    for index, each in enumerate(admitted):
        if entrants[table, each].eligibility is Eligibility.NOT_ENTERED:
            sentence = "{field} has never entered a group, so there is none to rank them in."
            raise InvalidError(sentence, "UNKNOWN_GROUP", field=Field("admit", index))


def _prizes(table: Table, rows: Sequence[PrizeRow]) -> tuple[Prize, ...]:
    prizes = prizes_of(rows)
    check_tiers(prizes, table.terms.divisions)
    check_conditions(rows, table.terms.scoring.named)
    check_pools(table.community, (prize.reward for prize in prizes))
    return prizes


def _team_prizes(table: Table, rows: Sequence[PrizeRow]) -> tuple[Prize, ...]:
    at = Field("team_prizes")
    if table.terms.teams is None:
        raise InvalidError("{field} cannot be given, as this period had no teams.", field=at)
    check_tiers(rows, None, at)
    check_conditions(rows, (), at)
    check_pools(table.community, (row.reward for row in rows), "team_prizes")
    return prizes_of(rows, at=at)


def _promised(period: Period, old: Revision, new: Revision) -> Reward | None:
    """Prizes that pass down stay within those that a person answers for."""
    promised = Period.one(id=period.id).promised
    if promised is None:
        return total_owed(old) if new.unclaimed else None
    if new.unclaimed:
        return promised
    # A person agrees to what their correction adds, and not to what had passed down beyond the prizes.
    total = total_owed(new)
    unagreed = total.beyond(promised + total.beyond(total_owed(old)))
    return total.beyond(unagreed)


def _under_correction(board: Board, period: Period, promised: Reward | None) -> Period:
    """An approval covers one revision. After a restore, any revision may repeat one that was paid."""
    may_repeat = board.restored_at is not None and period.start <= board.restored_at
    period.is_approved &= not (period.requires_approval or board.requires_approval or may_repeat)
    period.promised = promised
    return period


def _outlook(period: Period, old: Revision, new: Revision, changes: Differences) -> Outlook:
    changed = dict.fromkeys((*(change.entrant for change in prize_changes(old, new)), *new.reinstated))
    where = {"community": period.community, "period": period.id} | in_state(PayoutState.OVERPAID)
    overpaid = dict.fromkeys(each["entrant"] for each in Payout.collection().find(where, ["entrant"]))
    listed = {change.entrant for change in changes.listed if change.changes_prize}
    states, entitlements, beyond = Counter[PayoutState](), {}, Reward()
    for entrants in batches(changed | overpaid, BATCH):
        payouts = revised_payouts(period, new, entrants, rows_of(new, entrants))
        apply_holds(period, sorted(payouts, key=lambda payout: payout.position))
        for payout in payouts:
            beyond += payout.entitlement.excess.counted
            if payout.entrant in changed and payout.entitlement != payout.stored:
                states[payout.state] += 1
            if payout.entrant in listed:
                entitlements[payout.entrant] = payout.entitlement
    return Outlook(states, entitlements, beyond)


def _rulings(old: Rulings, correction: Correction, horizon: int) -> Rulings:
    if correction.as_of is not None:
        if not old.voids_through <= correction.as_of <= horizon:
            raise InvalidError(
                "{field} is not from a preview of this revision. Preview it again.", field=Field("as_of")
            )
        horizon = correction.as_of
    lapses = {**correction.passed_by, **correction.lapses}
    return structs.replace(
        old,
        format=old.format if correction.lapses else FORMAT,
        voids_through=horizon,
        late_through=horizon if correction.include_late else old.late_through,
        disqualified=old.disqualified.union(correction.disqualify).difference(correction.reinstate),
        forfeited=old.forfeited.difference(correction.reinstate),
        lapses={entrant: each for entrant, each in old.lapses.items() if entrant not in correction.reinstate}
        | {entrant: (*old.lapses.get(entrant, ()), *each) for entrant, each in lapses.items()},
        only_prize={
            entrant: each for entrant, each in old.only_prize.items() if entrant not in correction.reinstate
        },
        later_winners={
            entrant: each
            for entrant, each in old.later_winners.items()
            if entrant not in correction.reinstate
        },
        admitted=old.admitted | dict.fromkeys(correction.admit, clock.now()),
        reinstated=old.reinstated.union(correction.reinstate).difference(correction.disqualify),
    )


def _publish(
    actor: Actor,
    board: Board,
    revision: Revision,
    number: int,
    correction: Correction,
    promised: Reward | None,
) -> Period:
    period = _under_correction(board, publish(revision, number), promised)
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
        **({"unclaimed": revision.unclaimed} if revision.unclaimed else {}),
        includeLate=correction.include_late,
        changes=diff(
            *(_on_offer(board, period, each) for each in (find_revision(period, number - 1), revision))
        ),
    )
    return period


def _on_offer(board: Board, period: Period, revision: Revision) -> dict[str, object]:
    """For the audit log, with each reward in words."""

    def worded(rows: Iterable[Prize | AwardRule]) -> list[dict[str, object]]:
        return [structs.asdict(row) | {"reward": str(row.reward)} for row in rows]

    terms = terms_under(board, period, revision)
    return {
        "prizes": worded(terms.prizes.prizes),
        "team_prizes": worded(terms.teams.prizes if terms.teams else ()),
        "awards": worded(terms.prizes.awards),
        "total": str(revision.total),
    }
