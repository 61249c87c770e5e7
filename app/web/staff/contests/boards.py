"""A board of any kind: its standings, prizes, schedule and past periods."""

from itertools import islice

from flask import Blueprint, Response
from msgspec import structs

from app.boards.board import Board
from app.boards.display import TimeFilter
from app.boards.entries import count_entries
from app.boards.teams import load_teams
from app.http.fields import Choice
from app.queries.periods import current_ranking
from app.queries.previews.forecasts import forecast_end
from app.queries.prizes.winners import winners_page
from app.queries.teams import teams_page
from app.results.accepted_imports import awaited_imports
from app.results.archive import find_revision
from app.results.awaited_reports import awaits_reports
from app.results.periods import Period, counted, list_periods
from app.rules.costs import period_cost
from app.rules.timeline import Terms
from app.runs.undecided import awaits_runs
from app.storage.clock import clock
from app.web.board.embedding import embed_of
from app.web.staff.contests.standings import standings_of
from app.web.staff.lookups import board_of, group_names, members_on, metric_names
from app.web.staff.pages import link, render, see_other
from app.web.staff.parameters import Paging, asked

routes = Blueprint("boards", __name__, url_prefix="/boards/<board_id>")

PERIODS_AT_A_GLANCE = 4
TEAMS_AT_A_GLANCE = 5


@routes.get("")
def show(board_id: str) -> Response:
    board, now = board_of(board_id), clock.now()
    if board.is_deleted:
        return see_other(link("boards.history", board_id=board.id))
    time_filter = asked("view", Choice(TimeFilter))
    current = current_ranking(board, now, time_filter)
    latest, _ = list_periods(board, 0, PERIODS_AT_A_GLANCE + 1, now)
    slot, terms = board.timeline.latest(now), _terms_of(board, current.period)
    ranking = current.ranking
    teams, _, teams_age = (
        teams_page(board, ranking, 0, TEAMS_AT_A_GLANCE, may_wait=True)
        if ranking and ranking.table.terms.teams
        else ([], 0, None)
    )
    return render(
        "board.html",
        board=board,
        current=current,
        offered=terms,
        cost=period_cost(terms),
        leading_teams=teams,
        teams_age=teams_age,
        teams=load_teams(board.community, (row.team for row in teams)),
        holds_payouts=board.holds_payouts(slot) and slot.span.end > board.frozen_until
        if slot
        else board.requires_approval,
        ending=forecast_end(board, now) if board.campaign else None,
        metrics=metric_names(),
        groups=group_names(),
        entries=count_entries(board.community, board=board.id) if board.terms.reads_entries else None,
        time_filter=time_filter,
        embed=embed_of(board) if board.campaign else None,
        awaits_runs=awaits_runs(board) and board.close_at is not None and board.close_at < now,
        awaits_reports=board.close_at is not None and board.close_at < now and awaits_reports(board),
        awaited_imports=awaited_imports(board, now),
        standings=standings_of(board, current.ranking) if current.ranking else None,
        coming=[slot.span for slot in islice(board.timeline.onward(now), PERIODS_AT_A_GLANCE)],
        past=[period for period in latest if period.end <= now][:PERIODS_AT_A_GLANCE],
    )


@routes.get("/prizes")
def prizes(board_id: str) -> Response:
    board, paging = board_of(board_id), Paging()
    current = current_ranking(board, clock.now())
    winners = winners_page(board, current.ranking, paging.offset, paging.limit, sees_all=True)
    terms = _terms_of(board, current.period)
    return render(
        "prize_preview.html",
        board=board,
        current=current,
        period=counted(board, current.period) if current.period else None,
        offered=terms,
        full_cost=period_cost(terms),
        rows=winners.rows,
        age=winners.age,
        members=members_on(board, (row.entrant for row in winners.rows)),
        cost=winners.cost,
        paging=paging,
        total=winners.count,
    )


@routes.get("/periods")
def history(board_id: str) -> Response:
    board, paging = board_of(board_id), Paging()
    periods, total = list_periods(board, paging.offset, paging.limit, clock.now())
    return render("history.html", board=board, periods=periods, paging=paging, total=total)


def _terms_of(board: Board, period: Period | None) -> Terms:
    """An ended period keeps the prizes that it offered, or those of its correction."""
    if period is None:
        return board.terms
    terms = period.table(board).terms
    return structs.replace(terms, prizes=find_revision(period).prizes) if period.revision else terms
