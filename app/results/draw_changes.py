"""How corrections have changed the winners of a draw, whose seed was public by then."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from msgspec import structs

from app.results.archive import Revision, drawn_entrants
from app.results.outcome import ranked_rows
from app.rules.prizes import AwardKind, AwardRule
from app.standings.tables import Rulings, Table

Win = tuple[int | None, str]
"""The number of a draw, and one of its winners."""


class ChangeCause(StrEnum):
    DISQUALIFICATION = "disqualification"
    UNCLAIMED = "unclaimed"
    REINSTATEMENT = "reinstatement"
    ADMISSION = "admission"
    LATE_EVENTS = "late-events"
    WINNER_COUNT = "winner-count"
    OTHER = "other"
    """Such as voided events, which every correction drops without being asked."""


REMOVALS = {ChangeCause.DISQUALIFICATION, ChangeCause.UNCLAIMED}


class DrawChange(NamedTuple):
    revision: int
    at: datetime
    causes: tuple[ChangeCause, ...]
    """All that the correction did which can change the winners."""
    added: tuple[str, ...]
    removed: tuple[str, ...]


def changes_of(draw: AwardRule, revision: Revision) -> list[DrawChange]:
    """Up to this revision, oldest first."""
    revisions = [each for each in _published(revision) if (each.number or 0) <= (revision.number or 0)]
    return [change for old, new in pairwise(revisions) if (change := _change(draw.draw, old, new))]


def unforeseen_winners(table: Table, revision: Revision) -> set[str]:
    """The new winners of an unpublished revision, except those who only move up as others are removed."""
    earlier = _published(revision) if revision.prizes.draws else []
    if not earlier:
        return set()
    first, last = earlier[0], earlier[-1]
    before, after, removed = _wins(last), _wins(revision), _removed(revision.rulings)
    new = after - before
    if new and (removed - _removed(last.rulings) or revision.rulings.lapses != last.rulings.lapses):
        # The first too, or one correction could line a member up and the next remove those ahead of them.
        due = set.intersection(*(_wins_without(table, each, revision.rulings) for each in {first, last}))
        # Where tickets follow ranks, removing a bystander can unseat a winner.
        upset = {draw for draw, entrant in before - after if entrant not in removed}
        new -= {(draw, entrant) for draw, entrant in due if draw not in upset}
    return {entrant for _, entrant in new}


def _published(revision: Revision) -> list[Revision]:
    return list(Revision.each("number", community=revision.community, period=revision.period, number__gte=1))


def _removed(rulings: Rulings) -> frozenset[str]:
    return rulings.disqualified | rulings.unclaimed


def _rule(draw: int | None, revision: Revision) -> AwardRule | None:
    return next((rule for rule in revision.prizes.draws if rule.draw == draw), None)


def _winners(draw: int | None, revision: Revision) -> list[str]:
    rule = _rule(draw, revision)
    return drawn_entrants(revision, revision.prizes.awards.index(rule)) if rule else []


def _wins(revision: Revision) -> set[Win]:
    return {(rule.draw, each) for rule in revision.prizes.draws for each in _winners(rule.draw, revision)}


def _wins_without(table: Table, revision: Revision, later: Rulings) -> set[Win]:
    """What the revision would have given without those whom the later rulings remove."""
    old = revision.rulings
    rulings = structs.replace(
        old,
        disqualified=old.disqualified | later.disqualified,
        forfeited=later.forfeited,
        lapses=later.lapses,
        only_prize=later.only_prize,
        later_winners=later.later_winners,
    )
    return {
        (revision.prizes.awards[part.prize_index].draw, row.entrant)
        for row in ranked_rows(table.under(rulings, revision.prizes))
        if row.award
        for part in row.award.parts or (row.award,)
        if part.kind is AwardKind.DRAW
    }


def _change(draw: int | None, old: Revision, new: Revision) -> DrawChange | None:
    before, after = _winners(draw, old), _winners(draw, new)
    added, removed = _beyond(after, before), _beyond(before, after)
    if not added and not removed:
        return None
    causes = tuple(_causes(draw, old, new))
    if not causes or (REMOVALS.issuperset(causes) and not _removed(new.rulings).issuperset(removed)):
        causes += (ChangeCause.OTHER,)
    return DrawChange(new.number or 0, new.created_at, causes, added, removed)


def _beyond(entrants: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
    known = set(others)
    return tuple(each for each in entrants if each not in known)


def _causes(draw: int | None, old: Revision, new: Revision) -> Iterator[ChangeCause]:
    before, after = old.rulings, new.rulings
    counts = {rule.winners or 1 for each in (old, new) if (rule := _rule(draw, each))}
    happened = {
        ChangeCause.DISQUALIFICATION: after.disqualified - before.disqualified,
        ChangeCause.UNCLAIMED: new.unclaimed,
        ChangeCause.REINSTATEMENT: after.reinstated - before.reinstated or _removed(before) - _removed(after),
        ChangeCause.ADMISSION: after.admitted != before.admitted,
        ChangeCause.LATE_EVENTS: after.late_through != before.late_through,
        ChangeCause.WINNER_COUNT: len(counts) > 1,
    }
    return (cause for cause, is_so in happened.items() if is_so)
