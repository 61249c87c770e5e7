"""What settled a tie with a neighbour in the ranks."""

from app.queries.statements.statement import Statement
from app.queries.ties import Decider, Tie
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


class TieByCountback(Tied):
    name: str
    nth: int
    own: Amount | None
    theirs: Amount | None


class TieByFinish(Tied):
    pass


class TieByHiddenValue(Tied):
    name: str


class TieByTime(Tied):
    pass


class TieByMemberId(Tied):
    pass


def settled(tie: Tie) -> Statement:
    about = tie.rival.entrant, tie.is_won
    match tie.decided_by:
        case Decider.JOINT:
            return JointRank(*about)
        case Decider.FINISH:
            return TieByFinish(*about)
        case Decider.TIE_BREAK_FIELD | Decider.TIE_BREAKS:
            found = tie.tie_break
            assert found is not None
            if found.rule.countback:
                return TieByCountback(*about, found.rule.subject, found.nth, found.own, found.theirs)
            return TieByValue(*about, found.rule.subject, found.own, found.theirs)
        case Decider.HIDDEN:
            assert tie.first_hidden is not None
            return TieByHiddenValue(*about, tie.first_hidden.subject)
        case Decider.EARLIEST:
            return TieByTime(*about)
        case Decider.MEMBER_ID:
            return TieByMemberId(*about)
