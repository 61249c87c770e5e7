"""A member's way through a period, read in one pass however many events they have."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from app.queries.explanations import Explanation, Line
from app.rules.instants import MILLISECOND
from app.rules.measures import Limit
from app.rules.numbers import Amount
from app.standings.tables import Omission

MOST_STEPS = 400


@dataclass
class Trace:
    start: datetime
    end: datetime
    """The period's end, or now while it is open."""
    lines: list[Line] = field(default_factory=list)
    """The page that was asked for."""
    listed: int = 0
    """How many lines all the pages hold."""
    steps: list[tuple[datetime, Amount]] = field(default_factory=list)
    """The score over time. Of changes that lie close together, the last is kept."""
    counted: int = 0
    omitted: Counter[Omission | Limit] = field(default_factory=Counter)
    limited: Counter[tuple[str, Limit]] = field(default_factory=Counter)
    """How many events each limit of each measure left out, whole or in part."""
    left_out: int = 0
    """How many events did not count in full, for any reason."""
    voided_since: int = 0
    """Counted in the archive, and voided after it was made."""


def trace(explanation: Explanation, now: datetime, offset: int, limit: int, only_omitted: bool) -> Trace:
    period = explanation.period
    found = Trace(period.start, max(min(period.end, now), period.start + MILLISECOND))
    slice_length = (found.end - found.start) / MOST_STEPS
    steps = {}
    for line in explanation.lines():
        is_left_out = bool(line.omission or line.limits) and not line.is_start
        found.left_out += is_left_out
        found.limited.update(line.limits.items())
        if is_left_out or not only_omitted:
            if offset <= found.listed < offset + limit:
                found.lines.append(line)
            found.listed += 1
        if line.omission:
            found.omitted[line.omission] += is_left_out
            continue
        found.counted += 1
        found.voided_since += line.event.void is not None
        at = min(line.event.occurred_at, found.end)
        if line.has_score:
            steps[(at - found.start) // slice_length] = (at, line.score_after)
    found.steps = list(steps.values())
    return found
