from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from app.rules.calendar import ALL_TIME, Cron, Span
from app.rules.instants import EPOCH, FOREVER, MILLISECOND
from tests.support.time_travel import at

EXPRESSIONS = [
    "* * * * *",
    "*/7 * * * *",
    "0 0 * * 1",
    "30 2 31 * *",
    "0 0 29 2 *",
    "0 12 L * *",
    "0 9 1 * 5",
]


def test_a_cycle_runs_from_the_last_reset_to_the_next_in_utc():
    week = Span(at("2026-09-28T00:00Z"), at("2026-10-05T00:00Z"), "2026-09-28T00:00")

    for instant in (week.start, week.end - MILLISECOND, at("2026-10-05T01:59+02:00")):
        assert Cron(EPOCH, "0 0 * * 1").cycle_at(instant) == week


def test_without_an_expression_there_is_one_endless_cycle():
    assert Cron(EPOCH).cycle_at(at("2026-10-01T12:00Z")) == Span(EPOCH, FOREVER, ALL_TIME)


@given(
    st.sampled_from(EXPRESSIONS),
    st.datetimes(
        datetime.fromisoformat("2020-01-01"), datetime.fromisoformat("2090-01-01"), timezones=st.just(UTC)
    ),
)
def test_cycles_tile_time_under_labels_of_their_own(expression, instant):
    schedule = Cron(EPOCH, expression)

    cycle = schedule.cycle_at(instant)
    earlier, later = schedule.cycle_at(cycle.start - MILLISECOND), schedule.cycle_at(cycle.end)

    assert instant in cycle
    assert (earlier.end, later.start) == (cycle.start, cycle.end)
    assert earlier.label < cycle.label < later.label
