"""Which rule put one of two rows with equal scores ahead."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from app.rules.numbers import Amount
from app.rules.order import Criterion, decided_by
from app.rules.scoring import Score
from app.rules.tie_breaks import TieBreak, first_difference
from app.rules.timeline import Terms
from app.standings.ranking import Row
from app.standings.tables import Table


class Decider(StrEnum):
    """What settled a tie on score."""

    FINISH = "finishAt"
    TIE_BREAK_FIELD = "tieBreakField"
    TIE_BREAKS = "tieBreaks"
    EARLIEST = "earliest"
    MEMBER_ID = "member-id"
    JOINT = "joint-rank"
    HIDDEN = "hidden"
    """The tie-break or a later rule. Saying which would tell whether a hidden value equals their own."""


@dataclass(frozen=True)
class DecidingTieBreak:
    index: int
    rule: TieBreak
    nth: int
    """From 1: in a countback, the first of their best events that differs."""
    own: Amount | None
    theirs: Amount | None


class Tie(NamedTuple):
    rival: Row
    decided_by: Decider
    is_won: bool | None
    """None for a joint rank."""
    tie_break: DecidingTieBreak | None = None
    first_hidden: TieBreak | None = None


def tie_between(table: Table, row: Row, rival: Row) -> Tie:
    criterion = decided_by(table.terms.rule, (row.entrant, row.score), (rival.entrant, rival.score))
    if criterion is None:
        return Tie(rival, Decider.JOINT, None)
    terms, is_won = table.terms, row.position < rival.position
    if criterion is Criterion.TIE_BREAK and terms.tie_breaks:  # Without any, it is a run's tie time.
        decider = Decider.TIE_BREAK_FIELD if terms.tie_metric else Decider.TIE_BREAKS
        return Tie(rival, decider, is_won, _deciding(terms, row.score, rival.score))
    deciders = {Criterion.FINISH: Decider.FINISH, Criterion.ENTRANT_ID: Decider.MEMBER_ID}
    return Tie(rival, deciders.get(criterion, Decider.EARLIEST), is_won)


def _deciding(terms: Terms, own: Score, theirs: Score) -> DecidingTieBreak:
    index = first_difference(own.tie_numbers, theirs.tie_numbers)
    sides = own.tie_numbers[index], theirs.tie_numbers[index]
    at = first_difference(*sides)
    ours, others = (next(iter(numbers[at:]), None) for numbers in sides)
    return DecidingTieBreak(index, terms.tie_breaks[index], at + 1, ours, others)
