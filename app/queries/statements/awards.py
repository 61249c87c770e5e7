"""What a threshold, a share or a draw gives a member."""

from app.queries.prizes.awards import Participation
from app.queries.statements.statement import Paragraph, Statement
from app.queries.viewers.outlooks import Withheld
from app.rules.numbers import Amount
from app.rules.prizes import Award, AwardRule
from app.rules.qualifying import Shortfall


class AboutAward(Statement):
    rule: AwardRule
    is_final: bool


class AwardNamed(AboutAward):
    pass


class AwardUnmet(AboutAward):
    shortfalls: list[Shortfall]


class Tickets(AboutAward):
    count: int
    is_drawn: bool | None
    """None before the draw, or without a ticket."""


class NotInDraw(AboutAward):
    won_in: str | None
    """The earlier period in which they won. None if they have another prize in this one."""


class Share(AboutAward):
    weight: Amount
    total: Amount
    won: Award | None
    """None if it is less than the smallest unit."""


class StakeTooSmall(AboutAward):
    pass


class AwardFull(AboutAward):
    pass


class AwardWon(AboutAward):
    won: Award


class ResultWithheld(AboutAward):
    pass


class BareResult(AboutAward):
    """Without the numbers behind it, which are hidden."""

    won: Award | None


def outcome(own: Participation | Withheld, is_final: bool) -> Paragraph:
    return [AwardNamed(own.rule, is_final), _result(own, is_final)]


def _result(own: Participation | Withheld, is_final: bool) -> Statement:
    about = own.rule, is_final
    if isinstance(own, Withheld):
        return BareResult(*about, own.won) if is_final else ResultWithheld(*about)
    if own.is_passed_over:
        return NotInDraw(*about, own.won_in)
    if own.lacks:
        return AwardUnmet(*about, own.lacks)
    if own.tickets is not None:
        return Tickets(*about, own.tickets, bool(own.won) if is_final and own.tickets else None)
    if own.weight and own.total_weight:
        return Share(*about, own.weight, own.total_weight, own.won)
    if not own.stake:
        return StakeTooSmall(*about)
    return AwardWon(*about, own.won) if own.won else AwardFull(*about)
