"""How far a member is from a better prize."""

from functools import partial
from typing import NamedTuple

from app.boards.board import Board
from app.queries.caching.shared_pages import shared_page
from app.queries.viewers.masking import shows_score
from app.queries.viewers.permissions import Viewer
from app.rules.numbers import Amount
from app.rules.prizes import Prize, PrizeList
from app.standings.live_ranking import LiveRanking
from app.standings.ranking import Ranking, Row


class NextPrize(NamedTuple):
    prize: Prize
    gap: Amount
    """To the score of the last who holds it."""


def next_prize(viewer: Viewer, board: Board, ranking: Ranking, row: Row) -> NextPrize | None:
    """`ranking` is that of the row's division. None at the top, and where it would tell of a hidden score."""
    table = ranking.table
    prizes = table.terms.prizes_in(row.division)
    if row.rank == 1 or not prizes.prizes or not isinstance(ranking, LiveRanking):
        return None
    if ranking.whole.table.terms.prizes.needs_whole_table:  # No score is then sure to win a given prize.
        return None
    # A league's group has been read whole already, and a league has more groups than the cache has room.
    if table.terms.is_league:
        holders = _last_holders(ranking, prizes)
    elif table.terms.passes_prizes_down:
        key = ("last holders", table.id, row.division)
        holders = shared_page(board, viewer.state, key, partial(_last_holders, ranking, prizes))
    else:
        above = (prize for prize in prizes.prizes if prize.last < row.rank)
        nearest = max(above, key=lambda prize: prize.last, default=None)
        holders = [(nearest, each) for each in ranking.page(nearest.last - 1, 1).rows] if nearest else []
    for prize, holder in reversed(holders):
        if holder.rank < row.rank and holder.entrant != row.entrant:
            if holder.score.finished:  # No score overtakes them.
                return None
            gap = Amount(abs(holder.score.value - row.score.value))
            return NextPrize(prize, gap) if shows_score(viewer, board, ranking, holder) else None
    return None


def _last_holders(ranking: LiveRanking, prizes: PrizeList) -> list[tuple[Prize, Row]]:
    """Each prize whose places are all taken, with the row in the last of them; best first."""
    ending_at = {prize.last: prize for prize in prizes.prizes}
    places = enumerate(ranking.in_prize_places(), 1)
    return [(ending_at[place], row) for place, row in places if place in ending_at]
