"""A period's teams, or its groups and tiers."""

from collections import Counter

from flask import Blueprint, Response

from app.boards.teams import LONGEST_TEAM_NAME, load_teams, team_named
from app.http.downloads import download
from app.http.fields import QueryWhole, Text
from app.queries.divisions import named_division
from app.queries.exports import teams_file
from app.queries.periods import period_ranking
from app.queries.teams import team_row, team_rows, teams_page
from app.rules.divisions import MOST_TIERS
from app.standings.divisions import divisions_of
from app.storage.spreadsheets import FileFormat
from app.web.staff.lookups import members_on, period_of
from app.web.staff.parameters import Paging, asked
from app.web.staff.results.periods import period_page

routes = Blueprint("teams", __name__, url_prefix="/boards/<board_id>/periods/<period_id>")


@routes.get("/teams")
def show(board_id: str, period_id: str) -> Response:
    (board, period), paging = period_of(board_id, period_id), Paging()
    ranking = period_ranking(board, period)
    has_teams = ranking.table.terms.teams is not None
    rows, total, age = (
        teams_page(board, ranking, paging.offset, paging.limit, may_wait=True) if has_teams else ([], 0, None)
    )
    wanted = asked("team", Text(1, LONGEST_TEAM_NAME))
    identifier = wanted and str(team_named(board.community, board.id, wanted)[0].id)
    chosen = team_row(board, ranking, identifier, may_wait=True) if has_teams else None
    return period_page(
        "period_teams.html",
        board,
        period,
        rows=rows,
        age=age,
        chosen=chosen,
        teams=load_teams(board.community, [identifier, *(row.team for row in rows)]),
        members=members_on(board, (each.entrant for each in chosen.contributions)) if chosen else {},
        paging=paging,
        total=total,
    )


@routes.get("/teams.<any(csv, xlsx):file_format>")
def export(file_format: FileFormat, board_id: str, period_id: str) -> Response:
    board, period = period_of(board_id, period_id)
    ranking = period_ranking(board, period)
    file = teams_file(file_format, board.community, team_rows(ranking) if ranking.table.terms.teams else [])
    return download(file_format, file, board.slug, period.label, "teams")


@routes.get("/groups")
def groups(board_id: str, period_id: str) -> Response:
    (board, period), paging = period_of(board_id, period_id), Paging()
    ranking, tier = period_ranking(board, period), asked("tier", QueryWhole(1, MOST_TIERS))
    every = divisions_of(ranking.table)
    listed = [each for each in every if tier in (None, each.tier + 1)]
    heads = {
        named_division(ranking.table, each.code): ranking.within(each.code).page(0, 1)
        for each in paging.of(listed)
    }
    return period_page(
        "period_groups.html",
        board,
        period,
        heads=heads,
        tier=tier,
        in_tier=Counter(each.tier + 1 for each in every),
        members=members_on(board, (row.entrant for head in heads.values() for row in head.rows)),
        paging=paging,
        total=len(listed),
    )
