"""What settled a tie with a neighbour in the ranks."""

from app.queries.explanations import Decider, Explanation, Tie
from app.queries.statements.statement import Statement
from app.rules.numbers import Amount


class Tied(Statement):
    rival: str
    """Their entrant id. Each page names them as its reader may see them."""
    is_won: bool | None


class JointRank(Tied):
    pass


class TieByValue(Tied):
    name: str
    own: Amount | None
    theirs: Amount | None


class TieByHiddenValue(Tied):
    name: str


class TieByTime(Tied):
    pass


class TieByMemberId(Tied):
    pass


def settled(facts: Explanation, tie: Tie) -> Statement:
    assert facts.row is not None
    about, name = (tie.rival.entrant, tie.is_won), facts.ranking.table.terms.tie_metric or ""
    match tie.decided_by:
        case Decider.JOINT:
            return JointRank(*about)
        case Decider.TIE_BREAK_FIELD:
            return TieByValue(*about, name, facts.row.score.second, tie.rival.score.second)
        case Decider.HIDDEN:
            return TieByHiddenValue(*about, name)
        case Decider.EARLIEST:
            return TieByTime(*about)
        case Decider.MEMBER_ID:
            return TieByMemberId(*about)
