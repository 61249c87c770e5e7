"""Choosing the ranking to read: the archive once there is one, and the live table until then."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from app.boards.board import Board, BoardState
from app.boards.display import TimeFilter
from app.communities.members import Member
from app.communities.state import State
from app.errors import Field, InvalidError
from app.queries.caching.shared_pages import shared_part
from app.results.archive import ArchivedRanking, find_revision
from app.results.periods import Period, list_periods, period_at
from app.standings.divisions import live_ranking
from app.standings.live_ranking import LiveRanking
from app.standings.ranking import Ranking, Row
from app.standings.read_model import from_memory
from app.standings.tables import filter_table, period_table
from app.storage.clock import clock


@dataclass(frozen=True)
class Current:
    """What a board shows now. Before its start there is neither a period nor a ranking."""

    state: BoardState
    period: Period | None = None
    ranking: Ranking | None = None


def current_ranking(board: Board, now: datetime, time_filter: TimeFilter | None = None) -> Current:
    """The open period (or the last, once the board has ended), or a time filter's view."""
    allowed = board.display.time_filters
    if time_filter and time_filter not in allowed:
        choices = ", ".join(allowed) or "it has none"
        raise InvalidError(
            f"{{field}} {time_filter} is not among this leaderboard's: {choices}.", field=Field("time_filter")
        )
    state, slot = board.state(now), board.timeline.latest(now)
    if slot is None:
        return Current(state)
    period = period_at(board, slot, now)
    table = filter_table(board, time_filter, now) if time_filter else None
    if table and table.period is None:
        return Current(state, period, live_ranking(table))
    if period.revision and state is BoardState.BUILDING:
        state = BoardState.ENDED
    return Current(state, period, period_ranking(board, period))


def cached_ranking(board: Board, state: State, time_filter: TimeFilter | None = None) -> Current:
    """`current_ranking` for readers: shared between threads, and read from memory where it can be."""
    current = shared_part(
        board, state, ("current", time_filter), lambda: current_ranking(board, clock.now(), time_filter)
    )
    return Current(
        current.state, current.period, current.ranking and from_memory(current.ranking, board, state)
    )


def open_ranking(board: Board, now: datetime) -> LiveRanking:
    """For a board that never ends."""
    return live_ranking(period_table(board, next(board.timeline.onward(board.open_instant(now)))))


def period_ranking(board: Board, period: Period, revision: int | None = None) -> Ranking:
    if period.revision is None and revision is None:
        return live_ranking(period.table(board))
    return ArchivedRanking(period.table(board), find_revision(period, revision))


class PeriodRow(NamedTuple):
    period: Period
    row: Row | None
    """None if they are not ranked, which is often the very thing to explain."""


def latest_rows(board: Board, member: Member, now: datetime) -> list[PeriodRow]:
    """In the board's two latest periods, newest first."""
    periods, _ = list_periods(board, 0, 2, now)
    return [
        PeriodRow(period, next(iter(period_ranking(board, period).among([member.entrant]).rows), None))
        for period in periods
    ]
