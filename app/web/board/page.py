"""Putting the page together. Nothing in it tells the time, so it changes only when there is news."""

from datetime import datetime

from app.boards.appearance import Widget
from app.boards.board import Board, BoardState
from app.queries.periods import Current, current_ranking, period_ranking
from app.results.periods import find_period
from app.rules.prizes import PrizeList
from app.rules.qualifying import requirements
from app.rules.score_format import ScoreFormat
from app.rules.timeline import Terms
from app.storage.clock import clock
from app.web.board.choices import Choices, View
from app.web.board.heading import Countdown, Heading
from app.web.board.joining import joining_of, own_entry
from app.web.board.names import Names
from app.web.board.past import neighbours, own_wins, recent_podiums
from app.web.board.rendering import render
from app.web.board.tabs import tabs_of
from app.web.board.views import Views
from app.web.board.visits import Visit


def draw_page(visit: Visit, choices: Choices) -> str:
    board, now = visit.board, clock.now()
    chosen = _chosen(board, choices, now)
    period, table = chosen.period, chosen.ranking.table if chosen.ranking else None
    names = Names.of(visit, table.terms if table else board.terms)
    entry, podiums = own_entry(visit, names.terms), recent_podiums(visit)
    views = (
        period
        and chosen.ranking
        and Views(visit, choices, period, chosen.ranking, names, entry, next(iter(podiums), None), now)
    )
    division = views.division if views else None
    terms = _period_terms(board, chosen)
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
        division=division,
        prizes=terms.prizes_in(division.code if division else None) if terms else PrizeList(),
        team_prizes=terms.teams.prizes if terms and terms.teams else (),
        podiums=podiums,
        joining=joining_of(visit, entry, now),
        wins=own_wins(visit),
        **(views.chosen() if views else {"view": "unstarted"}),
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
        is_filtered = choices.view not in (View.WHY, View.PERIODS)
        return current_ranking(board, now, choices.time_filter if is_filtered else None)
    period = find_period(board, choices.period, now)
    return Current(board.state(now), period, period_ranking(board, period))


def _period_terms(board: Board, chosen: Current) -> Terms | None:
    """For their prizes, also beside a time filter. The board's own may have changed since it ended."""
    if chosen.period is None or chosen.ranking is None:
        return None if chosen.state is BoardState.ENDED else board.terms
    ranking = chosen.ranking if chosen.ranking.table.period else period_ranking(board, chosen.period)
    return ranking.table.terms
