"""A period's draws, with one page of their tickets."""

from dataclasses import dataclass

from app.queries.draws import Draw, Holding, WinnerChange, draws_of, holdings, winner_changes, winners_of
from app.queries.masking import Person
from app.queries.permissions import Viewer
from app.standings.ranking import Ranking
from app.web.board.standings import ROWS_PER_PAGE
from app.web.board.visits import Visit


@dataclass(frozen=True)
class DrawsPage:
    draws: list[tuple[Draw, list[Person], list[WinnerChange]]]
    """Each with its winners, and how corrections have changed them."""
    holders: list[tuple[Holding, ...]]
    """For each member, their holding in each draw."""
    has_more: bool
    offers_file: bool
    """A link carries no token, so it serves only where guests may look."""


def read_draws(visit: Visit, ranking: Ranking, page: int) -> DrawsPage:
    seen, offset = (visit.viewer, visit.board, ranking), (page - 1) * ROWS_PER_PAGE
    draws, (rows, total) = draws_of(ranking), ranking.page(offset, ROWS_PER_PAGE)
    holders = list(zip(*(holdings(*seen, draw, rows) for draw in draws), strict=True))
    return DrawsPage(
        draws=[(draw, winners_of(*seen, draw), winner_changes(*seen, draw)) for draw in draws],
        holders=holders,
        has_more=offset + len(holders) < total and len(holders) == ROWS_PER_PAGE,
        offers_file=Viewer.guest(visit.board.community).may_see(visit.board),
    )
