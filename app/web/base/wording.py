"""Figures and times as people read them. Each is a template filter of the same name."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from app.rules.calendar import Zone
from app.rules.cash import Cash
from app.rules.numbers import Amount
from app.rules.rewards import Notation, Reward

UTC = Zone()
MINUS = "\N{MINUS SIGN}"
_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1))


def figure(number: Amount | int, places: int = 0) -> str:
    """Every digit, with thousands set apart: 12,345.5. Zeros make it up to `places` decimals."""
    whole, _, fraction = str(number).removeprefix("-").partition(".")
    return f"{MINUS if number < 0 else ''}{int(whole):,}.{fraction.ljust(places, '0')}".removesuffix(".")


def decimals(numbers: Iterable[Amount | int]) -> int:
    """How many places a column of figures needs for its points to line up."""
    return max((len(str(number).partition(".")[2]) for number in numbers), default=0)


def money(cash: Cash) -> str:
    return f"{figure(cash.amount, cash.places)} {cash.currency}"


def worth(reward: Reward) -> str:
    """Empty for nothing."""
    return " + ".join(reward.phrases(Notation(figure, money)))


def signed(number: Amount | int) -> str:
    return f"+{figure(number)}" if number > 0 else figure(number)


def counted(number: Amount | int, noun: str, plural: str | None = None) -> str:
    written = figure(number)
    return f"{written} {noun if written == '1' else plural or f'{noun}s'}"


def ordinal(rank: int) -> str:
    suffix = "th" if rank % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(rank % 10, "th")
    return f"{rank:,}{suffix}"


def day(instant: datetime, zone: Zone = UTC) -> str:
    local = zone.wall_clock(instant)
    return f"{local.day} {local:%b %Y}"


def moment(instant: datetime, zone: Zone = UTC) -> str:
    """5 Oct 2026, 14:30 BST."""
    local = zone.wall_clock(instant)
    return f"{day(instant, zone)}, {local:%H:%M} {zone_name(local)}"


def zone_name(local: datetime) -> str:
    """A zone without a name is given by its offset."""
    name = local.tzname() or ""
    return name if name.isalpha() else f"UTC{local:%z}"


def duration(length: timedelta) -> str:
    """In its largest whole unit."""
    seconds = int(abs(length).total_seconds())
    unit, size = next((each for each in _UNITS if seconds >= each[1]), _UNITS[-1])
    return counted(seconds // size, unit)


def relative(instant: datetime, now: datetime) -> str:
    if abs(instant - now) < timedelta(seconds=1):
        return "just now"
    return f"in {duration(instant - now)}" if instant > now else f"{duration(now - instant)} ago"


FILTERS = (figure, decimals, money, worth, signed, counted, ordinal, day, moment, duration, relative)
