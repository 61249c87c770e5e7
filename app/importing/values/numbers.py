"""Numbers as spreadsheets and reports write them: plain, or as money, a share, a mark or a duration."""

import re
from decimal import Decimal
from enum import StrEnum

from app.errors import InvalidError
from app.importing.problems import Option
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
_PLAIN = re.compile(r"-?\d+(\.\d+)?", re.ASCII)
_NEGATIVE = re.compile(r"[-\u2212]\s?(.*)|(.*)-|\((.*)\)")
_UNIT = re.compile(
    r"(?:[A-Z]{1,2}(?=\$))?[$¢-¥\u20a0-\u20c0%](?:(?<=[$£])[A-Z]{2}\b)?|(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])"
)
_UNIT_WITH_SPACE = re.compile(rf"^([-+\u2212(]*)(?:{_UNIT.pattern})\s?|\s?(?:{_UNIT.pattern})([-)]*)$")
_OUT_OF = re.compile(r"\s?/\s?\d+([.,]\d+)?$", re.ASCII)
_DURATION = re.compile(r"(\d{1,6})(?::([0-5]\d))?:([0-5]\d)(?:[.,](\d+))?", re.ASCII)
_BLANK = {"", "-", "--", "---", "\u2013", "\u2014", "N/A", "N.A", "N.A.", "NA", "NULL"}
_NO_RESULT = {"DNF", "DNS", "DNQ", "DSQ", "DQ"}


def is_blank(text: str) -> bool:
    return text.upper() in _BLANK


def is_no_result(text: str) -> bool:
    """Did not finish, start or qualify."""
    return text.upper() in _NO_RESULT


def is_number(text: str) -> bool:
    """Under either decimal mark. `GER40`, `1e5` and `1/2` can be values, but elsewhere they are names."""
    return not re.search(r"[A-Za-z/]", text) and any(_read(text, mark) is not None for mark in DecimalMark)


def colons_in_duration(text: str) -> int:
    """0 if it is not one."""
    return text.count(":") if _DURATION.fullmatch(text) else 0


def unit_of(text: str) -> str | None:
    """The currency or the percent sign beside a number."""
    return unit[0] if text.strip("0123456789.,-") and (unit := _UNIT.search(text)) else None


def mark_shown_by(text: str) -> DecimalMark | None:
    """The decimal mark, if the text is a number under only one of the two."""
    if "." not in text and "," not in text:
        return None
    fitting = [mark for mark in DecimalMark if _read(text, mark) is not None]
    return fitting[0] if len(fitting) == 1 else None


def read_number(text: str, mark: DecimalMark | None) -> Amount:
    if text.isascii() and text.isdigit():
        return Amount.of(int(text))
    if mark is DecimalMark.POINT and _PLAIN.fullmatch(text):
        return Amount.of(Decimal(text))
    readings = {_read(text, each) for each in ([mark] if mark else DecimalMark)}
    numbers = sorted(each for each in readings if each is not None)
    if len(numbers) > 1:
        raise InvalidError(
            "could mean {less} or {more}; say which with {point} or {comma}.",
            less=numbers[0],
            more=numbers[1],
            point=Option("decimal", "point"),
            comma=Option("decimal", "comma"),
        )
    if numbers:
        return Amount.of(numbers[0])
    if other := mark_shown_by(text):
        raise InvalidError(f"has a decimal {other}, but this file is read with a decimal {mark}.")
    raise InvalidError("is not a number.")


def _read(text: str, mark: DecimalMark) -> Decimal | None:
    bare = _UNIT_WITH_SPACE.sub(r"\1\2", _OUT_OF.sub("", text), count=1)
    negative = _NEGATIVE.fullmatch(bare)
    sign, digits = ("-", "".join(negative.groups(""))) if negative else ("", bare.removeprefix("+"))
    if match := _PATTERNS[mark].fullmatch(digits):
        whole, grouping, fraction, exponent = match.groups("")
        return Decimal(f"{sign}{whole.replace(grouping, '')}.{fraction}{exponent}")
    # A race's `+1:02.5` is the gap to the leader, and would win if it were read as a time.
    if (match := _DURATION.fullmatch(digits)) and not bare.startswith("+"):
        *parts, fraction = match.groups("")
        seconds = sum(int(part) * 60**power for power, part in enumerate(filter(None, reversed(parts))))
        return Decimal(f"{sign}{seconds}.{fraction}")
    return None
