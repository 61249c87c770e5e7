"""One period: its ranks, its payouts and its revisions."""

from flask import Blueprint, Response

from app.boards.board import Board
from app.http.downloads import download
from app.http.fields import Choice, QueryWhole
from app.http.parsing import load_field
from app.queries.exports import payouts_file, standings_file
from app.queries.oversight.attention import misses_late_events, payouts_by_state
from app.queries.periods import period_ranking
from app.queries.prizes.approvals import held_in
from app.results.archive import find_revision, revisions_of
from app.results.differences import differences
from app.results.payouts import Payout, list_payouts
from app.results.periods import Period, counted
from app.rules.payouts import UNPAID, PayoutState
from app.storage.spreadsheets import FileFormat
from app.web.staff.contests.standings import standings_of
from app.web.staff.lookups import members_on, period_of
from app.web.staff.pages import render
from app.web.staff.parameters import Paging, asked

routes = Blueprint("periods", __name__, url_prefix="/boards/<board_id>/periods/<period_id>")


@routes.get("")
def show(board_id: str, period_id: str) -> Response:
    board, period = period_of(board_id, period_id)
    number = asked("revision", QueryWhole(1))
    standings = standings_of(board, period_ranking(board, period, number))
    return period_page(
        "period_ranks.html", board, period, standings=standings, number=number or period.revision
    )


@routes.get("/payouts")
def payouts(board_id: str, period_id: str) -> Response:
    board, period = period_of(board_id, period_id)
    paging, state = Paging(), asked("state", Choice(PayoutState))
    rows, total = list_payouts(period, paging.offset, paging.limit, state)
    members = members_on(board, (payout.entrant for payout in rows))
    return period_page(
        "period_payouts.html",
        board,
        period,
        payouts=rows,
        members=members,
        state=state,
        paging=paging,
        total=total,
    )


@routes.get("/revisions")
def revisions(board_id: str, period_id: str) -> Response:
    board, period = period_of(board_id, period_id)
    return period_page("period_revisions.html", board, period, revisions=revisions_of(period))


@routes.get("/revisions/<number>")
def changes(board_id: str, period_id: str, number: str) -> Response:
    board, period = period_of(board_id, period_id)
    later = load_field("The revision", QueryWhole(2), number)
    new, old = find_revision(period, later), find_revision(period, later - 1)
    changed = differences(old, new)
    members = members_on(board, (change.entrant for change in changed.listed))
    return period_page(
        "period_changes.html", board, period, old=old, new=new, changes=changed, members=members
    )


@routes.get("/standings.<any(csv, xlsx):file_format>")
def export_standings(file_format: FileFormat, board_id: str, period_id: str) -> Response:
    board, period = period_of(board_id, period_id)
    ranking = period_ranking(board, period, asked("revision", QueryWhole(1)))
    return download(file_format, standings_file(file_format, ranking), board.slug, period.label, "standings")


@routes.get("/payouts.<any(csv, xlsx):file_format>")
def export_payouts(file_format: FileFormat, board_id: str, period_id: str) -> Response:
    board, period = period_of(board_id, period_id)
    return download(file_format, payouts_file(file_format, period), board.slug, period.label, "payouts")


def period_page(template: str, board: Board, period: Period, **context: object) -> Response:
    counts = payouts_by_state(period)
    latest = find_revision(period) if period.revision else None
    return render(
        template,
        board=board,
        period=counted(board, period),
        latest=latest,
        misses_late_events=latest and misses_late_events(board, period, latest),
        counts=counts,
        payout_count=Payout.how_many(community=period.community, period=period.id),
        held=held_in(period) if counts[PayoutState.HELD] else None,
        unpaid=Payout.how_many(community=period.community, period=period.id, state__in=UNPAID),
        **context,
    )
