"""Whether a formula stays below some number, whatever is sent."""

from functools import lru_cache, reduce
from math import ceil, floor, inf, isfinite

from app.rules.divisions import RANK
from app.rules.formulas import Term, formula

Interval = tuple[float, float]
_ANY: Interval = (-inf, inf)


@lru_cache(maxsize=1_000)
def has_upper_bound(text: str) -> bool:
    """It errs on the side of no."""
    return _interval(formula(text).root)[1] < inf


def _interval(term: Term) -> Interval:
    if not term.operands:
        try:
            return (number := float(term.evaluate({}))), number
        except KeyError as name:
            return (1, inf) if name.args == (RANK,) else _ANY
        except OverflowError:
            return _ANY
    operands = list(map(_interval, term.operands))
    if len(operands) == 1:
        return _of_one(term.sign, *operands[0])
    return reduce(lambda left, right: _of_two(term.sign, left, right), operands)


def _of_one(sign: str, low: float, high: float) -> Interval:
    if sign in ("floor", "ceil", "round"):
        return floor(low) if isfinite(low) else low, ceil(high) if isfinite(high) else high
    return {"+": (low, high), "-": (-high, -low), "abs": (0, max(-low, high))}.get(sign, (0, 1))


def _of_two(sign: str, left: Interval, right: Interval) -> Interval:
    match sign:
        case "min":
            return min(left[0], right[0]), min(left[1], right[1])
        case "max":
            return max(left[0], right[0]), max(left[1], right[1])
        case "+":
            return left[0] + right[0], left[1] + right[1]
        case "-":
            return left[0] - right[1], left[1] - right[0]
        case "*":
            products = [one * other if one and other else 0 for one in left for other in right]
            return min(products), max(products)
        case "/":
            return _ANY if right[0] <= 0 <= right[1] else _of_two("*", left, (1 / right[1], 1 / right[0]))
        case "round":  # To any number of places, which at most doubles it.
            return min(2 * left[0], 0), max(2 * left[1], 0)
    return 0, 1
