import pytest

from app.rules.bounds import has_upper_bound


@pytest.mark.parametrize(
    "text",
    [
        "3",
        "min(score, 10)",
        "floor(min(score, 1000) / 10)",
        "11 - rank",
        "10 / rank",
        "score > 5",
        "min(a, 5) + min(b, 5)",
        "max(0, min(score, 9)) * 2",
        "round(min(score, 5), 1)",
        "-abs(score)",
        "5 * (a and b)",
    ],
)
def test_these_formulas_stay_below_some_number(text):
    assert has_upper_bound(text)


@pytest.mark.parametrize(
    "text",
    [
        "score",
        "floor(score / 100)",
        "max(score, 10)",
        "rank",
        "10 - score",
        "10 / score",
        "min(a, 5) * min(b, 5)",
        "abs(min(score, 5))",
        "-min(score, 5)",
        "min(a, b)",
        "score / topScore",
    ],
)
def test_these_formulas_can_be_made_as_large_as_a_sender_likes(text):
    assert not has_upper_bound(text)
