"""What orders entrants who have the same score: formulas, and countback."""

import re
from collections.abc import Collection, Sequence
from enum import StrEnum

from msgspec import Struct

from app.errors import Field, InvalidError
from app.rules.formulas import NAME, check_formula, formula
from app.rules.numbers import Amount

MOST_TIE_BREAKS = 8
COUNTBACK_DEPTH = 100
"""How many of an entrant's best events are compared. They are all part of a row's sort key."""

Numbers = tuple[Amount, ...]
"""What one tie-break compares, in turn: a formula's value if it has one, or the events of a countback."""


class RankOrder(StrEnum):
    HIGHEST = "highest"
    LOWEST = "lowest"


class TieBreak(Struct, frozen=True, omit_defaults=True):
    by: str | None = None
    """A formula, or else a metric, which is summed."""
    order: RankOrder | None = None
    countback: str | None = None
    """A measure."""

    @property
    def subject(self) -> str:
        return (self.by or self.countback or "").strip()

    @property
    def is_lowest(self) -> bool:
        return self.order is RankOrder.LOWEST

    def metric(self, names: Collection[str]) -> str | None:
        """The one that it sums, if it is a single word and none of these names."""
        is_word = self.by and re.fullmatch(NAME, self.subject)
        return self.subject if is_word and self.subject not in names else None


def with_event(best: Numbers, number: Amount, is_lowest: bool) -> Numbers:
    return tuple(sorted((*best, number), reverse=not is_lowest)[:COUNTBACK_DEPTH])


def first_difference(ours: Sequence[object], theirs: Sequence[object]) -> int:
    """From 0. One of the two may end before it."""
    pairs = enumerate(zip(ours, theirs, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(ours), len(theirs)))


def check_tie_breaks(
    tie_breaks: Sequence[TieBreak], measures: Collection[str], score: Collection[str]
) -> None:
    """`score` holds what the score can be called."""
    for index, each in enumerate(tie_breaks):
        by, countback = (Field("tie_breaks", index, name) for name in ("by", "countback"))
        if bool(each.by) == bool(each.countback):
            raise InvalidError("Give either {field} or {other}.", field=by, other=countback)
        if each.countback and each.countback not in measures:
            raise InvalidError("{field} must be the name of a measure.", field=countback)
        if each.by and each.subject in score:
            raise InvalidError("{field} is the score, so it would break no tie.", field=by)
        if each.by and not each.metric(measures):
            check_formula(each.by, [*measures, "score"], by)
            if not {*formula(each.by).names} & {*measures}:
                raise InvalidError("{field} uses no measure, so it would break no tie.", field=by)
        if each in tie_breaks[:index]:
            raise InvalidError("{field} repeats an earlier tie-break.", field=by if each.by else countback)
