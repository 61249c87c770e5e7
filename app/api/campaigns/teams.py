"""Teams and groups, of the current period or of any."""

from flask import Response

from app.api.campaigns.access import readable, requires, viewer, visible_board, visible_period
from app.api.campaigns.envelope import PageQuery, Paging, Reply, Routes
from app.api.campaigns.periods import RevisionQuery
from app.api.campaigns.schemas.results import AgedListMetaSchema, age_meta
from app.api.campaigns.schemas.teams import GroupSizeSchema, TeamRowSchema
from app.api.campaigns.standings import FilterQuery
from app.boards.board import Board
from app.boards.display import TimeFilter
from app.communities.credentials import Permission
from app.http.downloads import download
from app.queries.divisions import named_divisions
from app.queries.exports import teams_file
from app.queries.periods import current_ranking, period_ranking
from app.queries.teams import show_teams, team_rows, teams_page
from app.standings.ranking import Ranking
from app.storage.clock import clock
from app.storage.spreadsheets import FileFormat

routes = Routes("Teams and groups", __name__, url_prefix="/v1/leaderboards/<id>")


class CurrentQuery(PageQuery, FilterQuery):
    pass


class PastQuery(PageQuery, RevisionQuery):
    pass


@routes.get("/teams")
@readable
@routes.query(CurrentQuery)
@routes.replies(TeamRowSchema, "Read teams success.", many=True, meta=AgedListMetaSchema)
def get_teams(id: str, paging: Paging, time_filter: TimeFilter | None = None) -> Reply:
    """List the teams of the current period, best first"""
    board = visible_board(id)
    return _teams(board, current_ranking(board, clock.now(), time_filter).ranking, paging)


@routes.get("/periods/<period>/teams")
@readable
@routes.query(PastQuery)
@routes.replies(TeamRowSchema, "Read teams success.", many=True, meta=AgedListMetaSchema)
def get_period_teams(id: str, period: str, paging: Paging, revision: int | None = None) -> Reply:
    """List a period's teams, best first"""
    board, found = visible_period(id, period)
    return _teams(board, period_ranking(board, found, revision), paging)


@routes.exports("/periods/<period>/teams")
@requires(Permission.LEADERBOARD)
@routes.query(RevisionQuery)
def export_teams(file_format: FileFormat, id: str, period: str, revision: int | None = None) -> Response:
    """Export a period's teams"""
    board, found = visible_period(id, period)
    rows = team_rows(period_ranking(board, found, revision))
    return download(
        file_format, teams_file(file_format, board.community, rows), board.slug, found.label, "teams"
    )


@routes.get("/groups")
@readable
@routes.query(PageQuery)
@routes.replies(GroupSizeSchema, "Read groups success.", many=True)
def get_groups(id: str, paging: Paging) -> Reply:
    """List the groups of the current period, the highest tier first"""
    return _groups(current_ranking(visible_board(id), clock.now()).ranking, paging)


@routes.get("/periods/<period>/groups")
@readable
@routes.query(PastQuery)
@routes.replies(GroupSizeSchema, "Read groups success.", many=True)
def get_period_groups(id: str, period: str, paging: Paging, revision: int | None = None) -> Reply:
    """List a period's groups, the highest tier first"""
    return _groups(period_ranking(*visible_period(id, period), revision), paging)


def _teams(board: Board, ranking: Ranking | None, paging: Paging) -> Reply:
    if ranking is None:
        return paging.of([])
    rows, total, age = teams_page(board, ranking, paging.offset, paging.limit, viewer().sees_all)
    return paging.reply(show_teams(viewer(), board, ranking, rows), total, **age_meta(age))


def _groups(ranking: Ranking | None, paging: Paging) -> Reply:
    if ranking is None:
        return paging.of([])
    page, total = named_divisions(ranking.table, slice(paging.offset, paging.offset + paging.limit))
    return paging.reply(
        [each._asdict() | {"members": ranking.within(each.code).page(0, 0).total} for each in page], total
    )
