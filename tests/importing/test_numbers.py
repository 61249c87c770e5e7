import pytest

from app.errors import InvalidError
from app.importing.values.numbers import DecimalMark, read_number

PLAIN = {
    "12": "12",
    "+12": "12",
    "007": "7",
    "0.125": "0.125",
    "0,125": "0.125",
    "12,5": "12.5",
    ".5": "0.5",
    "1234.567": "1234.567",
    "1.234,5": "1234.5",
    "1,234.5": "1234.5",
    "1.234.567": "1234567",
    "12,34,567": "1234567",
    "1\u202f234,50": "1234.5",
    "1'234.50": "1234.5",
    "\u221230": "-30",
    "(30.5)": "-30.5",
    "30-": "-30",
    "1.5E+03": "1500",
    "9223372036854775807": "9223372036854775807",
    "0.30000000000000004": "0.3",
    "$60.00": "60",
    "$(35.00)": "-35",
    "($1,035.00)": "-1035",
    "-$35": "-35",
    "R$ -1.035,50": "-1035.5",
    "12,50 €": "12.5",
    "USD 60": "60",
    "12%": "12",
    "-1,5 %": "-1.5",
    "8.00 / 10": "8",
    "1:23.456": "83.456",
    "00:36:00": "2160",
    "26:01:05,5": "93665.5",
}


def test_a_number_with_one_meaning_needs_no_option():
    assert {text: str(read_number(text, None)) for text in PLAIN} == PLAIN


def test_a_number_with_two_meanings_follows_the_decimal_mark():
    assert [str(read_number("1,234", mark)) for mark in DecimalMark] == ["1234", "1.234"]
    with pytest.raises(InvalidError, match=r"could mean 1\.234 or 1234; say which with --decimal"):
        read_number("1.234", None)


def test_a_number_with_the_other_mark_is_refused():
    with pytest.raises(InvalidError, match="has a decimal comma, but this file is read with a decimal point"):
        read_number("12,5", DecimalMark.POINT)


@pytest.mark.parametrize(
    "text",
    [
        "-",
        ".",
        "NaN",
        "1_000",
        "$5%",
        "5 km",
        "1.2K",
        "+1:02.5",
        "1:75",
        "1/2/3",
        "1 2",
        "1,2,3",
        "--1",
        "1.234,567.8",
    ],
)
def test_what_is_no_number_is_refused(text):
    with pytest.raises(InvalidError, match="is not a number"):
        read_number(text, None)


def test_a_number_past_the_limit_is_refused():
    with pytest.raises(InvalidError, match=r"below 10\^19"):
        read_number("1e400", None)
