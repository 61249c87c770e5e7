from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from itertools import islice, product
from zoneinfo import ZoneInfo

import pytest

from app.rules.calendar import Anchor, Calendar, Frequency, Zone
from app.rules.timeline import Era, Terms, Timeline
from tests.support.time_travel import at


def periods(first_day, frequency, count=4, **more):
    calendar = Calendar(date.fromisoformat(first_day), frequency=Frequency(frequency), **more)
    slots = Timeline(Era.first(Terms(calendar, "points"), calendar.start)).onward()
    return [(slot.span.label, f"{slot.span.end:%Y-%m-%d}") for slot in islice(slots, count)]


def test_weeks_reset_on_monday_and_go_by_iso_labels():
    assert periods("2026-12-24", "weekly", 3) == [
        ("2026-W52", "2026-12-28"),
        ("2026-W53", "2027-01-04"),
        ("2027-W01", "2027-01-11"),
    ]


def test_years_reset_on_the_first_of_january():
    assert periods("2026-10-05", "yearly", 2) == [("2026", "2027-01-01"), ("2027", "2028-01-01")]


def test_a_month_anchored_to_the_31st_resets_on_a_last_day_and_returns():
    ends = [end for _, end in periods("2028-01-31", "monthly", anchor=Anchor.START)]

    assert ends == ["2028-02-29", "2028-03-31", "2028-04-30", "2028-05-31"]


def test_a_year_anchored_to_a_leap_day_returns_to_it():
    ends = [end for _, end in periods("2028-02-29", "yearly", anchor=Anchor.START)]

    assert ends == ["2029-02-28", "2030-02-28", "2031-02-28", "2032-02-29"]


def test_an_interval_counts_from_the_start():
    assert periods("2026-11-20", "monthly", 2, interval=3) == [
        ("2026-11", "2027-02-01"),
        ("2027-02", "2027-05-01"),
    ]
    assert periods("2026-10-07", "weekly", 1, interval=2, anchor=Anchor.START) == [("2026-W41", "2026-10-21")]


def test_a_day_that_a_zone_skipped_has_no_period():
    labels = [label for label, _ in periods("2011-12-29", "daily", 3, zone=Zone(name="Pacific/Apia"))]

    assert labels == ["2011-12-29", "2011-12-31", "2012-01-01"]


def test_only_the_last_minute_runs_to_the_end_of_the_day():
    day = date(2026, 10, 1)

    assert Calendar(day, day).end == at("2026-10-02T00:00:00Z")
    assert Calendar(day, day, end_time=time(23, 58)).end == at("2026-10-01T23:58:00Z")


def test_a_named_zone_wins_over_minutes():
    assert Zone(Decimal(480), "Europe/London").instant(date(2026, 7, 1), time()) == at("2026-06-30T23:00:00Z")


@pytest.mark.parametrize(
    ("name", "wall", "instant"),
    [
        ("Europe/Dublin", "2026-10-25T01:30", "2026-10-25T00:30Z"),
        ("America/Santiago", "2026-09-06T00:00", "2026-09-06T04:00Z"),
        ("Australia/Lord_Howe", "2026-10-04T02:15", "2026-10-03T15:45Z"),
    ],
)
def test_a_repeated_time_is_its_first_occurrence_and_a_skipped_one_moves_on_by_the_gap(name, wall, instant):
    assert Zone(name=name).instant(at(wall).date(), at(wall).time()) == at(instant)


@pytest.mark.parametrize("name", ["Europe/London", "America/Santiago", "Australia/Lord_Howe"])
def test_every_day_of_a_year_starts_when_the_standard_library_says(name):
    days = (date(2023, 1, 1) + timedelta(days) for days in range(365))

    for day, start in product(days, [time(0), time(1, 30), time(2, 15), time(23, 30)]):
        assert Zone(name=name).instant(day, start) == datetime.combine(day, start, ZoneInfo(name)).astimezone(
            UTC
        )
