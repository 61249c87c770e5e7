"""Where a member stands on a board, and where they last finished."""

from datetime import datetime
from typing import NamedTuple

from app.actions.rankings import period_ranking
from app.boards.board import Board
from app.communities.members import Member
from app.results.periods import Period, list_periods
from app.standings.ranking import Row


class Placing(NamedTuple):
    period: Period
    row: Row | None
    """None if they are not ranked, which is often the very thing to explain."""


def latest_placings(board: Board, member: Member, now: datetime) -> list[Placing]:
    """In the board's two latest periods, newest first."""
    periods, _ = list_periods(board, 0, 2, now)
    return [
        Placing(period, next(iter(period_ranking(board, period).among([member.entrant]).rows), None))
        for period in periods
    ]
