"""Times as people and spreadsheets write them. What could mean two instants is refused."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone
from enum import StrEnum
from functools import lru_cache

import pytz
from dateutil.parser import parserinfo

from app.errors import InvalidError
from app.importing.problems import Option
from app.rules.instants import YEARS, as_stored, from_millis


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


class RepeatedHour(StrEnum):
    FIRST = "first"
    SECOND = "second"


@dataclass(frozen=True)
class TimeStyle:
    order: DateOrder | None = None
    zone: pytz.BaseTzInfo | None = None
    repeated_hour: RepeatedHour | None = None


_FLAGS = re.ASCII | re.IGNORECASE | re.VERBOSE
_OFFSET = r"(?P<sign>[-+\u2212]) (?P<hours>[01]?\d) (?::?(?P<minutes>[0-5]\d))?"
_ZONE = re.compile(rf"(?:UTC|GMT)? \ ? {_OFFSET}", _FLAGS)
_STAMP = re.compile(
    rf"""(?: (?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\ )?
    (?P<day> (?:\d{{1,4}}|[a-z]{{3,9}}) [-/.\ ]{{1,2}} (?:\d{{1,2}}|[a-z]{{3,9}}) [-/.,\ ]{{1,2}} \d{{1,4}})
    (?: (?:T|,?\ (?:at\ )?) (?P<hour>\d{{1,2}}) (?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?) \ ?(?P<half>[AP]M)?
        \ ?(?: (?P<utc>Z|UTC|GMT)? (?:{_OFFSET} (?:\ \([a-z\ ]+\))?)?
            | (?P<abbreviation>[a-z]{{3,5}}) ) )?""",
    _FLAGS,
)
_ZEROS = re.compile(r"0[-0:./ T]*Z?")
# Of Unix, Excel, SQL Server and .NET.
_DAYS_ZERO = {date(1970, 1, 1), date(1899, 12, 30), date(1900, 1, 1), date.min}
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+][01]\d:[0-5]\d)", re.ASCII)
_UNIX = re.compile(r"(\d{10}) (?:(\d{3})|\.(\d{1,9}))?", _FLAGS)
# With the day first, its month would be 19 or 20. So it has one meaning.
_COMPACT = re.compile(
    r"((?:19|20)\d\d)(0[1-9]|1[0-2])(\d\d) (?: [-T_;,\ ]{0,2} (\d\d):?(\d\d) (?::?(\d\d))? (?!\d) | (?!\d))",
    _FLAGS,
)
_SERIAL = re.compile(r"\d{5}([.,]\d+)?")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:t|ch|il|e|y|[a-z]*(?:ary|ust|ber))?\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_NEARLY_A_DATE = re.compile(
    rf"""(?: (?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+ )?
    (?: [45]\d{{4}} | \d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}} | \d\d?[-/.](?:\d\d?|[a-z]{{3}})\.?
      | (?: {_DAY}[-/.\s]*{_MONTH} | {_MONTH}[-/\s]*{_DAY} ) (?:,?\s\d{{4}})?
      | {_DAY}[-/.\s]+ [^\W\d]{{3,}} [-/.\s]+\d{{4}} )
    (?: \*+ | \s*\(.*\) )?""",
    re.IGNORECASE | re.VERBOSE,
)
_NAMES = parserinfo()


def read_zone(name: str) -> pytz.BaseTzInfo | None:
    """An IANA zone or an offset."""
    with suppress(pytz.UnknownTimeZoneError):
        return pytz.timezone(name)
    offset = _ZONE.fullmatch(name)
    return pytz.FixedOffset(_minutes(offset)) if offset else None


def means_never(text: str) -> bool:
    """Whether it is the zero that databases write where there is no time, as for a trade that is open."""
    if not (stamp := _stamp(text)) or not (days := _days(stamp["day"])):
        return bool(_ZEROS.fullmatch(text))
    with suppress(InvalidError):
        return not _DAYS_ZERO.isdisjoint(days.values()) and _time_of_day(stamp) == time()
    return False


def is_date(text: str) -> bool:
    """Whether it has the form of a date, perhaps with a time. It may yet be ambiguous, or in no calendar."""
    stamp = _stamp(text)
    return stamp is not None and all(map(_NAMES.month, re.findall(r"[^\W\d]+", stamp["day"])))


def is_nearly_a_date(text: str) -> bool:
    """A day without its year, in another language or with a remark, or a spreadsheet's count of days."""
    return bool(_NEARLY_A_DATE.fullmatch(text[:200]))


def lacks_seconds(text: str) -> bool:
    """`9/30/2026 9:15`, which is how Excel saves a time in a CSV file."""
    return text.count(":") == 1


def needs_order(text: str) -> bool:
    stamp = None if _ISO.fullmatch(text) else _stamp(text)
    return stamp is not None and None not in _days(stamp["day"])


def order_shown_by(text: str) -> DateOrder | None:
    """The order of day and month, if the text is a date under only one of the two."""
    stamp = _stamp(text)
    days = _days(stamp["day"]) if stamp else {}
    return next(iter(days)) if len(days) == 1 else None


def read_time(text: str, style: TimeStyle) -> datetime:
    if _ISO.fullmatch(text):  # The usual form, which Python reads much faster.
        with suppress(ValueError):
            return _within_years(as_stored(_within_years(datetime.fromisoformat(text))))
    if unix := _UNIX.fullmatch(text):
        return _within_years(from_millis(int(unix[1] + (unix[2] or unix[3] or "").ljust(3, "0")[:3])))
    if _SERIAL.fullmatch(text):
        raise InvalidError("is not a time, but perhaps a spreadsheet's count of days. Format it as a date.")
    if not (stamp := _stamp(text)):
        raise InvalidError("is not a time such as 2026-10-01T09:30:00Z or 01/10/2026 09:30.")
    local = _within_years(datetime.combine(_day(stamp["day"], style.order), _time_of_day(stamp)))
    if stamp["utc"] or stamp["sign"]:
        instant = local.replace(tzinfo=timezone(timedelta(minutes=_minutes(stamp))))
    elif stamp["abbreviation"]:
        instant = _as_abbreviated(local, stamp["abbreviation"].upper(), style.zone)
    elif means_never(text):
        raise InvalidError("is the zero that stands for no time.")
    else:
        instant = _in_zone(local, style)
    return _within_years(as_stored(instant))


def _within_years(instant: datetime) -> datetime:
    if instant.year not in YEARS:
        raise InvalidError(f"must lie in the years {YEARS[0]} to {YEARS[-1]}, in UTC too.")
    return instant


def _minutes(offset: re.Match[str]) -> int:
    minutes = int(offset["hours"] or 0) * 60 + int(offset["minutes"] or 0)
    return minutes if offset["sign"] == "+" else -minutes


@lru_cache(maxsize=1)
def _stamp(text: str) -> re.Match[str] | None:
    if compact := _COMPACT.match(text):
        clock = ":".join(filter(None, compact.groups()[3:]))
        text = f"{'-'.join(compact.groups()[:3])} {clock}{text[compact.end() :]}"
    return _STAMP.fullmatch(" ".join(text.split()))


def _day(text: str, order: DateOrder | None) -> date:
    days = _days(text)
    if order in days:
        return days[order]
    choices = sorted(set(days.values()))
    if not choices:
        raise InvalidError("is not a day of the calendar.")
    if len(choices) == 1 and (order is None or None in days):
        return choices[0]
    if order:
        raise InvalidError(f"is not a date in the order {order}, in which this file is read.")
    meanings = " or ".join(f"{day.day} {day:%B %Y}" for day in choices)
    option = Option("date_order", " or ".join(map(str, days)))
    raise InvalidError("could mean {meanings}; say which with {option}.", meanings=meanings, option=option)


@lru_cache(maxsize=4_096)
def _days(text: str) -> dict[DateOrder | None, date]:
    """The day that the text names under each order, or under None if it needs none."""
    parts = re.findall(r"\w+", text)
    orders: dict[DateOrder | None, str] = {each: each.value for each in DateOrder}
    if parts[0].isdigit() and len(parts[0]) == 4:
        orders = {None: "ymd"}
    elif parts[0].isalpha() or parts[1].isalpha():
        orders = {None: "mdy" if parts[0].isalpha() else "dmy"}
    days = {}
    for order, letters in orders.items():
        named = dict(zip(letters, parts, strict=True))
        with suppress(ValueError):
            year = int(named["y"]) + (2000 if len(named["y"]) == 2 else 0)
            if len(named["y"]) in (2, 4):
                days[order] = date(year, _NAMES.month(named["m"]) or int(named["m"]), int(named["d"]))
    return days


def _time_of_day(stamp: re.Match[str]) -> time:
    if not stamp["hour"]:
        return time()
    hour, half = int(stamp["hour"]), (stamp["half"] or "").upper()
    if not half or 1 <= hour <= 12:
        hour = hour % 12 + (12 if half == "PM" else 0) if half else hour
        with suppress(ValueError):
            return time.fromisoformat(f"{hour:02}{stamp['rest']}")
    raise InvalidError("has no such time of day.")


def _as_abbreviated(local: datetime, abbreviation: str, zone: pytz.BaseTzInfo | None) -> datetime:
    """CST is Chicago's, Havana's and Shanghai's, so an abbreviation counts only within a zone."""
    for instant in (zone.localize(local, is_dst=is_dst) for is_dst in (False, True)) if zone else ():
        if instant.tzname() == abbreviation:
            return instant
    raise InvalidError(
        "is not a time that can be placed without a zone that was on {abbreviation} then; "
        "name one with {option}.",
        abbreviation=abbreviation,
        option=Option("time_zone"),
    )


def _in_zone(local: datetime, style: TimeStyle) -> datetime:
    zone = style.zone
    if zone is None:
        raise InvalidError(
            "has no time zone; name the file's, as in {option}.", option=Option("time_zone", "Europe/London")
        )
    try:
        return zone.localize(local, is_dst=None)
    except pytz.NonExistentTimeError:
        raise InvalidError(f"never occurred in {zone}, whose clocks skipped it.") from None
    except pytz.AmbiguousTimeError:
        if style.repeated_hour is None:
            raise InvalidError(
                "occurred twice in {zone}; say which with {first} or {second}.",
                zone=zone,
                first=Option("repeated_hour", "first"),
                second=Option("repeated_hour", "second"),
            ) from None
        both = [zone.localize(local, is_dst=is_dst).astimezone(UTC) for is_dst in (True, False)]
        return min(both) if style.repeated_hour is RepeatedHour.FIRST else max(both)
