"""What an edit would cost the period that is running.

No setting is known here by name. The period is ranked with and without the edit, by the code of a close.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from msgspec import structs

from app.boards.board import Board
from app.errors import Message
from app.ledger.reading import time_of_event
from app.results.outcome import ranked_rows
from app.rules.instants import FOREVER, MILLISECOND
from app.rules.moments import Moment
from app.rules.prizes import AwardKind, Prize
from app.rules.rewards import Reward
from app.rules.timeline import WIDEST_SHIFT, Slot, Terms
from app.standings.replay import fold_table
from app.standings.tables import Table, period_table

MOST_EVENTS = 10_000
"""A period that has more is not ranked. An edit that could cost it something is taken to."""


class LossKind(StrEnum):
    DROPPED = "dropped"
    CUT_SHORT = "cut-short"
    REOPENED = "reopened"
    REPEATED = "repeated"
    MERGED = "merged"
    UNRANKED = "unranked"
    PRIZES = "prizes"
    DRAWS = "draws"


@dataclass(frozen=True)
class Loss:
    kind: LossKind
    template: str
    costs_prizes: bool
    """Whether it takes a prize, or the chance of one, and leaves no held payout to show for it."""
    times: dict[str, Moment] = field(default_factory=dict)
    """The parameters of `template`."""

    @property
    def message(self) -> Message:
        return Message(self.template, **self.times)

    @property
    def sentence(self) -> str:
        return self.message.detail


class _Result(NamedTuple):
    ranked: set[str]
    winners: set[str]
    unseated: set[str]


def losses(before: Board, after: Board, now: datetime) -> Iterator[Loss]:
    was = before.timeline.latest(now)
    if was is None or before.terms == after.terms:
        return
    same = after.timeline.at(was.span.start)
    if was.span.end > now or not (same and (same.span, same.era.terms) == (was.span, was.era.terms)):
        yield from _of_the_period(before, was, after, now)
    added = after.timeline.at(after.era.since)
    is_new = added and added.span.label != was.span.label
    if added and is_new and added.is_repeat and added.era.terms.has_prizes:
        sentence = (
            f"{added.span.label} would give the prizes of {added.cycle.label} a second time, "
            "so its payouts are held for approval."
        )
        yield Loss(LossKind.REPEATED, sentence, costs_prizes=False)


def _of_the_period(before: Board, was: Slot, after: Board, now: datetime) -> Iterator[Loss]:
    table, label = period_table(before, was), was.span.label
    is_at_stake = table.terms.has_prizes and _has_events(table, more_than=0)
    kept = after.timeline.latest(min(now, was.span.end - MILLISECOND))
    if kept is None or kept.span.end <= was.span.start:
        sentence = f"The new dates drop the open period, {label}: it has no result and pays nothing."
        yield Loss(LossKind.DROPPED, sentence, is_at_stake)
        return
    edited, zone = period_table(after, kept), after.definition.zone
    if kept.is_cut_short:
        yield from _of_a_cut(table, edited, is_at_stake, Moment(edited.span.end, zone))
    elif was.span.end <= now and not was.is_cut_short:
        fate = ", and its payouts are held for approval" if edited.terms.has_prizes else ""
        sentence = f"{label} has ended. The new end opens it again, so its result can change{fate}."
        yield Loss(LossKind.REOPENED, sentence, costs_prizes=False)
    elif _merges(was, kept):
        until = "until {end}" if kept.span.end < FOREVER else "without end"
        sentence = f"{label} would not close at {{reset}}, but run on {until} as one period."
        times = {"reset": Moment(was.span.end, zone), "end": Moment(kept.span.end, zone)}
        yield Loss(LossKind.MERGED, sentence, is_at_stake, times)
    if lost := {each.draw for each in table.terms.prizes.draws} - {e.draw for e in edited.terms.prizes.draws}:
        yield Loss(LossKind.DRAWS, f"{label} would lose {len(lost)} of its draws.", is_at_stake)
    if _deciding(table) != _deciding(edited):
        end = min(table.span.end, edited.span.end)
        yield from _of_the_result(_until(table, end), _until(edited, end))


def _of_a_cut(table: Table, cut: Table, is_at_stake: bool, end: Moment) -> Iterator[Loss]:
    fate = ", and its payouts are held for approval" if cut.terms.has_prizes else ""
    ends = f"The new end has passed, so {cut.span.label} closes without the scores since {{end}}"
    times = {"end": end}
    if cut.terms.prizes.draws:
        sentence = f"{ends}{fate}. That makes its draws and publishes their seeds, which cannot be undone."
        yield Loss(LossKind.CUT_SHORT, sentence, costs_prizes=True, times=times)
    elif is_at_stake and not _has_winners(cut) and _has_winners(table):
        yield Loss(LossKind.CUT_SHORT, f"{ends}, and nobody wins its prizes.", costs_prizes=True, times=times)
    else:
        sentence = f"{ends}{fate}. Putting the end back undoes that, as long as no payout is approved."
        yield Loss(LossKind.CUT_SHORT, sentence, costs_prizes=False, times=times)


def _of_the_result(table: Table, edited: Table) -> Iterator[Loss]:
    label, has_prizes = table.span.label, table.terms.has_prizes
    old = _result(table)
    if old and not old.ranked:
        return
    if old is None or (new := _result(edited)) is None:
        sentence = (
            f"The edit changes who is ranked or who wins in {label}, "
            "which has too many events to say beforehand who would lose by it."
        )
        yield Loss(LossKind.UNRANKED, sentence, has_prizes)
        return
    if count := len(old.ranked - new.ranked):
        sentence = f"{count:,} of the {len(old.ranked):,} ranked in {label} would no longer be ranked."
        yield Loss(LossKind.UNRANKED, sentence, has_prizes)
    # Who has yet to get a seat in a league may well win again.
    if count := len(old.winners - new.winners - (new.unseated if edited.terms.has_prizes else set())):
        sentence = f"{count:,} of the {len(old.winners):,} now winning in {label} would win nothing."
        yield Loss(LossKind.PRIZES, sentence, costs_prizes=True)


def _merges(was: Slot, kept: Slot) -> bool:
    """Whether it runs through the reset that was to end it, other than by a change of the clock."""
    if not was.span.end < min(was.era.end, kept.span.end):
        return False
    return kept.cycle.label != was.cycle.label or kept.span.end - was.span.end >= WIDEST_SHIFT


def _result(table: Table) -> _Result | None:
    """None if it is too large. Draws are left out, as their winners are a secret."""
    if _has_events(table, more_than=MOST_EVENTS):
        return None
    prizes = table.terms.prizes
    certain = tuple(each for each in prizes.awards if each.kind is not AwardKind.DRAW)
    table = table.under(table.rulings, structs.replace(prizes, awards=certain))
    standings = list(fold_table(table))
    rows = list(ranked_rows(table, standings))
    unseated = {each.entrant for each in standings if each.waiting_since is not None}
    ranked = {row.entrant for row in rows if row.is_ranked}
    return _Result(ranked | unseated, {row.entrant for row in rows if row.award}, unseated)


def _has_winners(table: Table) -> bool:
    result = _result(table)
    return result is None or bool(result.winners or result.unseated)


def _has_events(table: Table, more_than: int) -> bool:
    return time_of_event(table.community, table.terms.metrics, table.span, more_than) is not None


def _until(table: Table, end: datetime) -> Table:
    return replace(table, span=structs.replace(table.span, end=end))


def _deciding(table: Table) -> object:
    """All that decides who is ranked and who wins: not the end, and not what a prize is."""
    terms = table.terms
    others = (name for name in Terms.__struct_fields__ if name not in ("schedule", "prizes", "teams"))
    prizes = structs.replace(terms.prizes, prizes=_places(terms.prizes.prizes), awards=(), one_each=False)
    awards = [(each.kind, each.when, each.stake, each.winners) for each in terms.prizes.awards]
    teams = terms.teams and structs.replace(terms.teams, prizes=_places(terms.teams.prizes))
    days = terms.scoring.zone if terms.measures else None
    return table.span.start, [getattr(terms, name) for name in others], prizes, awards, teams, days


def _places(prizes: tuple[Prize, ...]) -> tuple[Prize, ...]:
    return tuple(
        Prize(each.first, each.last, "", Reward(), tier=each.tier, when=each.when) for each in prizes
    )
