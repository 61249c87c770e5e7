"""Schedules: when a board starts, resets and ends."""

from bisect import bisect
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache
from itertools import groupby, product
from operator import itemgetter

import pytz
from cronsim import CronSim, CronSimError
from dateutil.relativedelta import relativedelta
from msgspec import Struct, structs

from app.rules.instants import EPOCH, FOREVER

ALL_TIME = "all-time"
LAST_MINUTE = time(23, 59)
_MINUTE, _DAY = timedelta(minutes=1), timedelta(days=1)


class Frequency(StrEnum):
    DAILY = "daily"
    WEEKLY = "weekly"
    MONTHLY = "monthly"
    YEARLY = "yearly"


class Anchor(StrEnum):
    CALENDAR = "calendar"
    START = "start"


class Span(Struct, frozen=True):
    """The instants from `start` up to, but without, `end`. An endless span ends at `FOREVER`."""

    start: datetime
    end: datetime
    label: str = ""

    def __contains__(self, instant: datetime) -> bool:
        return self.start <= instant < self.end


def installed_zone_release() -> str:
    """Such as 2025b. A later one sorts after."""
    return str(pytz.OLSON_VERSION)  # type: ignore[attr-defined]


class Zone(Struct, frozen=True, cache_hash=True):
    """An IANA zone if it has a name; else a fixed number of minutes from UTC."""

    minutes: Decimal = Decimal(0)
    name: str | None = None
    offsets: tuple[tuple[datetime, int], ...] = ()
    """Seconds from UTC, from each instant on. They stand in for the installed rules, which can change."""

    def wall_clock(self, instant: datetime) -> datetime:
        if not self.name:
            return instant.astimezone(self._fixed())
        # Where the installed rules agree, they also give the abbreviation, such as GMT.
        local = instant.astimezone(pytz.timezone(self.name))
        passed = bisect(self.offsets, instant, key=itemgetter(0))
        if passed and (kept := timedelta(seconds=self.offsets[passed - 1][1])) != local.utcoffset():
            return instant.astimezone(timezone(kept))
        return local

    def offset_at(self, instant: datetime) -> timedelta:
        return self.wall_clock(instant).utcoffset() or timedelta()

    def instant(self, day: date, at: time) -> datetime:
        """A repeated time is its first occurrence; a skipped one moves forward by the gap."""
        wall = datetime.combine(day, at, UTC)
        nearby = (wall - _DAY, *(each for each, _ in self.offsets if abs(each - wall) < _DAY), wall + _DAY)
        candidates = [wall - self.offset_at(each) for each in nearby]
        real = [each for each in candidates if each + self.offset_at(each) == wall]
        return min(real, default=candidates[0])

    def pinned(self, since: datetime, until: datetime = FOREVER) -> "Zone":
        """With `offsets` from `since` on: its own before `until`, and then those of the installed rules."""
        if not self.name:
            return self
        installed, own = Zone(name=self.name), [each for each, _ in self.offsets]
        since = min([since, *own])
        # pytz has no public way to list a zone's changes. One that never changes lacks the attribute.
        listed = getattr(pytz.timezone(self.name), "_utc_transition_times", ())
        changes = (since, until, *own, *(each.replace(tzinfo=UTC) for each in listed))
        return self.with_offsets(
            (each for each in changes if since <= each < FOREVER),
            lambda instant: (self if instant < until else installed).offset_at(instant),
        )

    def with_offsets(self, changes: Iterable[datetime], offset_at: Callable[[datetime], timedelta]) -> "Zone":
        """`changes` holds every instant at which `offset_at` may change."""
        runs = groupby(sorted(changes), offset_at)
        offsets = tuple((next(instants), round(offset.total_seconds())) for offset, instants in runs)
        return structs.replace(self, offsets=offsets)

    def day_named_by(self, timestamp: datetime, *edges: time) -> date:
        """The day here whose midnight, or one of whose `edges`, it marks; or else the date as written."""
        written = timestamp.date()
        # Replies write a day as its midnight in UTC, whatever the zone.
        if timestamp.tzinfo is None or (not timestamp.utcoffset() and timestamp.time() == time()):
            return written
        local = self.wall_clock(timestamp).date()
        if local != written:
            for edge, day in product((*edges, time()), (local, local + timedelta(days=1))):
                if abs(timestamp - self.instant(day, edge)) < _MINUTE:
                    return day
        return written

    def is_within(self, timestamp: datetime, day: date) -> bool:
        """Whether it lies in that day here, or less than a minute before."""
        return day in (self.wall_clock(each).date() for each in (timestamp, timestamp + _MINUTE))

    def _fixed(self) -> timezone:
        return timezone(timedelta(seconds=round(self.minutes * 60)))


class Calendar(Struct, frozen=True, tag="calendar"):
    """Starts on a day, may end on a day, and may reset every so many days, weeks, months or years."""

    first_day: date
    last_day: date | None = None
    start_time: time = time()
    end_time: time = LAST_MINUTE
    zone: Zone = Zone()
    frequency: Frequency | None = None
    anchor: Anchor = Anchor.CALENDAR
    interval: int = 1

    @property
    def start(self) -> datetime:
        return _instant(self.zone, self.first_day, self.start_time)

    @property
    def end(self) -> datetime:
        if self.last_day is None:
            return FOREVER
        if self.end_time == LAST_MINUTE:
            return _instant(self.zone, self.last_day + timedelta(days=1), time())
        return _instant(self.zone, self.last_day, self.end_time)

    def cycle_at(self, instant: datetime) -> Span:
        """From the reset at or before `instant` to the next, ignoring the start and the end."""
        if self.frequency is None:
            return Span(EPOCH - timedelta(days=1), FOREVER, ALL_TIME)
        elapsed_days = (instant.date() - self.first_day).days
        number = int(elapsed_days / (_MEAN_DAYS[self.frequency] * self.interval))
        while _cycle(self, self.frequency, number).start > instant:
            number -= 1
        while _cycle(self, self.frequency, number).end <= instant:
            number += 1
        return _cycle(self, self.frequency, number)

    def pinned(self, earlier: "Schedule | None" = None, until: datetime = FOREVER) -> "Calendar":
        """With its zone's offsets. Before `until` they are those of an `earlier` schedule in that zone."""
        zone = self.zone
        if isinstance(earlier, Calendar) and earlier.zone.name == zone.name:
            zone = structs.replace(zone, offsets=earlier.zone.offsets)
        since = datetime.combine(self.first_day, time(), UTC) - 2 * _DAY
        return structs.replace(self, zone=zone.pinned(since, until))

    def repeats_like(self, other: "Calendar") -> bool:
        return (self.frequency, self.anchor, self.interval) == (other.frequency, other.anchor, other.interval)


class Cron(Struct, frozen=True, tag="cron"):
    """Runs from an instant on, and resets on a five-field cron expression in UTC, if it has one."""

    start: datetime
    expression: str | None = None

    @property
    def end(self) -> datetime:
        return FOREVER

    def cycle_at(self, instant: datetime) -> Span:
        if self.expression is None:
            return Span(EPOCH, FOREVER, ALL_TIME)
        return _cron_cycle(self.expression, instant.astimezone(UTC).replace(second=0, microsecond=0))

    @staticmethod
    @lru_cache(maxsize=1_024)
    def understands(expression: str) -> bool:
        """Whether it has five fields and ever comes due, which a 1st that is a second Monday does not."""
        try:
            return len(expression.split()) == 5 and next(CronSim(expression, EPOCH), None) is not None
        except (CronSimError, ValueError):
            return False


Schedule = Calendar | Cron

_MEAN_DAYS = {Frequency.DAILY: 1, Frequency.WEEKLY: 7, Frequency.MONTHLY: 30.44, Frequency.YEARLY: 365.25}
_STEP = {
    Frequency.DAILY: relativedelta(days=1),
    Frequency.WEEKLY: relativedelta(weeks=1),
    Frequency.MONTHLY: relativedelta(months=1),
    Frequency.YEARLY: relativedelta(years=1),
}
_LABEL = {
    Frequency.DAILY: "%Y-%m-%d",
    Frequency.WEEKLY: "%G-W%V",
    Frequency.MONTHLY: "%Y-%m",
    Frequency.YEARLY: "%Y",
}

_instant = lru_cache(maxsize=16_384)(Zone.instant)


@lru_cache(maxsize=16_384)
def _cycle(calendar: Calendar, frequency: Frequency, number: int) -> Span:
    origin = calendar.first_day
    if calendar.anchor is Anchor.CALENDAR:
        origin = _first_day_of(frequency, origin)
    # Always step from the origin: a month after 28 February is the 31st again if it began on a 31st.
    first, following = (origin + _STEP[frequency] * (n * calendar.interval) for n in (number, number + 1))
    start, end = (_instant(calendar.zone, day, calendar.start_time) for day in (first, following))
    return Span(start, end, first.strftime(_LABEL[frequency]))


@lru_cache(maxsize=16_384)
def _cron_cycle(expression: str, minute: datetime) -> Span:
    # cronsim never yields the time that it is given.
    start = next(CronSim(expression, minute + timedelta(seconds=1), reverse=True), EPOCH)
    return Span(start, next(CronSim(expression, minute), FOREVER), f"{start:%Y-%m-%dT%H:%M}")


def _first_day_of(frequency: Frequency, day: date) -> date:
    return {
        Frequency.DAILY: day,
        Frequency.WEEKLY: day - timedelta(days=day.weekday()),
        Frequency.MONTHLY: day.replace(day=1),
        Frequency.YEARLY: day.replace(month=1, day=1),
    }[frequency]
