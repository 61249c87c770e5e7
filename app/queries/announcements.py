"""A period's result as a chat channel may be told it."""

from itertools import islice
from typing import NamedTuple

from app.boards.board import Board
from app.queries.masking import ShownRow, show
from app.queries.periods import period_ranking
from app.queries.permissions import Viewer
from app.results.archive import find_revision
from app.results.periods import Period

MOST_NAMED = 10
PODIUM = 3


class Announcement(NamedTuple):
    board: str
    period: str
    is_correction: bool
    rows: list[ShownRow]
    """The first winners or, where nothing was won, the podium."""
    winners: int
    entrants: int
    awaits_approval: bool


def announcement_of(period: Period, number: int) -> Announcement | None:
    """Of that revision, with names masked and rows blurred as for a guest. None if members cannot see it."""
    board, revision = Board.one(id=period.board), find_revision(period, number)
    is_hidden = board.is_deleted or (board.campaign and not board.campaign.is_enabled)
    if is_hidden or not board.terms.audience or not (revision.entrants or number > 1):
        return None
    ranking = period_ranking(board, period, number)
    leaders = list(islice(ranking.winners(), MOST_NAMED)) or ranking.page(0, PODIUM).rows
    rows = [
        row for row in show(Viewer(board.community), board, ranking, leaders) if isinstance(row, ShownRow)
    ]
    awaits_approval = bool(revision.winners) and not period.is_approved
    return Announcement(
        board.name, period.label, number > 1, rows, revision.winners, revision.entrants, awaits_approval
    )
