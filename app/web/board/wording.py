"""Template filters for what only this page shows."""

from collections.abc import Iterable

from app.results.periods import Period
from app.rules.calendar import Span, Zone
from app.rules.instants import FOREVER, MILLISECOND
from app.rules.prizes import Award, Prize
from app.web.base.wording import day, decimals, figure, ordinal, worth

DASH = "\N{EN DASH}"


def prize_name(prize: Prize | Award) -> str:
    is_unnamed = prize.named_by_reward if isinstance(prize, Prize) else prize.name == str(prize.reward)
    return (is_unnamed and worth(prize.reward)) or prize.name or worth(prize.reward) or "Prize"


def places(prize: Prize) -> str:
    return ordinal(prize.first) + (f"{DASH}{ordinal(prize.last)}" if prize.last > prize.first else "")


def days(span: Span | Period, zone: Zone) -> str:
    """From the first day to the last, saying the month and the year once where it can."""
    if span.end == FOREVER:
        return f"Since {day(span.start, zone)}"
    first, last = day(span.start, zone).split(), day(span.end - MILLISECOND, zone).split()
    own = next(count for count in range(4) if first[count:] == last[count:])
    return f"{' '.join(first[:own])} {DASH} {' '.join(last)}" if own else " ".join(last)


def column_decimals(values: Iterable[object]) -> int | None:
    """None for a column without numbers."""
    numbers = [each for each in values if isinstance(each, int)]
    return decimals(numbers) if numbers else None


def cell(value: object, padded_to: int | None = None) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(cell, value))
    if not isinstance(value, int):
        return "" if value is None else str(value)
    return figure(value, padded_to or 0)


FILTERS = (prize_name, places, days, column_decimals, cell)
