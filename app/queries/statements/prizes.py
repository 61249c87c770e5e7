"""The prize for a member's place, or why none is due."""

from collections.abc import Iterator

from app.queries.explanations import Explanation, Verdict
from app.queries.statements.statement import Paragraph, Statement
from app.rules.numbers import Amount
from app.rules.prizes import Award, TiePolicy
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
    elif reason := _no_prize(facts, is_final):
        yield reason


def _no_prize(facts: Explanation, is_final: bool) -> NoPrize | None:
    terms, last = facts.ranking.table.terms, facts.last_winner
    match facts.verdict:
        case Verdict.WON | Verdict.UNRANKED | Verdict.ONLY_AWARDS:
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
        case Verdict.TOO_LITTLE:
            return TooLittleToShare()


def qualification(facts: Explanation) -> Iterator[Paragraph]:
    if shortfalls := facts.shortfalls:
        if facts.eligibility.is_ranked:
            yield [MustQualify(shortfalls)]
        if facts.row:
            for each in shortfalls:
                yield [FallsShort(each)]
