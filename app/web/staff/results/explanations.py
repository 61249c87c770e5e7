"""Why a member got what they got in one period."""

from dataclasses import replace

from flask import Blueprint, Response

from app.boards.teams import load_teams
from app.errors import NotFoundError
from app.http.fields import Choice, QueryWhole
from app.queries.explanations import explain
from app.queries.score_history import trace
from app.queries.statements.reasons import reasons
from app.rules.instants import MILLISECOND
from app.rules.metrics import is_community_metric
from app.storage.clock import clock
from app.web.staff.contests.chart import chart_of
from app.web.staff.lookups import member_of, members_on, metric_names, period_of
from app.web.staff.pages import render
from app.web.staff.parameters import Paging, asked

routes = Blueprint("explanations", __name__)


@routes.get("/members/<member_id>/boards/<board_id>/periods/<period_id>")
def show(member_id: str, board_id: str, period_id: str) -> Response:
    member, (board, period) = member_of(member_id), period_of(board_id, period_id)
    if board.terms.audience is None:
        raise NotFoundError("This board ranks players by their own ids, so it has no members to explain.")
    now, paging, only_omitted = clock.now(), Paging(), bool(asked("events", Choice(["omitted"])))
    number = asked("revision", QueryWhole(1))
    earlier_revision = number if number != period.revision else None
    explanation = explain(board, period, member, number, may_wait=True)
    if earlier_revision:  # The payout follows the latest.
        explanation = replace(explanation, payout=None)
    traced = trace(explanation, now, paging.offset, paging.limit, only_omitted)
    last, team = explanation.last_winner, explanation.team
    others = [tie.rival for tie in explanation.ties] + ([last] if last else [])
    teammates = [each.entrant for each in team.contributions] if team else []
    earlier, later = (
        board.timeline.latest(period.start - MILLISECOND),
        next(board.timeline.onward(period.end), None),
    )
    return render(
        "explanation.html",
        member=member,
        board=board,
        period=period,
        explanation=explanation,
        earlier_revision=earlier_revision,
        reasons=reasons(explanation, traced),
        trace=traced,
        only_omitted=only_omitted,
        chart=chart_of(traced, last.score.value if last else None),
        members=members_on(board, [row.entrant for row in others] + teammates),
        teams=load_teams(board.community, [team.team] if team else []),
        earlier=earlier.span if earlier else None,
        later=later.span if later and later.span.start <= now else None,
        may_void=is_community_metric(board.terms.metric),
        metrics=metric_names(),
        paging=paging,
    )
