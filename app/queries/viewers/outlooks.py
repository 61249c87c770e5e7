"""What members are told of their own prospects, which can follow from the hidden values of others."""

from collections.abc import Iterable
from typing import NamedTuple

from app.boards.board import Board
from app.queries.divisions import Prospects
from app.queries.prizes.awards import Participation
from app.queries.viewers.masking import shows_score
from app.queries.viewers.permissions import Viewer
from app.rules.awards import TOP_SCORE
from app.rules.formulas import formula
from app.rules.prizes import Award, AwardRule
from app.standings.live_ranking import LiveRanking
from app.standings.ranking import Ranking


class Withheld(NamedTuple):
    """In place of a `Participation`: its result, once that is final, and none of its numbers."""

    rule: AwardRule
    won: Award | None
    lacks: tuple[()] = ()
    tickets: None = None
    times: None = None
    weight: None = None
    total_weight: None = None


def shown_participations(
    viewer: Viewer, board: Board, ranking: Ranking, own: Iterable[Participation | Withheld]
) -> list[Participation | Withheld]:
    seen, is_live = board.visibility(ranking.table.terms), isinstance(ranking, LiveRanking)

    def is_shown(each: Participation | Withheld) -> bool:
        lacks_alone = each.lacks and TOP_SCORE not in formula(each.rule.when or "1").names
        return bool(viewer.sees_all or lacks_alone or seen.shows_own_outlook(each.rule))

    return [each if is_shown(each) else Withheld(each.rule, None if is_live else each.won) for each in own]


def shown_prospects(
    viewer: Viewer, board: Board, ranking: Ranking, found: Prospects | None
) -> Prospects | None:
    if found and found.last_promoted and not shows_score(viewer, board, ranking, found.last_promoted):
        return found._replace(last_promoted=None, gap=None)
    return found
