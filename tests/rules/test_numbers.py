from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import InvalidError
from app.rules.exact_json import from_json, to_json
from app.rules.numbers import Amount


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("0.30000000000000004", "0.3"),
        ("0.0000000005", "0"),
        ("0.0000000015", "0.000000002"),
        ("-0.0000000025", "-0.000000002"),
        ("-0.5", "-0.5"),
        ("-0", "0"),
        ("1e3", "1000"),
        ("1e-999999", "0"),
        ("9999999999999999999.999999999", "9999999999999999999.999999999"),
    ],
)
def test_a_number_keeps_nine_places_and_rounds_half_to_even(sent, kept):
    assert str(Amount.of(Decimal(sent))) == kept


@pytest.mark.parametrize(
    "text", ["1e19", "-1e19", "9999999999999999999.9999999995", "1e999999", "NaN", "Infinity"]
)
def test_a_number_of_ten_to_the_nineteenth_or_more_is_refused(text):
    with pytest.raises(InvalidError):
        Amount.of(Decimal(text))


def test_a_total_has_more_digits_than_decimal_arithmetic_keeps():
    total = Amount(10**40) + Amount.of(Decimal("0.000000001"))

    assert str(total) == f"1{'0' * 31}.000000001"


@given(st.integers(-(10**40), 10**40).map(Amount))
def test_an_amount_survives_text_and_json(amount):
    assert Amount.parse(str(amount)) == amount
    assert from_json(to_json(amount)) == Decimal(f"{int(amount)}e-9")
