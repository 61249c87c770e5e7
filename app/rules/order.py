"""The one order: the finish, score, tie-breaks, who got there first (if the rule says so), then entrant id.

It is written as a string, so that an index, a sort on disk and Python all agree on it.
"""

from datetime import datetime
from enum import Enum, auto

from app.rules.instants import from_millis
from app.rules.scoring import Ranked, Rule, Score

_COMPLEMENT = str.maketrans("0123456789", "9876543210")
_SIGN_OF_ZERO = ord("O")
_LAST = "~"
_FINISH = "F"
"""No key may begin with `_LAST`, which ends the range of a table or a division."""
_TIE_BEGINS, _TIE_ENDS = ":", ";"


class Criterion(Enum):
    FINISH = auto()
    SCORE = auto()
    TIE_BREAK = auto()
    EARLIEST = auto()
    ENTRANT_ID = auto()


def sort_key(rule: Rule, entrant: str, score: Score) -> str | None:
    """A string that sorts better entrants first; None for a score that the rule does not rank."""
    return "".join(_parts(rule, entrant, score)) if is_ranked(rule, score) else None


def decided_by(rule: Rule, one: tuple[str, Score], other: tuple[str, Score]) -> Criterion | None:
    """What puts one of two entrants ahead of the other. None if they share a rank."""
    pairs = zip(Criterion, _parts(rule, *one), _parts(rule, *other), strict=True)
    first = next(criterion for criterion, ours, theirs in pairs if ours != theirs)
    return None if rule.joint_ranks and first in (Criterion.EARLIEST, Criterion.ENTRANT_ID) else first


def tie_bounds(rule: Rule, score: Score) -> tuple[str, str]:
    """The keys between which lie exactly the entrants who tie with this score."""
    result = "".join(_parts(rule, "", score)[:3])
    return result + _TIE_BEGINS, result + _TIE_ENDS


def finish_time(finished: int | None) -> datetime | None:
    return None if finished is None else from_millis(finished)


def is_ranked(rule: Rule, score: Score) -> bool:
    takes_zero = rule.ranked in (Ranked.ANY, Ranked.NON_NEGATIVE)
    takes_negative = rule.ranked in (Ranked.ANY, Ranked.NON_ZERO)
    is_taken = score.value > 0 or (takes_negative if score.value else takes_zero)
    return is_taken and score.has_value and not score.is_disqualified


def _parts(rule: Rule, entrant: str, score: Score) -> tuple[str, ...]:
    """One for each `Criterion`."""
    direction = 1 if rule.lower_is_better else -1
    return (
        "" if rule.finish_at is None else _FINISH + _or_last(score.finished, 1),
        _sortable(direction * score.value),
        _tie_breaks(rule, score) if rule.tie_breaks else _or_last(score.second, direction),
        _TIE_BEGINS + (_reached(score) if rule.earliest_wins_ties else ""),
        entrant,
    )


def _tie_breaks(rule: Rule, score: Score) -> str:
    """Whoever runs out of numbers first comes last."""
    return "".join(
        "".join(_sortable(number if each.is_lowest else -number) for number in numbers) + _LAST
        for each, numbers in zip(rule.tie_breaks, score.tie_breaks, strict=False)
    )


def _or_last(number: int | None, direction: int) -> str:
    return _LAST if number is None else _sortable(direction * number)


def _reached(score: Score) -> str:
    return _sortable(score.reached) + (_sortable(score.reached_sequence) if score.reached_sequence else "")


def _sortable(number: int) -> str:
    """One character for sign and length, then the digits. It has room for 46 of them."""
    digits = str(abs(number))
    if number < 0:
        return chr(_SIGN_OF_ZERO - len(digits)) + digits.translate(_COMPLEMENT)
    return chr(_SIGN_OF_ZERO + len(digits)) + digits
