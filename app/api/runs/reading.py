"""The five reads. A `boardId` is `all-time`, or a week such as `weekly-2026-W44`."""

from marshmallow import fields

from app.api.runs.access import boards, for_players, player
from app.http.fields import Choice, Number, QueryWhole, Schema
from app.http.warnings import Routes, WarningsSchema
from app.queries.run_boards import DEEPEST_RANK, TOP, PlayerRow, RunBoard
from app.runs.run import Status

routes = Routes("Boards", __name__, url_prefix="/v1/boards/<boardId>", description=__doc__)

NO_BOARD = {404: "The id names no board, or the community takes no runs."}


class TopQuery(Schema):
    limit = QueryWhole(1, TOP, load_default=TOP)


class AroundQuery(Schema):
    radius = QueryWhole(0, 50, load_default=5)


class RanksQuery(Schema):
    from_rank = QueryWhole(1, DEEPEST_RANK, data_key="fromRank", load_default=1)
    limit = QueryWhole(1, 100, load_default=50)


class PlayerRowSchema(Schema):
    rank = fields.Integer(required=True)
    player_id = fields.Integer(data_key="playerId", required=True)
    name = fields.String(required=True)
    best = Number(required=True)
    status = Choice((Status.ACCEPTED, Status.PROVISIONAL), required=True)


class OnePlayerSchema(PlayerRowSchema, WarningsSchema):
    pass


class BoardRowsSchema(WarningsSchema):
    boardId = fields.String(required=True)
    rows = fields.List(fields.Nested(PlayerRowSchema), required=True)


@routes.get("/top")
@for_players(NO_BOARD)
@routes.arguments(TopQuery, location="query", as_kwargs=True)
@routes.response(200, BoardRowsSchema)
def get_top(boardId: str, limit: int) -> dict[str, object]:
    """The top 100, at most a second old"""
    return {"boardId": boardId, "rows": RunBoard(boards(), boardId).top()[:limit]}


@routes.get("/me/around")
@for_players(NO_BOARD)
@routes.arguments(AroundQuery, location="query", as_kwargs=True)
@routes.response(200, BoardRowsSchema)
def get_around(boardId: str, radius: int) -> dict[str, object]:
    """The caller and the players just above and below; empty while the caller has no rank"""
    return {"boardId": boardId, "rows": RunBoard(boards(), boardId).around(player(), radius)}


@routes.get("/me/friends")
@for_players(NO_BOARD)
@routes.response(200, BoardRowsSchema)
def get_friends(boardId: str) -> dict[str, object]:
    """The caller and their friends, each with their rank on the whole board"""
    return {"boardId": boardId, "rows": RunBoard(boards(), boardId).friends(player())}


@routes.get("/players/<playerId>")
@for_players({404: "There is no such board or player, or the player has no rank on it."})
@routes.response(200, OnePlayerSchema)
def get_player(boardId: str, playerId: str) -> PlayerRow:
    """One player's public rank"""
    return RunBoard(boards(), boardId).player(player(), playerId)


@routes.get("/page")
@for_players(NO_BOARD)
@routes.arguments(RanksQuery, location="query", as_kwargs=True)
@routes.response(200, BoardRowsSchema)
def get_page(boardId: str, from_rank: int, limit: int) -> dict[str, object]:
    """Rows from a rank on, as far as rank 10,000"""
    return {"boardId": boardId, "rows": RunBoard(boards(), boardId).page(from_rank, limit)}
