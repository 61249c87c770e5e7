"""A board's periods through its edits. They tile time: no instant is in two of them."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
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
from app.rules.scoring import Rule, Scoring
from app.rules.teams import TeamRules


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
        tie_break = named.get(self.tie_metric) or summed(self.tie_metric) if self.tie_metric else None
        if not is_community_metric(self.metric):
            tie_break = summed(self.metric, reads_second=True)
        zone = self.schedule.zone if isinstance(self.schedule, Calendar) else Zone()
        return Scoring(self.rule, score, tie_break, self.measures, self.qualify_when, zone, self.is_league)

    @property
    def reads_entries(self) -> bool:
        return bool(self.needs_entry or self.teams or (self.divisions and self.divisions.names))

    @property
    def is_league(self) -> bool:
        return self.divisions is not None and self.divisions.is_league

    @property
    def has_prizes(self) -> bool:
        return bool(self.prizes.has_any or (self.teams and self.teams.prizes))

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

    @classmethod
    def first(cls, terms: Terms, now: datetime) -> "Era":
        return cls(terms, terms.schedule.start, terms.schedule.start, now)

    @property
    def end(self) -> datetime:
        return min(self.until, self.terms.schedule.end)

    def span_at(self, instant: datetime) -> Span | None:
        if not self.since <= instant < self.end:
            return None
        cycle = self.terms.schedule.cycle_at(max(instant, self.opening))
        start = self.since if self.opening in cycle else cycle.start
        return Span(start, min(cycle.end, self.end), self.relabelled.get(cycle.label, cycle.label))


class Slot(NamedTuple):
    """One period, and the era that governs it."""

    span: Span
    era: Era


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
        old, schedule = self._era, terms.schedule
        first, latest = next(self.onward(), None), self.latest(now)
        has_history = first is not None and first.span.end <= now
        if latest is None or (not has_history and _first_day(schedule) != _first_day(old.terms.schedule)):
            return None, Era.first(terms, now)
        # Only a new last day revives an ended board: a new zone must not add a few hours with prizes.
        stays_ended = self.has_ended(now) and _last_day(schedule) == _last_day(old.terms.schedule)
        if now in latest.span:
            boundary = latest.span.start
            # An end that has passed names the period after its own last cycle, not after one yet to come.
            opening = max(min(now, schedule.end - MILLISECOND), schedule.start)
            new = Era(terms, boundary, opening, old.made_at)
        elif not stays_ended and latest.span.end > frozen_until and self._lengthens(schedule, latest):
            boundary = latest.span.start
            new = Era(terms, boundary, latest.span.end, now)
        else:
            boundary = latest.span.end
            since = max(boundary, schedule.start)
            new = Era(terms, since, since, now, until=since if stays_ended else FOREVER)
        left_behind = structs.replace(old, until=min(old.until, boundary)) if old.since < boundary else None
        return left_behind, self._with_unused_labels(new, boundary)

    def _lengthens(self, schedule: Schedule, slot: Slot) -> bool:
        """Whether a schedule runs on through the end date that cut this period short."""
        end = slot.span.end
        was_cut_short = end < slot.era.terms.schedule.cycle_at(end - MILLISECOND).end
        return was_cut_short and schedule.start < end < schedule.end and self._stops_at == FOREVER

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
        # Zones and start times differ by under three days, so only the first few labels can have been used.
        for span, _ in islice(Timeline(era).onward(), 5):
            if span.label in used:
                numbered = (f"{span.label}.{number}" for number in count(2))
                relabelled[span.label] = next(label for label in numbered if label not in used)
        return structs.replace(era, relabelled=relabelled)


def _first_day(schedule: Schedule) -> object:
    return schedule.first_day if isinstance(schedule, Calendar) else schedule.start


def _last_day(schedule: Schedule) -> object:
    return (schedule.last_day, schedule.end_time) if isinstance(schedule, Calendar) else None
