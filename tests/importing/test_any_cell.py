"""Whatever a cell holds, it is read as what was written or refused in words."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

from babel.numbers import format_currency, format_decimal, get_decimal_symbol
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import InvalidError
from app.importing.values.numbers import DecimalMark, read_number
from app.importing.values.times import DateOrder, RepeatedHour, TimeStyle, read_time, read_zone
from app.rules.instants import YEARS

LOCALES = ["en_US", "en_GB", "en_IN", "de_DE", "fr_FR", "nl_NL", "pt_BR", "sv_SE", "pl_PL", "ja_JP"]
ZONES = ["Europe/Athens", "America/Chicago", "Australia/Lord_Howe", "Asia/Kolkata", "Europe/Dublin"]
DAYS = {
    "%Y-%m-%d": None,
    "%Y.%m.%d": None,
    "%d %b %Y": None,
    "%a, %B %d, %Y": None,
    "%d/%m/%Y": DateOrder.DMY,
    "%d.%m.%y": DateOrder.DMY,
    "%m/%d/%Y": DateOrder.MDY,
    "%y/%m/%d": DateOrder.YMD,
}
CLOCKS = ["%H:%M:%S", "%I:%M:%S %p", "%H:%M:%S.000"]

cents = st.integers(-(10**14), 10**14).map(lambda whole: Decimal(whole).scaleb(-2))
instants = st.integers(978_307_200, 2_082_758_400).map(lambda seconds: datetime.fromtimestamp(seconds, UTC))
marks = st.none() | st.sampled_from(DecimalMark)


def scraps(*pieces):
    return st.lists(st.sampled_from(pieces) | st.characters(), max_size=12).map("".join)


@settings(max_examples=300)
@given(
    cents, st.sampled_from(LOCALES), st.sampled_from([None, "USD", "EUR", "GBP", "CHF", "BRL"]), st.booleans()
)
def test_a_number_in_any_locale_is_read_as_itself(number, locale, currency, is_accounting):
    style = "accounting" if is_accounting else "standard"
    text = (
        format_currency(number, currency, locale=locale, format_type=style)
        if currency
        else format_decimal(number, locale=locale)
    )
    mark = DecimalMark.POINT if get_decimal_symbol(locale) == "." else DecimalMark.COMMA
    assert Decimal(str(read_number(text, mark))) == number
    with suppress(InvalidError):
        assert Decimal(str(read_number(text, None))) == number


@given(st.integers(0, 10**9), st.sampled_from(".,"), marks)
def test_a_duration_is_its_seconds(millis, separator, mark):
    minutes, rest = divmod(millis, 60_000)
    seconds = f"{rest // 1_000:02}{separator}{rest % 1_000:03}"
    for text in (f"{minutes}:{seconds}", f"{minutes // 60:02}:{minutes % 60:02}:{seconds}"):
        assert Decimal(str(read_number(text, mark))) * 1_000 == millis


@settings(max_examples=300)
@given(instants, st.sampled_from(list(DAYS)), st.sampled_from(CLOCKS), st.sampled_from(ZONES))
def test_a_local_time_in_any_layout_is_read_as_itself(instant, day, clock, name):
    local = instant.astimezone(ZoneInfo(name))
    text, hour = f"{local:{day} {clock}}", RepeatedHour.SECOND if local.fold else RepeatedHour.FIRST
    assert read_time(text, TimeStyle(DAYS[day], read_zone(name), hour)) == instant
    with suppress(InvalidError):
        assert read_time(text, TimeStyle(zone=read_zone(name))) == instant


@given(instants, st.integers(-48, 56), st.sampled_from(["%z", " GMT%z", " UTC%z"]))
def test_an_offset_wins_over_the_files_zone(instant, quarters, ending):
    local = instant.astimezone(timezone(timedelta(minutes=15 * quarters)))
    assert read_time(f"{local:%Y-%m-%d %H:%M:%S{ending}}", TimeStyle(zone=read_zone(ZONES[0]))) == instant


@settings(max_examples=500)
@given(scraps(*"0159.,:-+()/ $%e", "000", "USD", "e999"), marks)
def test_any_text_is_a_number_or_is_refused(text, mark):
    with suppress(InvalidError):
        assert abs(Decimal(str(read_number(text, mark)))) < 10**19
        assert any(map(str.isdigit, text))


@settings(max_examples=500)
@given(
    st.sampled_from(["", "2026-03-29", "0001-01-01 00:00", "9999-12-31 23:59", "1970-01-01 00:30", "1 May "]),
    scraps(*"019-/.: TZ+", " 01:30", "+19:59", " GMT", " EET", " PM", "2026"),
    st.sampled_from([*ZONES, "-19:59"]),
)
def test_any_text_is_a_time_that_can_be_listed_or_is_refused(start, rest, zone):
    with suppress(InvalidError):
        assert read_time(start + rest, TimeStyle(zone=read_zone(zone))).astimezone(UTC).year in YEARS
