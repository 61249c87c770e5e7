"""The geometry of the score chart. Positions are per cent of the plot, from its top left corner."""

from dataclasses import dataclass
from datetime import datetime

from app.queries.score_history import Trace
from app.rules.numbers import SCALE, ZERO, Amount

MOST_GRIDLINES = 4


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


def _round_step(extent: int) -> int:
    """The least of 1, 2, 5, 10, 20 and so on that spans `extent` in a few gridlines."""
    power: int = 10 ** (len(str(int(extent) // MOST_GRIDLINES)) - 1)
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor * MOST_GRIDLINES >= extent)
