"""A member's rank and score, or why they have none."""

from collections.abc import Iterator
from datetime import datetime

from app.queries.explanations import Explanation, breaches_of
from app.queries.statements.statement import Statement
from app.rules.audience import Eligibility
from app.rules.numbers import Amount
from app.rules.order import finish_time, is_ranked
from app.rules.qualifying import Breach
from app.rules.scoring import Score, Scoring
from app.rules.timeline import Terms


class Placed(Statement):
    rank: int
    entrants: int
    score: Amount
    is_final: bool


class Unranked(Statement):
    """Its kinds say why."""


class Ineligible(Unranked):
    eligibility: Eligibility


class Disqualified(Unranked):
    breaches: list[Breach]
    has_teams: bool


class NothingCounts(Unranked):
    pass


class MeasuresEmpty(Unranked):
    measures: list[str]


class FormulaFails(Unranked):
    formula: str
    filled_in: str
    is_too_large: bool
    """Otherwise it divides by zero."""


class ScoreUnranked(Unranked):
    score: Amount


class AwaitsGroup(Unranked):
    score: Amount


class AwaitsStandings(Unranked):
    pass


class DisqualifiedSince(Statement):
    at: datetime


class Finished(Statement):
    target: Amount
    at: datetime


class NotFinished(Statement):
    target: Amount


class Measured(Statement):
    values: dict[str, Amount | None]


class Working(Statement):
    formula: str
    filled_in: str
    is_ranked: bool


class MayBeReinstated(Statement):
    pass


class MayBeAdmitted(Statement):
    pass


def rank(facts: Explanation, is_final: bool) -> Statement:
    if row := facts.row:
        return Placed(row.rank, facts.entrants, row.score.value, is_final)
    return unranked(facts.ranking.table.terms, facts.eligibility, facts.score)


def unranked(terms: Terms, eligibility: Eligibility, score: Score | None) -> Unranked:
    if not eligibility.is_ranked:
        return Ineligible(eligibility)
    if breaches := breaches_of(terms, score):
        return Disqualified(breaches, terms.teams is not None)
    if score is None:
        return NothingCounts()
    if not score.has_value:
        return _without_value(terms.scoring, score)
    if not is_ranked(terms.rule, score):
        return ScoreUnranked(score.value)
    return AwaitsGroup(score.value) if terms.is_league else AwaitsStandings()


def _without_value(scoring: Scoring, score: Score) -> Unranked:
    formula, values = scoring.formula, scoring.values(score)
    assert formula is not None
    if empty := [name for name in formula.names if values[name] is None]:
        return MeasuresEmpty(empty)
    return FormulaFails(formula.text, formula.filled_in(values), formula.evaluate(values) is not None)


def milestone(facts: Explanation) -> Iterator[Statement]:
    """When they passed a limit, or reached the target."""
    target = facts.ranking.table.terms.rule.finish_at
    if facts.breaches and (since := facts.disqualified_since()):
        yield DisqualifiedSince(since)
    elif facts.row and target is not None:
        at = finish_time(facts.row.score.finished)
        yield Finished(target, at) if at else NotFinished(target)


def working(facts: Explanation) -> Iterator[Statement]:
    terms, score = facts.ranking.table.terms, facts.score
    if score and terms.measures:
        yield Measured(facts.measures)
    if score and score.has_value and terms.score_formula and facts.working:
        yield Working(terms.score_formula, facts.working, facts.row is not None)


def remedy(facts: Explanation, is_final: bool) -> Iterator[Statement]:
    """What a correction could do for someone who was left out."""
    if is_final and facts.row is None:
        if facts.eligibility in (Eligibility.SUSPENDED, Eligibility.DISQUALIFIED):
            yield MayBeReinstated()
        elif facts.eligibility in (Eligibility.NOT_ENTERED, Eligibility.OUTSIDE_AUDIENCE):
            yield MayBeAdmitted()
