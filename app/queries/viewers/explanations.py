"""An explanation as one viewer may see it."""

from dataclasses import replace

from msgspec import structs

from app.boards.board import Board
from app.queries.explanations import Explanation
from app.queries.ties import Decider, Tie
from app.queries.viewers.masking import shown_award, shows_score
from app.queries.viewers.outlooks import shown_participations, shown_prospects
from app.queries.viewers.permissions import Viewer
from app.rules.tie_breaks import TieBreak


def as_seen_by(viewer: Viewer, board: Board, explanation: Explanation) -> Explanation:
    """Without what it tells of values that are hidden from the viewer."""
    ranking, row, last = explanation.ranking, explanation.row, explanation.last_winner
    seen, terms = (viewer, board, ranking), ranking.table.terms
    ties = [tie for tie in explanation.ties if shows_score(*seen, tie.rival)]
    if not viewer.sees_all and (shown := board.visibility(terms).tie_breaks_shown) < len(terms.tie_breaks):
        ties = [_without_hidden(tie, shown, terms.tie_breaks[shown]) for tie in ties]
    if not viewer.sees_all:
        explanation = _without_hidden_prizes(board, explanation)
        last = explanation.last_winner
    return replace(
        explanation,
        row=row and structs.replace(row, award=shown_award(*seen, row)),
        awards=shown_participations(*seen, explanation.awards),
        prospects=shown_prospects(*seen, explanation.prospects),
        ties=ties,
        tells_team_score=viewer.sees_all or board.visibility(terms).shows_score,
        last_winner=last if last and shows_score(*seen, last) else None,
    )


def _without_hidden_prizes(board: Board, facts: Explanation) -> Explanation:
    """Their own prize, and their team's, are told once they are final."""
    seen, is_live, team = (
        board.visibility(facts.ranking.table.terms),
        facts.period.revision is None,
        facts.team,
    )
    if not seen.shows_place_prizes:
        facts = replace(facts, last_winner=None, ties_with_a_winner=False, withholds_prize=is_live)
    if team and is_live and not seen.shows_team_prizes:
        facts = replace(facts, team=structs.replace(team, award=None, weight=None), withholds_team_prize=True)
    return replace(
        facts, funding=facts.funding if seen.shows_pool else None, tells_team_weight=seen.shows_team_parts
    )


def _without_hidden(tie: Tie, shown: int, first_hidden: TieBreak) -> Tie:
    if tie.decided_by in (Decider.JOINT, Decider.FINISH) or (tie.tie_break and tie.tie_break.index < shown):
        return tie
    return Tie(tie.rival, Decider.HIDDEN, tie.is_won, first_hidden=first_hidden)
