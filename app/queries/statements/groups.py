"""A member's group, and where their place in it takes them."""

from collections.abc import Iterator

from app.queries.divisions import NamedDivision, Prospects
from app.queries.statements.statement import Statement
from app.rules.divisions import Movement
from app.rules.numbers import Amount


class AboutGroup(Statement):
    pass


class InGroup(AboutGroup):
    group: NamedDivision


class NextTier(AboutGroup):
    tier: str
    is_final: bool


class GoesUp(NextTier):
    pass


class GoesDown(NextTier):
    pass


class Stays(NextTier):
    pass


class BelowPromotion(AboutGroup):
    rank: int
    gap: Amount


class PromotionUnmet(AboutGroup):
    filled_in: str


def result(prospects: Prospects | None, is_final: bool) -> Iterator[Statement]:
    if prospects:
        yield InGroup(prospects.division)
        yield from outlook(prospects, is_final)


def outlook(prospects: Prospects, is_final: bool) -> Iterator[Statement]:
    yield from move(prospects.movement, prospects.next_tier, is_final)
    if prospects.last_promoted and prospects.gap is not None:
        yield BelowPromotion(prospects.last_promoted.rank, prospects.gap)
    if prospects.unmet:
        yield PromotionUnmet(prospects.unmet)


def move(movement: Movement | None, tier: str | None, is_final: bool) -> Iterator[Statement]:
    if tier:
        yield {Movement.PROMOTED: GoesUp, Movement.RELEGATED: GoesDown, None: Stays}[movement](tier, is_final)
