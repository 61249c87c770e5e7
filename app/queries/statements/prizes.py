"""The prize for a member's place, or why none is due."""

from collections.abc import Iterator

from app.queries.explanations import Explanation, Verdict
from app.queries.statements.statement import Paragraph, Statement
from app.rules.cash import Cash
from app.rules.numbers import Amount
from app.rules.prizes import Award, Prize, TiePolicy
from app.rules.qualifying import Shortfall


class PrizeWon(Statement):
    prize: Award
    is_final: bool


class PassedDown(Statement):
    place: int


class PrizesShared(Statement):
    tied: int


class PrizeRepeated(Statement):
    tied: int


class NoPrize(Statement):
    """Its kinds say why."""


class BelowLastPrize(NoPrize):
    rank: int
    score: Amount
    gap: Amount | None
    is_final: bool


class NoPrizesSet(NoPrize):
    pass


class NoPrizesInGroup(NoPrize):
    pass


class OnlyTeamPrizes(NoPrize):
    pass


class PlaceUncovered(NoPrize):
    pass


class ExcludedFromPrizes(NoPrize):
    pass


class Unqualified(NoPrize):
    is_final: bool


class Forfeited(NoPrize):
    pass


class TooLittleToShare(NoPrize):
    pass


class WonRecently(NoPrize):
    period: str
    periods: int


class HasAnotherPrize(NoPrize):
    pass


class ConditionsUnmet(NoPrize):
    pass


class PrizeWithheld(Statement):
    pass


class PrizeMissed(Statement):
    """A better prize than theirs, whose condition they do not meet."""

    prize: Prize
    shortfalls: list[Shortfall]


class PoolComesTo(Statement):
    cash: Cash
    formula: str
    filled_in: str
    percent: Amount | None
    """Of the prize row that they win, if that is a part of it."""
    is_final: bool


class MustQualify(Statement):
    """For anyone who may yet be ranked."""

    shortfalls: list[Shortfall]


class FallsShort(Statement):
    """One condition that keeps a ranked member from the prizes."""

    shortfall: Shortfall


def place_prize(facts: Explanation, is_final: bool) -> Iterator[Statement]:
    if (row := facts.row) and (prize := facts.place_prize):
        yield PrizeWon(prize, is_final)
        if prize.place < row.rank:
            yield PassedDown(prize.place)
        if prize.tied > 1:
            is_split = facts.ranking.table.terms.prizes.tie_policy is TiePolicy.SPLIT
            yield PrizesShared(prize.tied) if is_split else PrizeRepeated(prize.tied)
    elif facts.verdict is Verdict.WITHHELD:
        yield PrizeWithheld()
    elif reason := _no_prize(facts, is_final):
        yield reason


def conditions_and_pool(facts: Explanation, is_final: bool) -> Iterator[Paragraph]:
    for prize, shortfalls in facts.missed:
        yield [PrizeMissed(prize, shortfalls)]
    if (funding := facts.funding) and (pool := facts.ranking.table.terms.prizes.pool):
        percent = facts.prize.pool_percent if facts.prize else None
        yield [PoolComesTo(funding.cash, pool.amount, pool.filled_in(funding), percent, is_final)]


def _no_prize(facts: Explanation, is_final: bool) -> NoPrize | None:
    terms, last = facts.ranking.table.terms, facts.last_winner
    match facts.verdict:
        case Verdict.WON | Verdict.UNRANKED | Verdict.ONLY_AWARDS | Verdict.WITHHELD:
            return None
        case Verdict.TOO_LOW:
            assert last is not None
            return BelowLastPrize(last.rank, last.score.value, facts.gap, is_final)
        case Verdict.NO_PRIZES:
            if not terms.has_prizes:
                return NoPrizesSet()
            return OnlyTeamPrizes() if terms.teams else NoPrizesInGroup()
        case Verdict.UNCOVERED:
            return PlaceUncovered()
        case Verdict.EXCLUDED:
            return ExcludedFromPrizes()
        case Verdict.UNQUALIFIED:
            return Unqualified(is_final)
        case Verdict.FORFEITED:
            return Forfeited()
        case Verdict.WON_RECENTLY:
            assert facts.row is not None
            return WonRecently(facts.row.won_in or "", terms.prizes.win_once_in or 0)
        case Verdict.HAS_ANOTHER:
            return HasAnotherPrize()
        case Verdict.CONDITIONS_UNMET:
            return ConditionsUnmet()
        case Verdict.TOO_LITTLE:
            return TooLittleToShare()


def qualification(facts: Explanation) -> Iterator[Paragraph]:
    if shortfalls := facts.shortfalls:
        if facts.eligibility.is_ranked:
            yield [MustQualify(shortfalls)]
        if facts.row:
            for each in shortfalls:
                yield [FallsShort(each)]
