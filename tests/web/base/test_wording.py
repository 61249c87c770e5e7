from datetime import UTC, datetime, timedelta
from decimal import Decimal

from app.rules.calendar import Zone
from app.rules.numbers import Amount
from app.web.base.wording import MINUS, counted, figure, moment, ordinal, relative, signed

NOON = datetime(2026, 10, 5, 12, tzinfo=UTC)


def test_a_figure_keeps_every_digit():
    assert figure(Amount.parse("9223372036854775807.000000001")) == "9,223,372,036,854,775,807.000000001"
    assert figure(Amount.parse("-0.5")) == f"{MINUS}0.5"
    assert [signed(each) for each in (1200, 0, -3)] == ["+1,200", "0", f"{MINUS}3"]


def test_only_exactly_one_is_singular():
    amounts = (Amount.of(1), Amount.parse("0.000000001"), 0)
    assert [counted(each, "coin") for each in amounts] == ["1 coin", "0.000000001 coins", "0 coins"]


def test_the_teens_are_all_th():
    ranks = (1, 2, 3, 11, 13, 21, 112, 1002)
    assert " ".join(map(ordinal, ranks)) == "1st 2nd 3rd 11th 13th 21st 112th 1,002nd"


def test_a_time_always_names_its_zone():
    assert moment(NOON) == "5 Oct 2026, 12:00 UTC"
    assert moment(NOON, Zone(name="Europe/London")) == "5 Oct 2026, 13:00 BST"
    assert moment(NOON, Zone(Decimal(330))) == "5 Oct 2026, 17:30 UTC+0530"


def test_a_distance_in_time_is_given_in_its_largest_unit():
    assert relative(NOON + timedelta(hours=49), NOON) == "in 2 days"
    assert relative(NOON - timedelta(seconds=61), NOON) == "1 minute ago"
