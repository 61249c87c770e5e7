from app.queries.score_history import Trace
from app.rules.numbers import Amount
from app.web.staff.contests.chart import chart_of
from tests.support.time_travel import at

START, MIDDLE, END = (at(f"2026-10-0{day}T00:00:00Z") for day in (1, 2, 3))


def chart(score, target=None):
    return chart_of(Trace(START, END, steps=[(MIDDLE, Amount.parse(score))]), target and Amount.parse(target))


def test_the_score_steps_up_when_it_changed_and_the_target_is_on_the_same_scale():
    drawn = chart("10", target="30")

    assert [str(level) for _, level in drawn.gridlines] == ["0", "10", "20", "30", "40"]
    assert (drawn.line, drawn.target_y) == ("M0 100.0H50.0V75.0H100", 25)


def test_any_score_lies_within_the_plot():
    for score in ("0", "-7", "0.000000001", "9999999999999999999"):
        drawn = chart(score)
        assert 0 < drawn.end_y <= 100, score
        assert 2 <= len(drawn.gridlines) <= 7, score
