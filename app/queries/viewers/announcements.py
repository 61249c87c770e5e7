"""A period's result as a chat channel may be told it."""

from collections.abc import Container
from itertools import islice
from typing import NamedTuple

from bson import ObjectId

from app.boards.board import Board, Kind
from app.boards.catalog import catalog
from app.queries.periods import period_ranking
from app.queries.viewers.masking import ShownRow, show, shown_winners
from app.queries.viewers.permissions import Viewer
from app.results.archive import find_revision
from app.results.periods import Period
from app.results.summaries import is_plain
from app.runs.series import Series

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


def announcement_of(period: Period, number: int, picked: Container[ObjectId]) -> Announcement | None:
    """Of that revision, as a guest would see it. None unless a guest may, or its board has been `picked`."""
    board, revision = Board.one(id=period.board), find_revision(period, number)
    guest = Viewer.guest(board.community)
    is_picked = (
        board.id in picked and not board.is_deleted and (not board.campaign or board.campaign.is_enabled)
    )
    if not (is_picked or guest.may_see(board)) or not (revision.entrants or number > 1):
        return None
    ranking = period_ranking(board, period, number)
    winners = shown_winners(guest, board, ranking, ranking.winners())
    named = list(islice(winners, MOST_NAMED))
    count = revision.winners if is_plain(ranking.table.terms) else len(named) + sum(1 for _ in winners)
    leaders = named or ranking.page(0, PODIUM).rows
    rows = [row for row in show(guest, board, ranking, leaders) if isinstance(row, ShownRow)]
    awaits_approval = bool(count) and not period.is_approved
    return Announcement(board.name, period.label, number > 1, rows, count, revision.entrants, awaits_approval)


def announceable(community: ObjectId) -> list[Board]:
    """What can be picked: the campaigns, and the weekly run board."""
    boards = catalog(community)
    weekly = boards.by_slug(Kind.RUN, Series.WEEKLY)
    return [*sorted(boards.boards(Kind.CAMPAIGN), key=lambda board: board.position), *filter(None, [weekly])]
