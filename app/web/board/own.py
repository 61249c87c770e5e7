"""Where the visiting member stands: their row, what they lack, and how far the next prize is."""

from dataclasses import dataclass

from app.boards.entries import Entry
from app.communities.members import Member
from app.queries.masking import ShownRow
from app.queries.next_prize import NextPrize, next_prize
from app.rules.audience import Eligibility
from app.rules.qualifying import Shortfall, shortfalls
from app.rules.scoring import Score
from app.standings.ranking import LiveRanking, Ranking
from app.standings.rows import load_rows
from app.web.board.standings import ROWS_PER_PAGE, OwnRow
from app.web.board.visits import Visit


@dataclass(frozen=True)
class Own:
    eligibility: Eligibility
    row: ShownRow | None
    score: Score | None
    """While the period is open, a member without a row may have one too."""
    page: int | None
    """The page that lists their row, unless it lies among blurred ones."""
    lacks: list[Shortfall]
    next_prize: NextPrize | None


def own_standing(
    visit: Visit, member: Member, entry: Entry | None, ranking: Ranking, own: OwnRow | None, is_open: bool
) -> Own:
    table, display, row = ranking.table, visit.campaign.display, own.ranked if own else None
    eligibility = table.entrant(member.entrant, member, entry).eligibility
    score = (
        row.score if row else _unranked_score(ranking, member) if is_open and eligibility.is_ranked else None
    )
    may_yet_win = is_open and table.period is not None and eligibility is Eligibility.ELIGIBLE
    is_listed = row and not (display.top_only and row.rank > display.top_limit)
    return Own(
        eligibility=eligibility,
        row=own.shown if own else None,
        score=score,
        page=row.position // ROWS_PER_PAGE + 1 if row and is_listed else None,
        lacks=shortfalls(table.terms.scoring, score or Score(has_value=False)) if may_yet_win else [],
        next_prize=next_prize(visit.viewer, visit.board, visit.version, ranking, row)
        if row and may_yet_win
        else None,
    )


def _unranked_score(ranking: Ranking, member: Member) -> Score | None:
    table = ranking.table
    if not (table.terms.measures and isinstance(ranking, LiveRanking)):
        return None
    standing = load_rows(table.community, [(table.id, member.entrant)]).get((table.id, member.entrant))
    return standing.score if standing else None
