"""What a member still lacks to qualify, and what has disqualified them."""

from collections.abc import Iterator
from typing import NamedTuple

from app.rules.formulas import Formula, Term, Values, formula, rounded
from app.rules.measures import Aggregate
from app.rules.numbers import SCALE, Amount
from app.rules.scoring import Score, Scoring

_WORDS = {">=": "at least", ">": "above", "<=": "at most", "<": "below", "=": "exactly", "!=": "other than"}
_SAME = {"==": "=", "<>": "!="}
_MIRRORED = {">=": "<=", ">": "<", "<=": ">=", "<": ">"}


class Comparison(NamedTuple):
    subject: str
    has: Amount | None
    sign: str
    needs: Amount
    aggregate: Aggregate | None
    """If the subject is a measure."""


class Shortfall(NamedTuple):
    """One condition that fails."""

    condition: str
    filled_in: str
    comparison: Comparison | None

    def sentence(self, who: str = "You", whose: str = "Your") -> str:
        if self.comparison is None:
            return f"{who} do not meet {self.condition}, which comes to {self.filled_in}."
        subject, has, sign, needs, aggregate = self.comparison
        needed = f"{needs} {'is' if needs == SCALE else 'are'} needed"
        if aggregate is Aggregate.COUNT and sign == ">=":
            return f"{who} made {has} {subject.removesuffix('s') if has == SCALE else subject}; {needed}."
        if aggregate is Aggregate.DAYS and sign == ">=":
            return f"{who} took part on {has} {'day' if has == SCALE else 'days'}; {needed}."
        state = "has no value" if has is None else f"is {has}"
        return f"{whose} {subject} {state}; it must be {_WORDS[sign]} {needs}."


class Breach(NamedTuple):
    """One condition that disqualifies, and holds."""

    condition: str
    filled_in: str
    comparison: Comparison | None

    def sentence(self, whose: str = "Your") -> str:
        if self.comparison is None:
            return f"{whose} numbers meet {self.condition}, which comes to {self.filled_in}."
        subject, has, sign, limit, _ = self.comparison
        return f"{whose} {subject} is {has}, and {_WORDS[sign]} {limit} disqualifies."


def breaches(scoring: Scoring, score: Score) -> list[Breach]:
    values = scoring.values(score)
    return [
        Breach(term.text, formula(term.text).filled_in(values), _comparison(scoring, term, values))
        for term in _disqualifiers(scoring)
        if term.evaluate(values)
    ]


def limits(scoring: Scoring) -> list[Comparison | str]:
    """As `requirements`. Any one of them disqualifies."""
    unknown = dict.fromkeys(scoring.values(Score()))
    return [_comparison(scoring, term, unknown) or term.text for term in _disqualifiers(scoring)]


def _disqualifiers(scoring: Scoring) -> Iterator[Term]:
    """The parts that `or` joins."""
    waiting = [scoring.disqualifier.root] if scoring.disqualifier else []
    while waiting:
        if (term := waiting.pop()).sign == "or":
            waiting += reversed(term.operands)
        else:
            yield term


def shortfalls(scoring: Scoring, score: Score) -> list[Shortfall]:
    return unmet(scoring, scoring.condition, scoring.values(score)) if scoring.condition else []


def unmet(scoring: Scoring, condition: Formula, values: Values) -> list[Shortfall]:
    return [
        Shortfall(term.text, formula(term.text).filled_in(values), _comparison(scoring, term, values))
        for term in condition.unmet(values)
    ]


def requirements(scoring: Scoring) -> list[Comparison | str]:
    """Each condition: as a comparison where its bound is the same for everyone, or else as it was written."""
    unknown = dict.fromkeys(scoring.values(Score()))
    terms = scoring.condition.conditions() if scoring.condition else ()
    return [_comparison(scoring, term, unknown) or term.text for term in terms]


def _comparison(scoring: Scoring, term: Term, values: Values) -> Comparison | None:
    if (sign := _SAME.get(term.sign, term.sign)) not in _WORDS:
        return None
    subject, bound = term.operands
    if not formula(subject.text).names:
        subject, bound, sign = bound, subject, _MIRRORED.get(sign, sign)
    needs, measure = rounded(bound.evaluate(values)), scoring.named.get(subject.text)
    if needs is None:
        return None
    return Comparison(
        subject.text, rounded(subject.evaluate(values)), sign, needs, measure.aggregate if measure else None
    )
