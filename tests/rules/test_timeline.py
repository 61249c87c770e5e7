"""Periods tile time, whatever the schedule and however it is edited."""

from datetime import date, time, timedelta
from decimal import Decimal
from itertools import islice, pairwise, takewhile

from hypothesis import example, given, settings
from hypothesis import strategies as st

from app.rules.calendar import LAST_MINUTE, Anchor, Calendar, Frequency, Zone
from app.rules.instants import EPOCH, MILLISECOND
from app.rules.timeline import Era, Terms, Timeline
from tests.support.time_travel import at

NAMES = ["Europe/Dublin", "America/New_York", "America/Santiago", "Australia/Lord_Howe", "Pacific/Kiritimati"]
zones = st.builds(Zone, st.integers(-840, 840).map(Decimal), st.none() | st.sampled_from(NAMES))
times = st.sampled_from([time(0), time(1, 30), time(2, 15), time(12), LAST_MINUTE])


def calendars(first_days, last_days):
    frequencies = st.sampled_from([*Frequency, Frequency.DAILY, None])
    intervals = st.sampled_from([1, 1, 2, 3])
    built = st.builds(
        Calendar,
        first_days,
        st.none() | last_days,
        times,
        times,
        zones,
        frequencies,
        st.sampled_from(Anchor),
        intervals,
    )
    return built.filter(lambda calendar: calendar.start < calendar.end)


def check_tiling(timeline, spans):
    assert len({span.label for span in spans}) == len(spans)
    assert all(earlier.end <= later.start for earlier, later in pairwise(spans))
    for span in spans:
        assert timeline.at(span.start).span == timeline.at(span.end - MILLISECOND).span == span


@given(
    calendars(st.dates(date(1970, 1, 1), date(2199, 1, 1)), st.dates(date(2026, 1, 1), date(2199, 12, 31)))
)
def test_periods_run_from_the_start_to_the_end_without_gap_or_overlap(calendar):
    timeline = Timeline(Era.first(Terms(calendar, "points"), calendar.start))

    spans = [slot.span for slot in islice(timeline.onward(), 40)]

    check_tiling(timeline, spans)
    assert [span.start for span in spans] == [calendar.start, *(span.end for span in spans[:-1])]
    assert len(spans) == 40 or spans[-1].end == calendar.end
    assert timeline.at(calendar.start - MILLISECOND) is timeline.at(calendar.end) is None


autumn = st.dates(date(2026, 9, 25), date(2026, 11, 10))
in_autumn = calendars(st.just(date(2026, 10, 1)) | autumn, autumn)
waits = st.integers(0, 48).map(lambda hours: timedelta(hours=hours)) | st.integers(1, 20).map(timedelta)


# From the earliest day that any zone has to the latest, four labels come up again.
FAR_EAST = Calendar(
    date(2026, 9, 25),
    date(2026, 10, 2),
    end_time=time(0, 1),
    zone=Zone(Decimal(840)),
    frequency=Frequency.DAILY,
)
FAR_WEST = Calendar(
    date(2026, 9, 25), start_time=LAST_MINUTE, zone=Zone(Decimal(-840)), frequency=Frequency.DAILY
)


@settings(max_examples=150)
@example(FAR_EAST, [(timedelta(), FAR_WEST, True)])
@given(in_autumn, st.lists(st.tuples(waits, in_autumn, st.booleans()), min_size=2, max_size=6))
def test_edits_at_most_lengthen_an_unfrozen_last_period_and_put_no_instant_or_label_in_two(calendar, edits):
    now, past = at("2026-10-01T12:00:00Z"), []
    timeline = Timeline(Era.first(Terms(calendar, "points"), now))

    def until(instant):
        return list(takewhile(lambda slot: slot.span.start <= instant, timeline.onward()))

    for wait, calendar, is_frozen in edits:
        now += wait
        ended = [(slot.span, slot.era.terms) for slot in until(now) if slot.span.end <= now]
        was_open, latest = timeline.at(now), timeline.latest(now)

        left_behind, era = timeline.edited(Terms(calendar, "points"), now, now if is_frozen else EPOCH)
        past = [*past, left_behind] if left_behind else past
        timeline = Timeline(era, past.copy)

        slots = until(now + timedelta(days=45))
        check_tiling(timeline, [slot.span for slot in slots])
        if len(ended) == 1 and not (is_frozen or was_open) and latest.is_cut_short:
            # Only an edit ended it, so a new first day may still restart the board.
            is_moved = calendar.first_day != latest.era.terms.schedule.first_day
            ended = [] if is_moved and calendar.start < latest.span.end < calendar.end else ended
        if ended and not (is_frozen or was_open) and slots[len(ended) - 1].span.end > ended[-1][0].end:
            lengthened, _ = ended.pop()
            assert slots[len(ended)].span.start == lengthened.start
        assert [(slot.span, slot.era.terms) for slot in slots[: len(ended)]] == ended
        later = [slot.span for slot in slots[len(ended) :]]
        assert all(earlier.end == following.start for earlier, following in pairwise(later))
        if ended and was_open and calendar.end > was_open.span.start:
            assert later[0].start == was_open.span.start
