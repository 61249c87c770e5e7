"""Numbers as spreadsheets write them."""

import re
from decimal import Decimal
from enum import StrEnum

from app.errors import InvalidError
from app.rules.numbers import Amount


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


def _pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    # Groups of two before the last are how India writes them.
    grouped = rf"[1-9]\d{{0,2}}(?:([{grouping} '\u2019\u00a0\u202f])(?:\d{{2,3}}\2)*\d{{3}})"
    return re.compile(
        rf"(?=[{decimal}]?\d)({grouped}|\d*)(?:[{decimal}](\d*))?([eE][+-]?\d{{1,3}})?", re.ASCII
    )


_PATTERNS = {DecimalMark.POINT: _pattern(".", ","), DecimalMark.COMMA: _pattern(",", ".")}
_NEGATIVE = re.compile(r"[-\u2212](.*)|(.*)-|\((.*)\)")


def mark_shown_by(text: str) -> DecimalMark | None:
    """The decimal mark, if the text is a number under only one of the two."""
    if "." not in text and "," not in text:
        return None
    fitting = [mark for mark in DecimalMark if _read(text, mark) is not None]
    return fitting[0] if len(fitting) == 1 else None


def read_number(text: str, mark: DecimalMark | None) -> Amount:
    readings = {_read(text, each) for each in ([mark] if mark else DecimalMark)}
    numbers = sorted(each for each in readings if each is not None)
    if len(numbers) > 1:
        raise InvalidError(
            f"could mean {numbers[0]} or {numbers[1]}; say which with --decimal point or --decimal comma."
        )
    if numbers:
        return Amount.of(numbers[0])
    if other := mark_shown_by(text):
        raise InvalidError(f"has a decimal {other}, but this file is read with a decimal {mark}.")
    raise InvalidError("is not a number.")


def _read(text: str, mark: DecimalMark) -> Decimal | None:
    negative = _NEGATIVE.fullmatch(text)
    match = _PATTERNS[mark].fullmatch("".join(negative.groups("")) if negative else text.removeprefix("+"))
    if match is None:
        return None
    whole, grouping, fraction, exponent = match.groups("")
    return Decimal(f"{'-' if negative else ''}{whole.replace(grouping, '')}.{fraction}{exponent}")
