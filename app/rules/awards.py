"""Thresholds, shares and draws.

Each entrant has a stake in each rule. The totals of a rule's stakes are small, and with them any entrant's
win follows from their own stake. So a run of any length is awarded in constant memory.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from app.rules.divisions import RANK
from app.rules.draws import MOST_TICKETS, IdOf, Lowest, drawn, lowest_tickets
from app.rules.formulas import Values, exact, formula, rounded
from app.rules.numbers import SCALE, Amount
from app.rules.prizes import Award, AwardKind, AwardRule
from app.rules.rewards import Reward

MOST_AWARDS = 20
TOP_SCORE = "topScore"
_BUCKETS = 2**14

Stakes = Callable[[], Iterable[tuple[str, int]]]
"""Gives each entrant of a run with their stake, in rank order, as often as it is called."""


class Cut(NamedTuple):
    """The smallest remainder that is rounded up, and the last position at which it is."""

    remainder: int
    position: int


class StakeTotals(NamedTuple):
    last_position: int | None = None
    """Of a threshold's winners, if others meet it too."""
    total: int = 0
    """Of a share's weights."""
    cuts: dict[int, Cut] = {}
    """By the number of units that a share divides."""
    winners: frozenset[str] = frozenset()
    """Of a draw."""


def with_standing(values: Values, rank: int, top_score: Amount) -> Values:
    """All that an award's formulas may use."""
    return {**values, RANK: exact(rank * SCALE), TOP_SCORE: exact(top_score)}


def stake_in(rule: AwardRule, values: Values) -> int:
    """Tickets, or else times or a weight in billionths. 0 for one who takes no part."""
    if rule.when and not formula(rule.when).holds(values):
        return 0
    stake = max(int(rounded(formula(rule.formula).evaluate(values)) or 0), 0)
    if rule.kind is AwardKind.DRAW:
        return min(stake // SCALE, MOST_TICKETS)
    return stake if rule.kind is AwardKind.SHARE or rule.multiplied(stake) is not None else 0


def needs_totals(rule: AwardRule) -> bool:
    """Whether, before any draw, what one entrant wins depends on the others."""
    return rule.kind is AwardKind.SHARE or (rule.kind is AwardKind.THRESHOLD and bool(rule.winners))


def stake_totals(
    rule: AwardRule,
    stakes: Stakes,
    seed: bytes | None = None,
    id_of: IdOf = str,
    lowest: Lowest = lowest_tickets,
) -> StakeTotals:
    """Nobody wins a draw without its seed."""
    if rule.kind is AwardKind.DRAW:
        return StakeTotals(
            winners=frozenset(drawn(seed, stakes(), rule.winners or 1, id_of, lowest) if seed else ())
        )
    if rule.kind is AwardKind.THRESHOLD:
        meeting = (position for position, (_, stake) in enumerate(stakes()) if stake)
        return StakeTotals(next(islice(meeting, rule.winners - 1, None), None) if rule.winners else None)
    total = sum(stake for _, stake in stakes())
    pools = {amount // unit for amount, unit in rule.reward.units if total}
    return StakeTotals(total=total, cuts={units: _cut(units, total, stakes) for units in pools})


def won(rule: AwardRule, totals: StakeTotals, position: int, entrant: str, stake: int) -> Reward | None:
    """An empty reward is the thing that the rule names."""
    if not stake:
        return None
    if rule.kind is AwardKind.DRAW:
        return rule.reward if entrant in totals.winners else None
    if rule.kind is AwardKind.THRESHOLD:
        is_too_late = totals.last_position is not None and position > totals.last_position
        return None if is_too_late else rule.multiplied(stake)

    def share(amount: int, unit: int) -> int:
        # Live totals may be older than the stake.
        whole, remainder = divmod(amount // unit * stake, max(totals.total, stake))
        cut = totals.cuts.get(amount // unit)
        return (whole + bool(cut and (remainder, -position) >= (cut.remainder, -cut.position))) * unit

    return rule.reward.with_amounts(share) or None


def award_of(rule: AwardRule, index: int, rank: int, reward: Reward) -> Award:
    return Award(rule.name, reward, rank, index, claim_fields=rule.claim_fields, kind=rule.kind)


def _cut(units: int, total: int, stakes: Stakes) -> Cut:
    """The largest remainders get the units that are left, and then the better ranks."""

    def remainders() -> Iterable[int]:
        return (units * stake % total for _, stake in stakes())

    wanted = sum(remainders()) // total
    if not wanted:
        return Cut(total, 0)
    # Each pass narrows the range in which the last of the wanted remainders lies.
    low, width = 0, total
    while width > 1:
        step = -(-width // _BUCKETS)
        counts = Counter((each - low) // step for each in remainders() if low <= each < low + width)
        for bucket, count in sorted(counts.items(), reverse=True):
            if count == wanted:  # All of the bucket, which is so as soon as it holds one remainder.
                return Cut(low + bucket * step, sys.maxsize)
            if count > wanted:
                low, width = low + bucket * step, min(step, width - bucket * step)
                break
            wanted -= count
    equal = (position for position, each in enumerate(remainders()) if each == low)
    return Cut(low, next(islice(equal, wanted - 1, None)))
