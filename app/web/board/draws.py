"""A period's draws, each with one page of its tickets."""

from typing import NamedTuple

from app.queries.caching.summary_parts import Age
from app.queries.prizes.draws import (
    Draw,
    Winner,
    WinnerChange,
    draws_of,
    holdings,
    lists_holdings,
    own_holding,
    winner_changes,
    winners_of,
)
from app.queries.prizes.tickets import Holding
from app.standings.ranking import Ranking
from app.web.board.standings import ROWS_PER_PAGE
from app.web.board.visits import Visit


class ShownDraw(NamedTuple):
    draw: Draw
    winners: list[Winner]
    changes: list[WinnerChange]
    own: Holding | None
    is_listed: bool
    """Whether the visitor gets everyone's tickets."""
    holdings: list[Holding]
    has_more: bool
    age: Age | None


def read_draws(visit: Visit, ranking: Ranking, page: int) -> list[ShownDraw]:
    wanted = slice((page - 1) * ROWS_PER_PAGE, page * ROWS_PER_PAGE)

    def shown(draw: Draw) -> ShownDraw:
        seen = visit.viewer, visit.board, ranking, draw
        is_listed = lists_holdings(*seen)
        listed, total, age = holdings(*seen, wanted) if is_listed else ([], 0, None)
        changes = winner_changes(*seen)
        return ShownDraw(
            draw, winners_of(*seen), changes, own_holding(*seen), is_listed, listed, total > wanted.stop, age
        )

    return list(map(shown, draws_of(ranking)))
