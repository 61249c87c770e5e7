"""A board's periods through its edits. They tile time: no instant is in two of them."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple

from msgspec import Struct, structs

from app.rules.audience import Audience
from app.rules.calendar import Calendar, Schedule, Span, Zone
from app.rules.divisions import Division, DivisionRules
from app.rules.instants import FOREVER, MILLISECOND
from app.rules.measures import Measure
from app.rules.metrics import is_community_metric
from app.rules.prizes import PrizeList
from app.rules.scoring import SCORE, Rule, Scoring
from app.rules.teams import TeamRules
from app.rules.tie_breaks import RankOrder, TieBreak

WIDEST_SHIFT = timedelta(days=3)
"""Zones and start times move a reset by less than this."""


class Terms(Struct, frozen=True, dict=True):
    """Everything that decides a period's result."""

    schedule: Schedule
    metric: str
    """The metric or measure that is the score, unless there is a formula."""
    rule: Rule = Rule()
    tie_metric: str | None = None
    audience: Audience | None = None
    """None where entrants are opaque ids and not members."""
    prizes: PrizeList = PrizeList()
    measures: tuple[Measure, ...] = ()
    score_formula: str | None = None
    qualify_when: str | None = None
    needs_entry: bool = False
    counts_from_entry: bool = False
    teams: TeamRules | None = None
    divisions: DivisionRules | None = None
    disqualify_when: str | None = None

    @cached_property
    def tie_breaks(self) -> tuple[TieBreak, ...]:
        """`tie_metric` is a list of one."""
        order = RankOrder.LOWEST if self.rule.lower_is_better else RankOrder.HIGHEST
        return (TieBreak(self.tie_metric, order),) if self.tie_metric else self.rule.tie_breaks

    def metric_summed_by(self, tie_break: TieBreak) -> str | None:
        names = [each.name for each in self.measures]
        if self.tie_metric:  # It may have a name that no formula could.
            return None if self.tie_metric in names else self.tie_metric
        return tie_break.metric([*names, SCORE])

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        return tuple(self.scoring.fed_by)

    @cached_property
    def scoring(self) -> Scoring:
        named = {measure.name: measure for measure in self.measures}

        def summed(metric: str, reads_second: bool = False) -> Measure:
            name = f"{'second' if reads_second else 'sum'}:{metric}"
            return Measure(
                name, metric, reads_second=reads_second, stops_at_64_bits=self.rule.stops_at_64_bits
            )

        score = self.score_formula or (self.metric if self.metric in named else summed(self.metric))
        ties = [summed(metric) if (metric := self.metric_summed_by(tie)) else tie for tie in self.tie_breaks]
        if not is_community_metric(self.metric):
            ties = [summed(self.metric, reads_second=True)]
        zone = self.schedule.zone if isinstance(self.schedule, Calendar) else Zone()
        return Scoring(
            self.rule,
            score,
            ties,
            self.measures,
            self.qualify_when,
            zone,
            self.is_league,
            self.disqualify_when,
        )

    @property
    def reads_entries(self) -> bool:
        return bool(self.needs_entry or self.teams or (self.divisions and self.divisions.names))

    @property
    def is_league(self) -> bool:
        return self.divisions is not None and self.divisions.is_league

    @property
    def has_prizes(self) -> bool:
        return bool(self.prizes.has_any or (self.teams and self.teams.prizes))

    def pinned(self, earlier: "Terms | None" = None, until: datetime = FOREVER) -> "Terms":
        """As a board keeps them: with their zone's offsets, so that no new release of pytz moves a period."""
        if not isinstance(self.schedule, Calendar):
            return self
        schedule = self.schedule.pinned(earlier.schedule if earlier else None, until)
        return structs.replace(self, schedule=schedule)

    def prizes_in(self, division: str | None) -> PrizeList:
        if division is None or self.divisions is None:
            return self.prizes
        tiers = (None, self.divisions.prize_tier(Division.of(division)))
        return structs.replace(
            self.prizes, prizes=tuple(each for each in self.prizes.prizes if each.tier in tiers)
        )

    @property
    def passes_prizes_down(self) -> bool:
        """Whether some who are ranked may be unable to win."""
        return bool(self.qualify_when or (self.audience and self.audience.excluded_from_prizes))


class Era(Struct, frozen=True):
    """The periods that one set of terms governs."""

    terms: Terms
    since: datetime
    opening: datetime
    """The cycle that holds this instant is the first period, and starts at `since`."""
    made_at: datetime
    """Periods that had ended by this time were never open to anyone up to their end."""
    until: datetime = FOREVER
    relabelled: dict[str, str] = {}
    first_end: datetime | None = None
    """Where the first period ends, if its cycle was already over by these terms while it was open."""
    is_cut_short: bool = False
    """Whether an edit ended the first period in the past. Another may undo that."""
    is_reopened: bool = False
    """Whether an edit lengthened the first period after it had ended as planned."""

    @classmethod
    def first(cls, terms: Terms, now: datetime) -> "Era":
        return cls(terms, terms.schedule.start, terms.schedule.start, now)

    @property
    def end(self) -> datetime:
        return min(self.until, self.terms.schedule.end)

    @property
    def _named_at(self) -> datetime:
        """An end before `opening` names the period after its own last cycle, not after one yet to come."""
        schedule = self.terms.schedule
        return max(min(self.opening, schedule.end - MILLISECOND), schedule.start)

    def span_at(self, instant: datetime) -> Span | None:
        if not self.since <= instant < self.end:
            return None
        cycle = self.cycle_at(instant)
        if self.first_end is None:
            start, end = self.since if self._named_at in cycle else cycle.start, cycle.end
        elif instant < self.first_end:
            start, end = self.since, self.first_end
        else:
            start, end = max(cycle.start, self.first_end), cycle.end
        return Span(start, min(end, self.end), self.relabelled.get(cycle.label, cycle.label))

    def cycle_at(self, instant: datetime) -> Span:
        """The cycle after which the period that holds `instant` is named."""
        is_first = instant < (self.first_end or self._named_at)
        return self.terms.schedule.cycle_at(self._named_at if is_first else instant)

    def under_installed_zone_rules(self, since: datetime) -> "Era":
        """They take over at `since`, as a change of the clocks would, so nothing before it moves."""
        terms = self.terms.pinned(until=since)
        old_start, start = self.terms.schedule.start, terms.schedule.start
        anchors = {name: start for name in ("since", "opening", "until") if getattr(self, name) == old_start}
        return structs.replace(self, terms=terms, **anchors)


class Slot(NamedTuple):
    """One period, and the era that governs it."""

    span: Span
    era: Era

    @property
    def cycle(self) -> Span:
        return self.era.cycle_at(self.span.start)

    @property
    def is_cut_short(self) -> bool:
        return self.era.is_cut_short and self.span.start == self.era.since

    @property
    def is_reopened(self) -> bool:
        return self.era.is_reopened and self.span.start == self.era.since

    @property
    def is_repeat(self) -> bool:
        """Whether an earlier period had the same day, week, month or year, and so its prizes."""
        return self.span.label in self.era.relabelled.values()

    @property
    def is_edited(self) -> bool:
        """Whether an edit has made it pay early, to others than its end decided, or a second time."""
        return self.is_cut_short or self.is_reopened or self.is_repeat


class Timeline:
    def __init__(
        self, era: Era, past_eras: Callable[[], Sequence[Era]] = tuple, stops_at: datetime = FOREVER
    ) -> None:
        """`past_eras` gives the earlier eras, oldest first. It is called only when they matter."""
        self._era, self._past_eras, self._stops_at = era, past_eras, stops_at

    def at(self, instant: datetime) -> Slot | None:
        slot = next(self.onward(instant), None)
        return slot if slot and instant in slot.span else None

    def onward(self, instant: datetime | None = None) -> Iterator[Slot]:
        """The periods that end after `instant`, or all of them, in order."""
        for era in self._eras(since=instant):
            cursor = max(instant or era.since, era.since)
            while cursor < self._stops_at and (span := era.span_at(cursor)):
                yield Slot(Span(span.start, min(span.end, self._stops_at), span.label), era)
                cursor = span.end

    def latest(self, now: datetime) -> Slot | None:
        """The open period or, when there is none, the last that has ended."""
        if slot := self.at(now):
            return slot
        ends = [stretch.end for stretch in self._stretches() if stretch.end <= now]
        return self.at(ends[-1] - MILLISECOND) if ends else None

    def bounds(self) -> Span | None:
        """From the start of the first period to the end of the last."""
        stretches = self._stretches()
        return Span(stretches[0].start, stretches[-1].end) if stretches else None

    def has_ended(self, now: datetime) -> bool:
        return next(self.onward(now), None) is None

    def edited(self, terms: Terms, now: datetime, frozen_until: datetime) -> tuple[Era | None, Era]:
        """The era that an edit leaves behind, if any, and the one that it begins.

        The open period keeps its start. Ended periods keep their terms, unless the edit lengthens the last.
        """
        old, (boundary, new) = self._era, self._next_era(terms, now, frozen_until)
        left_behind = None
        # Even one that is left with no period must go on hiding those that it took from earlier eras.
        if old.since < boundary or (min(old.since, boundary) < new.since and self._past_eras()):
            left_behind = structs.replace(old, since=min(old.since, boundary), until=min(old.until, boundary))
        return left_behind, self._with_unused_labels(new, boundary)

    def _next_era(self, terms: Terms, now: datetime, frozen_until: datetime) -> tuple[datetime, Era]:
        """The instant up to which the periods stay as they are, and the era that follows."""
        schedule, first, latest = terms.schedule, next(self.onward(), None), self.latest(now)
        if first is None or latest is None:
            return self._era.since, Era.first(terms, now)
        start, end = latest.span.start, latest.span.end
        runs_on = frozen_until < end <= now and self._lengthens(schedule, latest, now)
        is_running = now < end or (runs_on and latest.is_cut_short)
        if is_running and latest == first and _first_day(schedule) != _first_day(first.era.terms.schedule):
            new = structs.replace(Era.first(terms, now), is_reopened=latest.is_reopened)
        elif now < end:
            new = _continuing(latest, terms, now)
        elif runs_on and is_running:  # It goes back to the cycle that it had before it was cut short.
            opening, first_end = max(latest.era.opening, end - MILLISECOND), latest.era.first_end
            new = Era(terms, start, opening, now, first_end=first_end, is_reopened=latest.is_reopened)
        elif runs_on:
            new = Era(terms, start, end - MILLISECOND, now, is_reopened=True)
        else:
            since = max(end, schedule.start)
            until = since if self._stays_ended(schedule, now) else FOREVER
            return end, Era(terms, since, since, now, until)
        span = new.span_at(new.since)
        return start, structs.replace(new, is_cut_short=span is not None and span.end == new.end <= now)

    def _stays_ended(self, schedule: Schedule, now: datetime) -> bool:
        """Only a new last day revives an ended board: a new zone must not add a few hours with prizes."""
        return self.has_ended(now) and _last_day(schedule) == _last_day(self._era.terms.schedule)

    def _lengthens(self, schedule: Schedule, slot: Slot, now: datetime) -> bool:
        """Whether a schedule runs on through the end date that ended this period before its reset."""
        end = slot.span.end
        if self._stops_at < FOREVER or not schedule.start < end < schedule.end:
            return False
        if not (slot.is_cut_short or (end < slot.cycle.end and not self._stays_ended(schedule, now))):
            return False
        return end <= slot.era.opening or end < schedule.cycle_at(end - MILLISECOND).end

    def _eras(self, since: datetime | None = None) -> list[Era]:
        eras = [self._era]
        if since is None or since < self._era.since:
            # Past eras are never rewritten, so one that gave up its last period is cut short here.
            cutoff = self._era.since
            for era in reversed(self._past_eras()):
                eras.append(structs.replace(era, until=cutoff) if cutoff < era.end else era)
                cutoff = min(cutoff, era.since)
        return eras[::-1]

    def _stretches(self) -> list[Span]:
        """What each era covers. One whose end was set before its beginning covers nothing."""
        spans = (Span(era.since, min(era.end, self._stops_at)) for era in self._eras())
        return [span for span in spans if span.start < span.end]

    def _with_unused_labels(self, era: Era, boundary: datetime) -> Era:
        used = set()
        for slot in self.onward():
            if slot.span.end > boundary:
                break
            used.add(slot.span.label)
        relabelled = {}
        # Only the first few labels lie within the widest shift, and so can have been used.
        for span, _ in islice(Timeline(era).onward(), 5):
            if span.label in used:
                numbered = (f"{span.label}.{number}" for number in count(2))
                relabelled[span.label] = next(label for label in numbered if label not in used)
        return structs.replace(era, relabelled=relabelled)


def _continuing(slot: Slot, terms: Terms, now: datetime) -> Era:
    """The era in which an open period goes on."""
    schedule, own = terms.schedule, _same_cycle(slot, terms.schedule, now)
    wanted = min(max(now, own.start), own.end - MILLISECOND) if own else now
    opening, first_end = max(wanted, schedule.start), None
    if own and own.end <= now and opening in own:
        first_end = slot.era.first_end if slot.cycle.end <= now else slot.cycle.end
    made_at = slot.era.made_at
    return Era(terms, slot.span.start, opening, made_at, first_end=first_end, is_reopened=slot.is_reopened)


def _same_cycle(slot: Slot, schedule: Schedule, now: datetime) -> Span | None:
    """October stays October in a new zone, even where it is November by now, or still September."""
    old = slot.era.terms.schedule
    if not (isinstance(old, Calendar) and isinstance(schedule, Calendar) and schedule.repeats_like(old)):
        return None
    days = range(-WIDEST_SHIFT.days, WIDEST_SHIFT.days + 1)
    nearby = (schedule.cycle_at(now + timedelta(days=each)) for each in days)
    # An end that comes before its own cycle begins has only lent it the name of the one before.
    own = old.cycle_at(slot.era.opening) if old.end <= slot.era.opening else slot.cycle
    return next((cycle for cycle in nearby if cycle.label == own.label), None)


def _first_day(schedule: Schedule) -> object:
    return schedule.first_day if isinstance(schedule, Calendar) else schedule.start


def _last_day(schedule: Schedule) -> object:
    return (schedule.last_day, schedule.end_time) if isinstance(schedule, Calendar) else None
