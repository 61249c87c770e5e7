import cProfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import Field, InvalidError
from app.rules.formulas import check_formula, exact, formula, rounded
from app.rules.numbers import Amount
from app.rules.score_format import ScoreFormat, Style

VALUES = {"two": exact(Amount.of(2)), "return": exact(Amount.of(-3)), "none": None, "order": exact(0)}


def result(text):
    check_formula(text, VALUES, Field("formula"))
    number = rounded(formula(text).evaluate(VALUES))
    return None if number is None else str(number)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + two * 3 - -return", "4"),
        ("(1 + two) * 3", "9"),
        ("10 - 3 - two", "5"),
        ("1 / 3 * 3", "1"),
        ("two / 3", "0.666666667"),
        ("pick(two, none, 7, 8) + pick(3, 1, 2) + pick(0, 1) + pick(-1, 1)", "7"),
        ("pick(1.5, 1, 2)", None),
        (".1 + 0.2 = 0.3", "1"),
        ("(two > 1) + (two <> 2) + (return <= -3)", "2"),
        ("not two > 5 AND (0 or two)", "1"),
        ("MAX(1, two, return) * min(return, 0) + abs(return)", "-3"),
        ("floor(-2.5) + ceil(2.1) * 10", "27"),
        ("round(2.5) + round(-0.5) + round(1.005, 2) + round(15, -1)", "23.01"),
        ("two / order", None),
        ("min(none, 1)", None),
        ("not none", None),
        ("none > 1 or two", "1"),
        ("none > 1 and order", "0"),
        ("1" + "0" * 30, None),
        pytest.param("-" * 499 + "1", "-1", id="deepest signs"),
        pytest.param("(" * 249 + "1" + ")" * 249, "1", id="deepest brackets"),
    ],
)
def test_a_formula_is_exact_and_only_its_result_is_rounded(text, expected):
    assert result(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("two +", "character 6: it ends too soon"),
        ("(two", "character 5: it ends too soon"),
        ("two * * 2", "character 7: '*' does not belong there"),
        ("two % 2", "character 5: '%' does not belong there"),
        ("1 < two < 3", "character 9: '<' does not belong there"),
        ("1 + tow", "character 5: tow is not a measure; use two"),
        ("sqrt(two)", "character 1: sqrt is not one of the functions"),
        ("1 + abs(1, 2)", "character 5: abs takes one number"),
        ("two / (1 - 1)", "character 7: nothing can be divided by zero"),
        ("round(two, 12)", "character 12: round takes a whole number of places, from -9 to 9"),
        ("round(two, 1.5)", "character 12: round takes a whole number of places"),
        ("__import__('os')", "character 1: __import__ is not one of the functions"),
        pytest.param("1+" * 250 + "1", "at most 500 characters", id="too long"),
    ],
)
def test_a_mistake_is_named_with_its_place(text, message):
    with pytest.raises(InvalidError) as refusal:
        result(text)

    assert message in refusal.value.detail


def calls_to_check(text):
    with cProfile.Profile() as profile:
        check_formula(text, ["two"], Field("formula"))
    return sum(each.callcount for each in profile.getstats())


@pytest.mark.parametrize(
    ("opening", "core"), [("1/(", "1"), ("1/(", "two"), ("round(1,", "1"), ("1/-(", "1")]
)
def test_checking_a_formula_twice_as_deep_costs_twice_as_much(opening, core):
    shallow, deep = (calls_to_check(opening * depth + core + ")" * depth) for depth in (25, 50))

    assert deep < 2.2 * shallow


@given(st.lists(st.sampled_from([*"()+-*/<=,.0 é", "two", "none", "round(", "max(", " and ", "not ", "9"])))
def test_any_text_is_refused_or_worked_out(pieces):
    try:
        number = result("".join(pieces))
    except InvalidError as refusal:
        assert "character" in refusal.detail  # noqa: PT017
    else:
        assert number is None or str(Amount.parse(number)) == number


@pytest.mark.parametrize(
    ("style", "decimals", "unit", "score", "written"),
    [
        (Style.DURATION, 3, None, "59.5", "0:59.500"),
        (Style.DURATION, 0, None, "3599.5", "1:00:00"),
        (Style.PERCENT, 2, None, "-30", "\N{MINUS SIGN}30.00%"),
        (Style.PERCENT, 0, None, "-0.2", "0%"),
        (Style.CURRENCY, None, "$", "1200", "$1,200.00"),
        (Style.CURRENCY, 0, "JPY", "1200", "1,200 JPY"),
        (Style.NUMBER, None, "steps", "30000", "30,000 steps"),
    ],
)
def test_a_score_is_written_in_its_format(style, decimals, unit, score, written):
    assert ScoreFormat(style, decimals, unit).written(Amount.parse(score)) == written
