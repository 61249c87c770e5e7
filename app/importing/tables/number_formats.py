"""What a workbook's number format adds to a number's meaning: a percentage, leading zeros, a currency."""

import re
from decimal import Decimal
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple
from unicodedata import category

from app.importing.conditions import COMPARISONS
from app.importing.tables.cells import EXACT_DIGITS, TypedCell

# Quoted or escaped text, padding as wide as a character, a bracket, or one character.
_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|.', re.DOTALL)
_SHARED_SIGN = re.compile(r"\[\$(?:\$|¥|kr\.?)-0*([0-9A-Fa-f]{3,4})\]")
_CONDITION = re.compile(r"\[([<>]=?)\s*(-?\d+(?:\.\d+)?)\]")


class _Section(NamedTuple):
    """A format has one for each range of numbers: `0.0%;[Red]-0.0%`."""

    condition: tuple[str, Decimal] | None
    is_percentage: bool
    unit: str
    country: str | None
    shows_plus: bool


def typed_number(value: float, style: str) -> TypedCell:
    """As it is shown, but for rounding: 12% is 12, as in a CSV file, and 007 keeps its zeros."""
    # Digits past those that a spreadsheet keeps are the noise of its binary fractions.
    number = Decimal(f"{value:.{EXACT_DIGITS}g}" if isinstance(value, float) else value)
    sections = _sections(style)
    fitting = (
        each
        for each in sections
        if each.condition is None or COMPARISONS[each.condition[0]](number, each.condition[1])
    )
    is_percentage = next(fitting, sections[0]).is_percentage
    number *= 100 if is_percentage else 1
    cell = TypedCell(f"{number.normalize():f}".zfill(0 if style.strip("0") else len(style)))
    cell.is_number, cell.unit = True, "%" if is_percentage else sections[0].unit
    cell.country, cell.shows_plus = sections[0].country, shows_plus(style)
    return cell


def shows_plus(style: str) -> bool:
    return _sections(style)[0].shows_plus


@lru_cache(maxsize=1_024)
def _sections(style: str) -> list[_Section]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(style):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    # One without digits shows a dash or nothing, and says nothing of the number.
    first, *others = map(_section, [parts[0], *(each for each in parts[1:] if {*"0#?G"} & {*each})])
    return [first._replace(condition=first.condition or (">=", Decimal(0))), *others]


def _section(tokens: list[str]) -> _Section:
    condition = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
    bound = (condition[1], Decimal(condition[2])) if condition else None
    shared = next(filter(None, map(_SHARED_SIGN.fullmatch, tokens)), None)
    has_plus = any(each.strip('\\" ') == "+" for each in takewhile(lambda each: each not in "0#?", tokens))
    unit = "".join(map(_unit_in, tokens))
    return _Section(bound, "%" in tokens, unit, shared[1].upper() if shared else None, has_plus)


def _unit_in(token: str) -> str:
    if token.startswith("[$"):  # A currency, and after a hyphen its locale.
        return token[2:-1].partition("-")[0]
    if token[0] in '"\\':
        return "".join(each for each in token if each.isalpha() or category(each) == "Sc")
    return token if len(token) == 1 and category(token) == "Sc" else ""
