"""Putting the page together. Nothing in it tells the time, so it changes only when there is news."""

from datetime import datetime

from app.boards.appearance import Widget
from app.boards.board import Board, BoardState
from app.queries.periods import Current, current_ranking, period_ranking
from app.results.periods import find_period
from app.rules.prizes import PrizeList
from app.storage.clock import clock
from app.web.board.choices import Choices
from app.web.board.heading import Countdown, Heading
from app.web.board.past import neighbours, own_wins, recent_podiums
from app.web.board.rendering import render
from app.web.board.standings import read_standings
from app.web.board.tabs import tabs_of
from app.web.board.visits import Visit


def draw_page(visit: Visit, choices: Choices) -> str:
    board, now = visit.board, clock.now()
    chosen = _chosen(board, choices, now)
    period, ranking = chosen.period, chosen.ranking
    return render(
        "board.html",
        Widget.of(visit.campaign.display),
        visit=visit,
        choices=choices,
        heading=Heading.of(visit.campaign, choices.languages),
        countdown=Countdown.of(board, now),
        zone=visit.campaign.zone,
        state=chosen.state,
        period=period,
        table=ranking.table if ranking else None,
        standings=read_standings(visit, ranking, choices.page) if ranking else None,
        tabs=tabs_of(visit, now),
        neighbours=neighbours(board, period, now) if period else None,
        prizes=_prizes(board, chosen),
        podiums=recent_podiums(visit),
        wins=own_wins(visit),
    )


def draw_prizes_page(visit: Visit, choices: Choices) -> str:
    """For a winner who may no longer see the board: its name, and their own prizes."""
    return render(
        "own_prizes.html",
        Widget.of(visit.campaign.display),
        visit=visit,
        heading=Heading.of(visit.campaign, choices.languages),
        zone=visit.campaign.zone,
        wins=own_wins(visit),
    )


def _chosen(board: Board, choices: Choices, now: datetime) -> Current:
    if choices.period is None:
        return current_ranking(board, now, choices.time_filter)
    period = find_period(board, choices.period, now)
    return Current(board.state(now), period, period_ranking(board, period))


def _prizes(board: Board, chosen: Current) -> PrizeList:
    """Those of the period, also beside a time filter. The board's own may have changed since it ended."""
    if chosen.period is None or chosen.ranking is None:
        return PrizeList() if chosen.state is BoardState.ENDED else board.terms.prizes
    ranking = chosen.ranking if chosen.ranking.table.period else period_ranking(board, chosen.period)
    return ranking.table.terms.prizes
