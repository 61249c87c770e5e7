"""How an entrant's events, in the order they occurred, become measures, a score and a qualification."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import groupby

from msgspec import Struct, structs

from app.rules.calendar import Zone
from app.rules.formulas import Exact, exact, formula, rounded
from app.rules.measures import DAY, SUMS, Action, Limit, Measure, Moment, Move, Payload, Total
from app.rules.numbers import ZERO, Amount
from app.rules.tie_breaks import Numbers, TieBreak, with_event

SCORE = "score"
"""What a condition calls the score."""


class Ranked(StrEnum):
    ANY = "any"
    NON_ZERO = "non-zero"
    POSITIVE = "positive"
    NON_NEGATIVE = "non-negative"


class Rule(Struct, frozen=True):
    """How a board orders its entrants."""

    lower_is_better: bool = False
    earliest_wins_ties: bool = True
    joint_ranks: bool = False
    ranked: Ranked = Ranked.NON_ZERO
    stops_at_64_bits: bool = False
    tie_breaks: tuple[TieBreak, ...] = ()
    """Each with its order. Without them, `Score.second` breaks a tie in the order of the score."""
    finish_at: Amount | None = None
    """Those who reach this score come first, in the order in which they did."""

    def is_finish(self, value: Amount | None) -> bool:
        if value is None or self.finish_at is None:
            return False
        return value <= self.finish_at if self.lower_is_better else value >= self.finish_at


class Score(Struct, frozen=True, omit_defaults=True):
    value: Amount = ZERO
    second: Amount | None = ZERO
    """The first number that breaks a tie. None if it has no value."""
    reached: int = 0
    """When `value` last changed, in milliseconds."""
    count: int = 0
    payload: Payload | None = None
    latest: Moment = (0, 0)
    measures: dict[str, Total] = {}
    has_value: bool = True
    is_qualified: bool = True
    began: Moment | None = None
    """Of the first move, on a board that seats its entrants in that order."""
    pinned: Moment = (0, 0)
    """The latest move whose effect depends on what came before it."""
    reached_sequence: int = 0
    """The sequence number of the move at `reached`, if that breaks ties."""
    last_step: tuple[Moment, dict[str, Total]] | None = None
    """The latest move that fed the formula, and what it found in the measures that it changed."""
    tie_breaks: tuple[Numbers, ...] = ()
    """One for each that the rule lists."""
    finished: int | None = None
    """When `value` first reached the rule's target, in milliseconds."""
    is_disqualified: bool = False

    @property
    def tie_numbers(self) -> tuple[Numbers, ...]:
        return self.tie_breaks or (() if self.second is None else (self.second,),)

    @property
    def result(self) -> tuple[object, ...]:
        """Equal for those who tie."""
        return self.value, self.second, self.tie_breaks, self.finished

    @property
    def final(self) -> "Score":
        """Without what only serves to add more moves."""
        return structs.replace(self, began=None, pinned=(0, 0), reached_sequence=0, last_step=None)


class Scoring:
    """A board's measures and formulas. The score and a tie-break may each be a metric, which is summed."""

    def __init__(
        self,
        rule: Rule,
        score: Measure | str,
        tie_breaks: Sequence[Measure | TieBreak] = (),
        measures: Iterable[Measure] = (),
        condition: str | None = None,
        zone: Zone = Zone(),  # noqa: B008
        notes_beginning: bool = False,
        disqualifier: str | None = None,
    ) -> None:
        """A `Measure` as the score or a tie-break is a sum that has no name. A text is a formula."""
        self.rule, self.tie_breaks, self.zone, self.notes_beginning = rule, tie_breaks, zone, notes_beginning
        self.disqualifier = formula(disqualifier) if disqualifier else None
        self._tie_sums = {at: each for at, each in enumerate(tie_breaks) if isinstance(each, Measure)}
        self.countbacks = {
            at: each for at, each in enumerate(tie_breaks) if isinstance(each, TieBreak) and each.countback
        }
        self.named = {measure.name: measure for measure in measures}
        self.sum = score if isinstance(score, Measure) else None
        self.formula = formula(score) if isinstance(score, str) else None
        self.condition = formula(condition) if condition else None
        self.scored_by = {score.name} if isinstance(score, Measure) else {*formula(score).names}
        self.fed_by: dict[str, list[Measure]] = {}
        for measure in dict.fromkeys(
            filter(None, (self.sum, *self._tie_sums.values(), *self.named.values()))
        ):
            self.fed_by.setdefault(measure.metric, []).append(measure)
        self.looks_back = {each.metric for each in self.named.values() if each.looks_back}
        """The metrics whose last event before a period matters to it."""
        self.rounds = [each for each in self.named.values() if each.round]
        """The measures whose numbers depend on other entrants."""
        self.knocks_out_of_rounds = self._knocks_out_of_rounds()
        self._in_any_order = {
            metric
            for metric, fed in self.fed_by.items()
            if all(m.ignores_order for m in fed) and rule.finish_at is None
        }

    def _knocks_out_of_rounds(self) -> bool:
        """Whoever is disqualified takes no place from others, unless that depends on the places."""
        names = set(self.disqualifier.names if self.disqualifier else ())
        names |= self.scored_by if SCORE in names else set()
        return bool(names) and names.isdisjoint(each.name for each in self.rounds)

    def fields_of(self, metric: str) -> list[str]:
        """Those that its measures read of such an event."""
        return list(dict.fromkeys(name for each in self.fed_by.get(metric, ()) for name in each.fields))

    def takes_places(self, score: Score | None) -> bool:
        return not (score and score.is_disqualified and self.knocks_out_of_rounds)

    def totals(self, score: Score) -> dict[str, Total]:
        """A sum without a name is kept as the value or the tie-break alone."""
        totals = dict.fromkeys(self.named, _NO_EVENTS) | score.measures
        if self.sum:
            totals[self.sum.name] = Total(score.value)
        for at, measure in self._tie_sums.items():
            kept = score.tie_breaks[at][0] if score.tie_breaks else score.second
            totals.setdefault(measure.name, Total(kept or ZERO))
        return totals

    def values(self, score: Score) -> dict[str, Exact]:
        """What a condition may use: each measure by its name, and the score."""
        values = {
            name: each.result(score.measures.get(name, _NO_EVENTS)) for name, each in self.named.items()
        }
        return values | {SCORE: exact(score.value) if score.has_value else None}

    def measured(self, score: Score) -> dict[str, Amount | None]:
        return {name: rounded(value) for name, value in self.values(score).items() if name != SCORE}

    def value(self, totals: Mapping[str, Total]) -> Amount | None:
        if self.formula is None:
            return totals[self.sum.name].value  # type: ignore[union-attr]
        named = self.named
        return rounded(
            self.formula.evaluate({name: named[name].result(totals[name]) for name in self.scored_by})
        )

    def tie_numbers(
        self, totals: Mapping[str, Total], value: Amount | None, best: Mapping[int, Numbers]
    ) -> Iterator[Numbers]:
        """`best` holds the events of each countback, by its index."""
        for at, each in enumerate(self.tie_breaks):
            if isinstance(each, Measure):
                yield (totals[each.name].value,)
            elif each.countback:
                yield best[at]
            else:
                by = formula(each.subject)
                values = {name: self.named[name].result(totals[name]) for name in by.names if name != SCORE}
                number = rounded(by.evaluate(values | {SCORE: None if value is None else exact(value)}))
                yield () if number is None else (number,)

    def judged(self, score: Score) -> Score:
        """With what the conditions make of it."""
        values = self.values(score)
        return structs.replace(
            score,
            is_qualified=not self.condition or self.condition.holds(values),
            is_disqualified=bool(self.disqualifier and self.disqualifier.holds(values)),
        )

    def commutes(self, move: Move) -> bool:
        return move.action in SUMS and not move.payload and move.metric in self._in_any_order


class Scorecard:
    """One entrant's score, as moves are added to it in order."""

    def __init__(self, scoring: Scoring, score: Score | None = None) -> None:
        self._scoring = scoring
        self._start_from(score or _NOTHING)

    def _start_from(self, score: Score) -> None:
        self._totals, self._began = self._scoring.totals(score), score.began
        self._value = (
            (score.value if score.has_value else None) if score.count else self._scoring.value(self._totals)
        )
        self._finished = score.finished
        self._best = {at: score.tie_breaks[at] if score.tie_breaks else () for at in self._scoring.countbacks}
        self._count, self._payload, self._last_step = score.count, score.payload, score.last_step
        self._reached, self._latest, self._pinned = (
            (score.reached, score.reached_sequence),
            score.latest,
            score.pinned,
        )

    @property
    def value(self) -> Amount | None:
        return self._value

    @property
    def score(self) -> Score | None:
        """None if the entrant has no row."""
        if not self._count:
            return None
        scoring, totals = self._scoring, self._totals
        ties = self._tie_numbers() if scoring.tie_breaks else ()
        score = Score(
            value=self._value or ZERO,
            second=next(iter(ties[0]), None) if ties else ZERO,
            reached=self._reached[0],
            count=self._count,
            payload=self._payload,
            latest=self._latest,
            measures={name: totals[name] for name in scoring.named if totals[name] is not _NO_EVENTS},
            has_value=self._value is not None,
            began=self._began,
            pinned=self._pinned,
            reached_sequence=self._reached[1],
            last_step=self._last_step,
            tie_breaks=ties if scoring.rule.tie_breaks else (),
            finished=self._finished,
        )
        return scoring.judged(score) if scoring.condition or scoring.disqualifier else score

    def _tie_numbers(self) -> tuple[Numbers, ...]:
        return tuple(self._scoring.tie_numbers(self._totals, self._value, self._best))

    def add(self, move: Move) -> None:
        scoring, totals, action = self._scoring, self._totals, move.action
        if action is Action.REMOVE:
            return self._start_from(_NOTHING)
        if action is Action.COUNT_DOWN:
            move = move._replace(action=Action.SUBTRACT if self._count else Action.OVERWRITE)
        taken = self._taken(totals, move)
        if move.is_early or not taken:
            return totals.update(taken)
        is_first, self._count, self._latest = not self._count, self._count + 1, max(self._latest, move.moment)
        if scoring.notes_beginning:
            self._began = min(self._began or move.moment, move.moment)
        if action not in SUMS or not scoring.commutes(move):
            self._pinned = move.moment
        if action is Action.BEST and not is_first and not self._is_beaten_by(move):
            return None
        is_scored = not scoring.scored_by.isdisjoint(taken)
        if is_scored and scoring.formula:
            self._last_step = move.moment, {name: totals[name] for name in taken if name in scoring.scored_by}
        totals.update(taken)
        if is_scored:
            before, self._value = self._value, scoring.value(totals)
            if self._value != before or (is_first and move.action not in SUMS):
                self._reached = max(
                    self._reached, (move.moment[0], move.moment[1] if move.breaks_ties else 0)
                )
            # Only where an instant leaves the score counts, whichever of its moves arrived first.
            if scoring.rule.finish_at is not None and self._finished in (None, move.moment[0]):
                self._finished = move.moment[0] if scoring.rule.is_finish(self._value) else None
        for at, each in scoring.countbacks.items():
            if (
                each.countback in taken
                and (number := scoring.named[each.subject].counted_back(move)) is not None
            ):
                self._best[at] = with_event(self._best[at], number, each.is_lowest)
        if move.payload:
            self._payload = {**(self._payload or {}), **move.payload}
        return None

    def add_in_place(self, move: Move) -> bool:
        """Add a move that may have come out of order. False if only all the moves can tell what it does."""
        scoring, step = self._scoring, self._last_step
        if move.is_early or (scoring.looks_back and not self._count):
            return False
        if scoring.rounds and any(each.metric == move.metric for each in scoring.rounds):
            return False
        if move.moment < self._latest and not (scoring.commutes(move) and move.moment > self._pinned):
            return False
        self.add(move)
        if step is None or move.moment > step[0] or self._last_step is step:
            return True
        # The score was reached with the last step only if that step still changes it.
        found = step[1] | self._taken(step[1], move)
        self._last_step, self._reached = (step[0], found), (step[0][0], 0)
        return scoring.value(self._totals | found) != self._value

    def limits_on(self, move: Move) -> dict[str, Limit]:
        """By measure, what would leave out the move or a part of it."""
        limits = {}
        for measure in self._scoring.fed_by[move.metric]:
            total = self._totals[measure.name]
            if limit := measure.limit_on(total, move):
                limits[measure.name] = limit
            elif (after := measure.take(total, move, self._scoring.zone)) and after.excess:
                limits[measure.name] = Limit.DAILY_CAP if measure.unit == DAY else Limit.CAP
        return limits

    def total(self, measure: Measure) -> Total:
        return self._totals[measure.name]

    def _taken(self, totals: Mapping[str, Total], move: Move) -> dict[str, Total]:
        zone, is_lowest = self._scoring.zone, self._scoring.rule.lower_is_better
        return {
            measure.name: total
            for measure in self._scoring.fed_by[move.metric]
            if measure.name in totals and (total := measure.take(totals[measure.name], move, zone, is_lowest))
        }

    def _is_beaten_by(self, move: Move) -> bool:
        offered = (move.value, move.second or ZERO)
        held = (self._value or ZERO, next((each[0] for each in self._tie_numbers() if each), ZERO))
        return offered < held if self._scoring.rule.lower_is_better else offered > held


def fold(scoring: Scoring, moves: Iterable[Move]) -> Score | None:
    card = Scorecard(scoring)
    for move in moves:
        card.add(move)
    return card.score


def history(scoring: Scoring, moves: Iterable[Move]) -> Iterator[tuple[int, Score]]:
    """The score as each instant left it."""
    card = Scorecard(scoring)
    for instant, together in groupby(moves, lambda move: move.moment[0]):
        for move in together:
            card.add(move)
        if score := card.score:
            yield instant, score


_NOTHING = Score()
_NO_EVENTS = Total()
