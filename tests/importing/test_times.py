import pytest
import pytz

from app.errors import InvalidError
from app.importing.values.times import DateOrder, RepeatedHour, TimeStyle, means_never, read_time, read_zone
from app.rules.instants import iso

LONDON = pytz.timezone("Europe/London")
IN_LONDON = TimeStyle(zone=LONDON)


@pytest.mark.parametrize(
    "text",
    [
        "2026-04-23T13:05:00Z",
        "2026-04-23t15:05:00.000+02:00",
        "2026-04-23 13:05:00+00",
        "2026-04-23 13:05:00 UTC",
        "2026-04-23 08:05:00 -0500",
        "2026/4/23 14:05",
        "23.04.2026 14:05:00",
        "4/23/2026, 2:05\u202fPM",
        "23-Apr-26 14:05",
        "April 23, 2026 2:05 pm",
        "2026/04/23 9:05:00 PM GMT+8",
        "2026-04-23 18:35 UTC+5:30",
        "23 Apr 2026 14:05 BST",
        "Thu Apr 23 2026 15:05:00 GMT+0200 (Central European Summer Time)",
        "Thursday, April 23, 2026 at 2:05 PM",
        "1776949500",
        "1776949500000",
    ],
)
def test_every_spelling_names_the_same_instant(text):
    assert iso(read_time(text, IN_LONDON)) == "2026-04-23T13:05:00.000Z"


def test_a_day_alone_and_12_am_are_midnight_in_the_zone():
    for text in ("2026-04-23", "23 Apr 2026 12:00 AM"):
        assert iso(read_time(text, IN_LONDON)) == "2026-04-22T23:00:00.000Z"


def test_the_order_settles_a_date_with_several_meanings():
    days = [iso(read_time("03/04/26 12:00Z", TimeStyle(order)))[:10] for order in DateOrder]
    assert days == ["2026-04-03", "2026-03-04", "2003-04-26"]


def test_a_year_in_front_is_read_whatever_the_order():
    assert iso(read_time("2026-03-04 12:00Z", TimeStyle(DateOrder.DMY)))[:10] == "2026-03-04"


def test_the_option_settles_a_repeated_hour_where_summer_is_standard_time():
    dublin = pytz.timezone("Europe/Dublin")
    instants = [iso(read_time("2026-10-25 01:30", TimeStyle(None, dublin, each))) for each in RepeatedHour]
    assert instants == ["2026-10-25T00:30:00.000Z", "2026-10-25T01:30:00.000Z"]


def test_an_abbreviation_settles_a_repeated_hour():
    instants = [iso(read_time(f"2026-10-25 01:30 {each}", IN_LONDON)) for each in ("BST", "GMT")]
    assert instants == ["2026-10-25T00:30:00.000Z", "2026-10-25T01:30:00.000Z"]


def test_the_zero_of_a_database_is_no_time_however_it_is_spelt():
    zeros = ("1970.01.01 00:00", "1 Jan 1970", "1/1/1970 12:00 AM", "0000-00-00 00:00:00", "1899-12-30", "0")
    assert all(map(means_never, zeros))
    assert not any(map(means_never, ("1970-01-01 00:01", "1970-01-02", "01/01/01", "00:01", "")))


def test_a_zone_may_be_an_offset():
    zones = map(read_zone, ("+02:00", "UTC+2", "GMT-0530"))
    hours = [iso(read_time("2026-04-23 12:00", TimeStyle(zone=zone)))[11:16] for zone in zones]
    assert hours == ["10:00", "10:00", "17:30"]


@pytest.mark.parametrize(
    ("text", "style", "cause"),
    [
        ("03/04/2026", IN_LONDON, "4 March 2026 or 3 April 2026; say which with --date-order dmy or mdy"),
        ("04/23/2026", TimeStyle(DateOrder.DMY, LONDON), "not a date in the order dmy"),
        ("2026-04-23 14:05", TimeStyle(), "no time zone.*--time-zone"),
        ("2026-10-25 01:30", IN_LONDON, "occurred twice.*--repeated-hour"),
        ("2026-03-29 01:30", IN_LONDON, "never occurred"),
        ("2026-02-30", IN_LONDON, "not a day"),
        ("2026-04-23 13:05 PM", IN_LONDON, "no such time of day"),
        ("2026-04-23 25:05", IN_LONDON, "no such time of day"),
        ("2026-04-23 14:05 CST", IN_LONDON, "not a time"),
        ("2026-01-23 14:05 BST", IN_LONDON, "a zone that was on BST then.*--time-zone"),
        ("1970-01-01 01:00:00", TimeStyle(zone=read_zone("Europe/Athens")), "years 1970 to 2199"),
        ("1970-01-01 00:00:00", TimeStyle(zone=pytz.UTC), "stands for no time"),
        ("1970-01-01T01:00+02:00", TimeStyle(), "years 1970 to 2199"),
        ("46135.58", IN_LONDON, "count of days. Format it as a date"),
        ("0001-01-01", IN_LONDON, "years 1970 to 2199"),
    ],
)
def test_what_is_not_one_instant_is_refused_with_its_cause(text, style, cause):
    with pytest.raises(InvalidError, match=cause):
        read_time(text, style)
