"""Where the visiting member stands: their row, what they lack, and how far the next prize or tier is."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from app.queries.divisions import NamedDivision, Prospects, named_division, prospects_of
from app.queries.prizes.awards import Participation, participations
from app.queries.prizes.next_prize import NextPrize, next_prize
from app.queries.viewers.masking import ShownRow
from app.queries.viewers.outlooks import Withheld, shown_participations, shown_prospects
from app.results.leagues import awaiting_tiers
from app.rules.audience import Eligibility
from app.rules.divisions import Division, Movement
from app.rules.payouts import PayoutState
from app.rules.qualifying import Shortfall, shortfalls
from app.rules.scoring import Score
from app.standings.live_ranking import LiveRanking
from app.standings.ranking import Ranking
from app.standings.rows import load_rows
from app.standings.tables import Entrant, Table
from app.web.board.standings import ROWS_PER_PAGE, OwnRow
from app.web.board.visits import Visit


@dataclass(frozen=True)
class Own:
    entrant: Entrant
    row: ShownRow | None
    payout: PayoutState | None
    score: Score | None
    """While the period is open, a member without a row may have one too."""
    page: int | None
    """The page that lists their row, unless it lies among blurred ones."""
    lacks: list[Shortfall]
    next_prize: NextPrize | None
    prospects: Prospects | None
    awards: list[Participation | Withheld]
    tier: str | None
    """In a league, the one in which they will get a group."""


class LastResult(NamedTuple):
    """In a league."""

    rank: int
    division: NamedDivision
    movement: Movement | None
    next_tier: str | None


def own_standing(
    visit: Visit, entrant: Entrant, whole: Ranking, within: Ranking, own: OwnRow | None, is_open: bool
) -> Own:
    """`within` is the part of `whole` that they compete in."""
    table, seen, row = whole.table, (visit.viewer, visit.board, whole), own.ranked if own else None
    score = row.score if row else _unranked_score(visit, table, entrant) if is_open else None
    may_yet_win = is_open and table.period is not None and entrant.eligibility is Eligibility.ELIGIBLE
    may_yet_win &= not (score and score.is_disqualified)
    is_listed = row and not visit.board.visibility().is_blurred(row.rank)
    awards = participations(visit.board, whole, row) if row and isinstance(whole, LiveRanking) else []
    return Own(
        entrant=entrant,
        row=own.shown if own else None,
        payout=own.payout if own else None,
        score=score,
        page=row.position // ROWS_PER_PAGE + 1 if row and is_listed else None,
        lacks=shortfalls(table.terms.scoring, score or Score(has_value=False)) if may_yet_win else [],
        next_prize=next_prize(visit.viewer, visit.board, within, row) if row and may_yet_win else None,
        prospects=shown_prospects(*seen, prospects_of(whole, row)) if row and table.terms.is_league else None,
        awards=shown_participations(*seen, awards),
        tier=_awaiting_tier(visit, table, entrant) if may_yet_win and not row else None,
    )


def last_result(visit: Visit, entrant: Entrant, earlier: Ranking) -> LastResult | None:
    league = earlier.table.terms.divisions
    row = visit.visitors.row(earlier, entrant.id) if earlier.table.terms.is_league else None
    if not (league and row and row.division):
        return None
    next_tier = league.tier_name(league.moved(Division.of(row.division).tier, row.movement))
    return LastResult(row.rank, named_division(earlier.table, row.division), row.movement, next_tier)


def is_disqualified(visit: Visit, table: Table, entrant: Entrant) -> bool:
    """By the rules, in live standings."""
    score = _unranked_score(visit, table, entrant) if table.terms.disqualify_when else None
    return bool(score and score.is_disqualified)


def _awaiting_tier(visit: Visit, table: Table, entrant: Entrant) -> str | None:
    return visit.visitors.look_up(("tier", table.id), entrant.id, partial(awaiting_tiers, visit.board, table))


def _unranked_score(visit: Visit, table: Table, entrant: Entrant) -> Score | None:
    terms = table.terms
    if not (entrant.eligibility.is_ranked and (terms.measures or terms.is_league or terms.disqualify_when)):
        return None

    def read(entrants: list[str]) -> dict[str, Score]:
        rows = load_rows(table.community, [(table.id, each) for each in entrants])
        return {row.entrant: row.score for row in rows.values()}

    return visit.visitors.look_up(("score", table.id), entrant.id, read)
