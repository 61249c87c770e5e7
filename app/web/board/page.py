"""Putting the page together. Nothing in it tells the time, so it changes only when there is news."""

from datetime import datetime

from app.boards.appearance import Widget
from app.boards.board import Board, BoardState
from app.boards.entries import Entry
from app.queries.periods import Current, current_ranking, period_ranking
from app.results.periods import PeriodState, find_period, list_periods
from app.rules.prizes import PrizeList
from app.rules.qualifying import requirements
from app.rules.score_format import ScoreFormat
from app.storage.clock import clock
from app.web.board.choices import Choices, View
from app.web.board.heading import Countdown, Heading
from app.web.board.joining import joining_of, own_entry
from app.web.board.names import Names
from app.web.board.own import own_standing
from app.web.board.past import neighbours, own_wins, recent_podiums
from app.web.board.rendering import render
from app.web.board.standings import ROWS_PER_PAGE, read_standings
from app.web.board.tabs import tabs_of
from app.web.board.visits import Visit
from app.web.board.why import read_why


def draw_page(visit: Visit, choices: Choices) -> str:
    board, now = visit.board, clock.now()
    chosen = _chosen(board, choices, now)
    period, table = chosen.period, chosen.ranking.table if chosen.ranking else None
    names = Names.of(visit, table.terms if table else board.terms)
    entry = own_entry(visit, names.terms)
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
        table=table,
        names=names,
        form=visit.campaign.display.score_format or ScoreFormat(),
        requirements=requirements(names.terms.scoring),
        tabs=tabs_of(visit, now),
        neighbours=neighbours(board, period, now) if period else None,
        prizes=_prizes(board, chosen),
        podiums=recent_podiums(visit),
        joining=joining_of(visit, entry, now),
        wins=own_wins(visit),
        **_view(visit, choices, chosen, names, entry, now),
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


def _view(
    visit: Visit, choices: Choices, chosen: Current, names: Names, entry: Entry | None, now: datetime
) -> dict[str, object]:
    """The template for the middle of the page, and what only that shows."""
    member, period, ranking = visit.viewer.member, chosen.period, chosen.ranking
    if period is None or ranking is None:
        return {"view": "unstarted"}
    if choices.view is View.PERIODS:
        periods, total = list_periods(visit.board, (choices.page - 1) * ROWS_PER_PAGE, ROWS_PER_PAGE, now)
        return {"view": "periods", "periods": periods, "has_more": choices.page * ROWS_PER_PAGE < total}
    if choices.view is View.WHY and member:
        return {"view": "why", "why": read_why(visit, member, period, choices.page)}
    standings, row = read_standings(visit, ranking, names, choices.page)
    is_open = period.state is PeriodState.OPEN
    own = own_standing(visit, member, entry, ranking, row, is_open) if member else None
    return {"view": "standings", "standings": standings, "own": own}


def _chosen(board: Board, choices: Choices, now: datetime) -> Current:
    if choices.period is None:
        return current_ranking(board, now, None if choices.view else choices.time_filter)
    period = find_period(board, choices.period, now)
    return Current(board.state(now), period, period_ranking(board, period))


def _prizes(board: Board, chosen: Current) -> PrizeList:
    """Those of the period, also beside a time filter. The board's own may have changed since it ended."""
    if chosen.period is None or chosen.ranking is None:
        return PrizeList() if chosen.state is BoardState.ENDED else board.terms.prizes
    ranking = chosen.ranking if chosen.ranking.table.period else period_ranking(board, chosen.period)
    return ranking.table.terms.prizes
