from datetime import date

import pytest

from app.rules.calendar import Anchor, Calendar, Frequency
from app.rules.rhythm import moved_up_to


@pytest.mark.parametrize(
    ("frequency", "anchor", "days", "today", "moved"),
    [
        ("weekly", "calendar", "2026-09-07 2026-10-04", "2026-10-21", "2026-10-26 2026-11-22"),
        ("weekly", "calendar", "2026-09-07 2026-10-04", "2026-10-26", "2026-10-26 2026-11-22"),
        ("monthly", "calendar", "2026-09-01", "2026-10-31", "2026-11-01"),
        ("monthly", "calendar", "2026-08-31", "2026-10-21", "2026-11-01"),
        ("monthly", "calendar", "2026-09-01 2026-09-30", "2026-11-02", "2026-12-01 2026-12-31"),
        ("monthly", "start", "2026-01-31 2026-03-30", "2026-02-10", "2026-03-31 2026-05-30"),
        ("daily", "calendar", "2026-09-01 2026-09-03", "2026-10-21", "2026-10-21 2026-10-23"),
        (None, "calendar", "2026-09-07 2026-09-13", "2026-10-21", "2026-10-26 2026-11-01"),
        (None, "calendar", "2026-02-01 2026-02-28", "2026-02-21", "2026-03-01 2026-03-31"),
        (None, "calendar", "2026-09-07 2026-09-09", "2026-10-21", "2026-10-21 2026-10-23"),
        ("weekly", "calendar", "2026-12-02", "2026-10-21", "2026-12-02"),
    ],
)
def test_a_moved_schedule_keeps_its_rhythm(frequency, anchor, days, today, moved):
    def calendar(text):
        dates = map(date.fromisoformat, text.split())
        return Calendar(*dates, frequency=frequency and Frequency(frequency), anchor=Anchor(anchor))

    assert moved_up_to(calendar(days), date.fromisoformat(today)) == calendar(moved)
