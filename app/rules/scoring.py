"""The fold: how an entrant's events, in the order they occurred, become a score."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from msgspec import Struct, structs

from app.rules.numbers import INT64_MAX, INT64_MIN, ZERO, Amount

Payload = dict[str, Any]
Moment = tuple[int, int]
"""When an event occurred, in milliseconds, then its sequence number, which is its order of arrival."""


class Action(StrEnum):
    ADD = "add"
    SUBTRACT = "subtract"
    OVERWRITE = "overwrite"
    BEST = "best"
    REMOVE = "remove"
    COUNT_DOWN = "count-down"
    """Sets the score of a newcomer, and subtracts from anyone else's."""


class Ranked(StrEnum):
    ANY = "any"
    NON_ZERO = "non-zero"
    POSITIVE = "positive"


class Rule(Struct, frozen=True):
    """How a board scores and orders its entrants."""

    lower_is_better: bool = False
    earliest_wins_ties: bool = True
    joint_ranks: bool = False
    ranked: Ranked = Ranked.NON_ZERO
    stops_at_64_bits: bool = False


class Move(NamedTuple):
    """An event as one board sees it. A value of None leaves that score alone."""

    moment: Moment
    action: Action
    value: Amount | None
    second: Amount | None = None
    payload: Payload | None = None
    breaks_ties: bool = False
    """Whether its sequence number says who got there first within a millisecond."""


class Score(Struct, frozen=True, omit_defaults=True):
    """The fold of one entrant's moves."""

    value: Amount = ZERO
    second: Amount = ZERO
    reached: int = 0
    """When `value` last changed, in milliseconds."""
    count: int = 0
    payload: Payload | None = None
    latest: Moment = (0, 0)
    pinned: Moment = (0, 0)
    """The latest move whose effect depends on what came before it."""
    reached_sequence: int = 0
    """The sequence number of the move at `reached`, if that breaks ties."""


def fold(rule: Rule, moves: Iterable[Move], score: Score | None = None) -> Score | None:
    """The score after `moves`, which are in order; None if the entrant is left without a row."""
    value, second, reached, count, payload, latest, pinned, sequence = structs.astuple(score or _NOTHING)
    for move in moves:
        action = move.action
        if action is Action.REMOVE:
            value, second, reached, count, payload, latest, pinned, sequence = structs.astuple(_NOTHING)
            continue
        count += 1
        latest = max(latest, move.moment)
        if not _commutes(rule, move):
            pinned = move.moment
        if action is Action.BEST and count > 1 and not _beats(rule, move, (value, second)):
            continue
        if action is Action.COUNT_DOWN:
            action = Action.SUBTRACT if count > 1 else Action.OVERWRITE
        if move.value is not None:
            before, value = value, _combine(rule, action, value, move.value)
            if value != before or (count == 1 and action not in _SUMS):
                reached, sequence = max(
                    (reached, sequence), (move.moment[0], move.moment[1] if move.breaks_ties else 0)
                )
        if move.second is not None:
            second = _combine(rule, action, second, move.second)
        if move.payload:
            payload = {**(payload or {}), **move.payload}
    return Score(value, second, reached, count, payload, latest, pinned, sequence) if count else None


def can_append(rule: Rule, score: Score | None, move: Move) -> bool:
    """Whether folding `move` in last gives what folding it in at its own moment would."""
    if score is None or move.moment > score.latest:
        return True
    return _commutes(rule, move) and move.moment > score.pinned


_NOTHING = Score()
_SUMS = (Action.ADD, Action.SUBTRACT)


def _commutes(rule: Rule, move: Move) -> bool:
    return move.action in _SUMS and not move.payload and not rule.stops_at_64_bits


def _beats(rule: Rule, move: Move, held: tuple[Amount, Amount]) -> bool:
    offered = (move.value or ZERO, move.second or ZERO)
    return offered < held if rule.lower_is_better else offered > held


def _combine(rule: Rule, action: Action, held: Amount, offered: Amount) -> Amount:
    if action not in _SUMS:
        return offered
    total = held + offered if action is Action.ADD else held - offered
    return max(INT64_MIN, min(total, INT64_MAX)) if rule.stops_at_64_bits else total
