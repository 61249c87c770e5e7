"""Moving a schedule to later dates, so that its periods keep their number and their shape."""

from datetime import date, timedelta
from itertools import count

from dateutil.relativedelta import relativedelta
from msgspec import structs

from app.rules.calendar import Anchor, Calendar, Frequency

_DAY = timedelta(days=1)
_STEPS = {
    Frequency.DAILY: relativedelta(days=1),
    Frequency.WEEKLY: relativedelta(weeks=1),
    Frequency.MONTHLY: relativedelta(months=1),
    Frequency.YEARLY: relativedelta(years=1),
}


def moved_up_to(calendar: Calendar, today: date) -> Calendar:
    """The first like it that starts today or later. One without an end starts with a whole period."""
    first, last = calendar.first_day, calendar.last_day
    if first >= today:
        return calendar
    if calendar.frequency and calendar.anchor is Anchor.CALENDAR and last is None:
        first = calendar.zone.wall_clock(calendar.cycle_at(calendar.start).start).date()
    step = _STEPS[calendar.frequency or _unit(first, last)]
    # A month that lacks the first day would move every later reset.
    shifts = (step * n for n in count() if first + step * n - step * n == first)
    shift = next(each for each in shifts if first + each >= today)
    return structs.replace(calendar, first_day=first + shift, last_day=last and last + _DAY + shift - _DAY)


def _unit(first: date, last: date | None) -> Frequency:
    """Of a single period: whole months stay so, and whole weeks keep their weekday."""
    if last and first.day == (last + _DAY).day == 1:
        return Frequency.MONTHLY
    return Frequency.WEEKLY if last and (last + _DAY - first).days % 7 == 0 else Frequency.DAILY
