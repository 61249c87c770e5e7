"""Live standings."""

from typing import Any

from flask import Response

from app.api.campaigns.access import readable, viewer, visible_board
from app.api.campaigns.envelope import Envelope, PageQuery, Paging, Reply, Routes
from app.api.campaigns.schemas.results import (
    AgedListMetaSchema,
    OwnRowSchema,
    PeriodSchema,
    PrizePreviewSchema,
    RowSchema,
    StandingMetaSchema,
    StandingsMetaSchema,
    age_meta,
)
from app.boards.board import Board
from app.boards.display import TimeFilter
from app.communities.state import state_of
from app.errors import InvalidError, NotFoundError
from app.http.fields import Choice, QueryWhole, Schema, Text
from app.queries.caching.shared_pages import shared_page, shared_part
from app.queries.divisions import find_division, own_division
from app.queries.periods import Current, cached_ranking, current_ranking
from app.queries.prizes.awards import age_of_awards, with_present_awards
from app.queries.prizes.winners import winners_page
from app.queries.statements.english import why_not_in
from app.queries.viewers.masking import is_blurred, scores_shown, show
from app.queries.viewers.permissions import Viewer
from app.results.periods import count_entrants, counted
from app.rules.ranks import percentile
from app.standings.ranking import Ranking, Row
from app.storage.clock import clock

routes = Routes("Standings", __name__, url_prefix="/v1/leaderboards/<id>")

MOST_NAMED = 100
_PERIOD_FIELDS = tuple(PeriodSchema().fields)
STANDINGS = Envelope(RowSchema, "Read standings success.", many=True, meta=StandingsMetaSchema)


class FilterQuery(Schema):
    time_filter = Choice(TimeFilter, data_key="timeFilter")


class UsersQuery(PageQuery):
    users = Text(1, 20_000, doc=f"Only these members, separated by commas; at most {MOST_NAMED}.")
    group = Text(doc="By `_id` or name. For a member it is their own by default.")


class StandingsQuery(UsersQuery, FilterQuery):
    pass


class AroundQuery(FilterQuery):
    radius = QueryWhole(0, 50, load_default=5)


class PreviewQuery(PageQuery):
    limit = QueryWhole(1, 100, load_default=100)


@routes.get("/standings")
@readable
@routes.query(StandingsQuery)
@routes.replies_in(STANDINGS)
def get_standings(
    id: str, paging: Paging, time_filter: TimeFilter | None = None, users: str = "", group: str = ""
) -> Response:
    """List the rows of the current period, or of the last once the leaderboard has ended"""
    board, reader = visible_board(id), viewer()
    if paging.page == 1 and not (users or group or board.has_divisions):
        body, listed = _top_page(board, paging, time_filter)
        # Members see their own row neither blurred nor masked.
        if not reader.member or reader.member.entrant not in listed:
            return Response(body, mimetype="application/json")
    # Any score above a page would drop it from memory, so later pages are not worth keeping.
    current = (
        cached_ranking(board, state_of(board.community, reader.state), time_filter)
        if paging.page == 1
        else current_ranking(board, clock.now(), time_filter)
    )
    rows, entrants, total, about = select_rows(board, current.ranking, paging, users, group)
    shown = show(reader, board, current.ranking, rows) if current.ranking else []
    return STANDINGS.around(paging.reply(shown, total, **_about(board, current, entrants), **about))


@routes.get("/standings/<path:user>")
@readable
@routes.query(AroundQuery)
@routes.replies(OwnRowSchema, "Read standing success.", meta=StandingMetaSchema)
def get_standing(id: str, user: str, radius: int, time_filter: TimeFilter | None = None) -> Reply:
    """Read one member's row and the rows around it"""
    board, reader = visible_board(id), viewer()
    current = cached_ranking(board, state_of(board.community, reader.state), time_filter)
    (member,) = reader.look_up(board, [user])
    ranking, entrant = current.ranking, member.entrant
    if ranking is None:
        raise NotFoundError("Nobody is ranked, because this leaderboard has not started.", "NOT_RANKED")
    rows, total = ranking.around(entrant, radius)
    index = next((index for index, row in enumerate(rows) if row.entrant == entrant), None)
    if index is None or is_blurred(reader, board, rows[index]):
        may_know_why = reader.sees_all or reader.is_self(entrant)
        unknown = "They are not ranked, or their row is blurred."
        raise NotFoundError(why_not_in(ranking.table, member) if may_know_why else unknown, "NOT_RANKED")
    age = age_meta(age_of_awards(board, ranking, reader.sees_all))
    around = show(reader, board, ranking, with_present_awards(board, ranking, rows))
    data = {"own": around[index], "percentile": percentile(around[index].rank, total), "around": around}
    return Reply(data, meta={"total": total, **_about(board, current, total), **age})


@routes.get("/prize-preview")
@readable
@routes.query(PreviewQuery)
@routes.replies(PrizePreviewSchema, "Read prize preview success.", meta=AgedListMetaSchema)
def get_prize_preview(id: str, paging: Paging) -> Reply:
    """Who would get what if the period ended now; `page` and `limit` apply to the winners"""
    board = visible_board(id)
    current = current_ranking(board, clock.now())
    winners = winners_page(board, current.ranking, paging.offset, paging.limit, viewer().sees_all)
    preview: dict[str, Any] = {
        "period": counted(board, current.period) if current.period else None,
        "winners": show(viewer(), board, current.ranking, winners.rows) if current.ranking else [],
        "total": winners.cost,
    }
    return Reply(preview, meta=paging.reply([], winners.count, **age_meta(winners.age)).meta)


def select_rows(
    board: Board, ranking: Ranking | None, paging: Paging, users: str, group: str
) -> tuple[list[Row], int, int, dict[str, object]]:
    """The rows that a query asks for, how many their ranking has, how many the query has, and more `meta`."""
    member, division = viewer().member, None
    if ranking and (group or (member and ranking.table.terms.divisions and not users)):
        division = (
            own_division(ranking.table, member, state_of(board.community, viewer().state))
            if member and not group
            else find_division(ranking.table, group)
        )
        ranking = ranking.within(division.code) if division else None
    about: dict[str, object] = {"group": division} if division else {}
    if ranking is None:
        return [], 0, 0, about
    about |= age_meta(age_of_awards(board, ranking, viewer().sees_all))
    if not users:
        rows, entrants = ranking.page(paging.offset, paging.limit)
        return with_present_awards(board, ranking, rows), entrants, entrants, about
    references = [each.strip() for each in users.split(",") if each.strip()]
    if len(references) > MOST_NAMED:
        raise InvalidError(f"users can name at most {MOST_NAMED} members.")
    rows, entrants = ranking.among([each.entrant for each in viewer().look_up(board, references)])
    rows = [row for row in rows if not is_blurred(viewer(), board, row)]
    return with_present_awards(board, ranking, paging.of(rows).data), entrants, len(rows), about


def _top_page(board: Board, paging: Paging, time_filter: TimeFilter | None) -> tuple[bytes, set[str]]:
    """The reply for all who are not on it, and who is. A write that leaves it alone costs no rendering."""
    sees_all, state = viewer().sees_all, state_of(board.community, viewer().state)
    key = sees_all, paging, time_filter

    def read() -> tuple[bytes, set[str]]:
        # It serves all who wait for it, whose requests may have begun after this one.
        latest = state._replace(lanes=state_of(board.community, None).lanes)
        anyone, current = (
            Viewer(board.community, sees_all, state=latest),
            cached_ranking(board, latest, time_filter),
        )
        rows, entrants, total, about = select_rows(board, current.ranking, paging, "", "")
        about |= _about(board, current, entrants)

        def render() -> bytes:
            shown = show(anyone, board, current.ranking, rows) if current.ranking else []
            return STANDINGS.around(paging.reply(shown, total, **about)).get_data()

        shows = rows, total, about, scores_shown(board, latest)
        return shared_part(board, latest, key, render, shows), {row.entrant for row in rows}

    return shared_page(board, state, key, read)


def _about(board: Board, current: Current, entrants: int) -> dict[str, object]:
    about: dict[str, object] = {"period": current.period, "state": current.state}
    if current.period and current.ranking:
        period, table = current.period, current.ranking.table
        if not table.period or (table.terms.divisions and period.revision):
            entrants = count_entrants(period)
        elif table.terms.divisions:
            entrants = current.ranking.page(0, 0).total
        about["period"] = {name: getattr(period, name) for name in _PERIOD_FIELDS} | {"entrants": entrants}
        if not table.period:
            about["window"] = table.span
    return about
