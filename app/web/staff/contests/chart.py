"""The geometry of charts. Positions are per cent of the plot, from its top left corner."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from app.queries.score_history import Trace
from app.rules.numbers import SCALE, ZERO, Amount

MOST_GRIDLINES = 4
FEWEST_SLOTS = 3
_SUFFIXES = ((12, "T"), (9, "B"), (6, "M"), (3, "k"))


@dataclass(frozen=True)
class Chart:
    line: str
    area: str
    end_y: float
    target_y: float | None
    gridlines: list[tuple[float, Amount]]


def chart_of(trace: Trace, target: Amount | None) -> Chart:
    """The score as steps, against a level `target`."""
    values = [ZERO, *(score for _, score in trace.steps), *([] if target is None else [target])]
    step = _round_step(max(values) - min(values) or SCALE)
    # Whole steps, with room above the highest value for its label.
    bottom, top = min(values) // step * step, (max(values) + step // 4) // step * step + step

    def x(instant: datetime) -> float:
        return round(100 * ((instant - trace.start) / (trace.end - trace.start)), 2)

    def y(value: int) -> float:
        return round(100 * (top - int(value)) / (top - bottom), 2)

    line = f"M0 {y(0)}{''.join(f'H{x(at)}V{y(score)}' for at, score in trace.steps)}H100"
    return Chart(
        line=line,
        area=f"{line}V{y(0)}Z",
        end_y=y(trace.steps[-1][1] if trace.steps else 0),
        target_y=None if target is None else y(target),
        gridlines=[(y(level), Amount(level)) for level in range(bottom, top + 1, step)],
    )


class Bar(NamedTuple):
    value: Amount
    x: float
    y: float
    width: float


class Bars(NamedTuple):
    bars: list[Bar]
    gridlines: list[tuple[float, Amount]]


def bars_of(values: Sequence[Amount]) -> Bars:
    """Side by side, rising from zero."""
    step = max(_round_step(max(values, default=ZERO) or SCALE), SCALE)
    top = int(max(values, default=ZERO)) // step * step + step
    slot = 100 / max(len(values), FEWEST_SLOTS)

    def y(value: int) -> float:
        return round(100 * (top - int(value)) / top, 2)

    return Bars(
        [
            Bar(value, round((at + 0.15) * slot, 2), y(value), round(0.7 * slot, 2))
            for at, value in enumerate(values)
        ],
        [(y(level), Amount(level)) for level in range(0, top + 1, step)],
    )


def _round_step(extent: int) -> int:
    """The least of 1, 2, 5, 10, 20 and so on that spans `extent` in a few gridlines."""
    power: int = 10 ** (len(str(int(extent) // MOST_GRIDLINES)) - 1)
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor * MOST_GRIDLINES >= extent)


def brief(level: Amount) -> str:
    """For an axis, where 2,500,000 is 2.5M."""
    power, suffix = next((each for each in _SUFFIXES if level >= 10 ** each[0] * SCALE), (0, ""))
    return f"{Amount(int(level) // 10**power)}{suffix}"
