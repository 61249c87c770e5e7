"""Creating, reading, editing, ending and deleting leaderboards."""

from datetime import datetime
from itertools import islice
from operator import attrgetter
from typing import Any

from app.actions.boards.campaigns import (
    LossError,
    Saved,
    create_campaign,
    delete_campaign,
    edit_campaign,
    end_campaign,
)
from app.api.campaigns.access import actor, boards, readable, requires, viewer, visible_board
from app.api.campaigns.definitions import Definition, read_date
from app.api.campaigns.envelope import PageQuery, Paging, Reply, Routes, warn
from app.api.campaigns.representation import presented
from app.api.campaigns.schemas.definition import LeaderboardEditSchema, NewLeaderboardSchema
from app.api.campaigns.schemas.leaderboard import LeaderboardSchema
from app.api.campaigns.schemas.results import SpanSchema
from app.api.campaigns.wording import worded
from app.boards.board import Board
from app.boards.campaign import MOST_GRACE_MINUTES
from app.communities.credentials import Permission
from app.errors import ConflictError, InvalidError
from app.http.fields import Choice, QueryWhole, Schema, Text, Whole
from app.rules.names import search_key

routes = Routes("Leaderboards", __name__, url_prefix="/v1/leaderboards")

SORTS = {
    "displayOrder": "position",
    "order": "position",
    "createdAt": "created_at",
    "updatedAt": "updated_at",
    "name": "name",
    "slug": "slug",
}


class FieldsQuery(Schema):
    names = Text(1, 2_000, data_key="fields", doc="The fields to give, separated by commas.")


class ListQuery(PageQuery, FieldsQuery):
    search = Text(doc="`slug:S` for one slug, or `keyword:K` for part of a name, slug or description.")
    sort = Choice([f"{name}{direction}" for name in SORTS for direction in ("", ":asc", ":desc")])


class ScheduleQuery(Schema):
    count = QueryWhole(1, 1_000, load_default=12)
    since = Text(data_key="from", doc="A day or a time; the period that holds it comes first.")


class EditQuery(Schema):
    accept = Choice(
        ["true", "false"],
        data_key="acceptLosses",
        doc="Save an edit that would take a prize, or the chance of one, from someone in the open period.",
    )


class EndSchema(Schema):
    graceMinutes = Whole(0, MOST_GRACE_MINUTES, load_default=0)


@routes.post("")
@requires(Permission.LEADERBOARD)
@routes.body(NewLeaderboardSchema)
@routes.replies(LeaderboardSchema, "Create leaderboard success.", 201)
def create_leaderboard(body: dict[str, Any]) -> dict[str, Any]:
    """Create a leaderboard"""
    definition = Definition(viewer().community, body)
    return _saved(definition, create_campaign(actor(), definition.campaign(), definition.position or 0))


@routes.get("")
@readable
@routes.query(ListQuery)
@routes.replies(LeaderboardSchema, "Read leaderboards success.", many=True)
def list_leaderboards(paging: Paging, search: str = "", sort: str = "order", names: str = "") -> Reply:
    """List leaderboards, in display order unless sorted otherwise"""
    name, _, direction = sort.partition(":")
    found = [board for board in viewer().boards(boards()) if _matches(board, search)]
    found.sort(key=attrgetter(SORTS[name], "id"), reverse=direction == "desc")
    page = presented(viewer(), paging.of(found).data)
    return paging.reply([_narrowed(board, names) for board in page], len(found))


@routes.get("/<id>")
@readable
@routes.query(FieldsQuery)
@routes.replies(LeaderboardSchema, "Read leaderboard success.")
def get_leaderboard(id: str, names: str = "") -> dict[str, Any]:
    """Read a leaderboard by its id or slug"""
    return _narrowed(_one(visible_board(id)), names)


@routes.patch("/<id>")
@requires(Permission.LEADERBOARD)
@routes.query(EditQuery)
@routes.body(LeaderboardEditSchema)
@routes.replies(LeaderboardSchema, "Update leaderboard success.")
def edit_leaderboard(body: dict[str, Any], id: str, accept: str = "false") -> dict[str, Any]:
    """Edit a leaderboard, for its open period and the later ones"""
    definition = Definition(viewer().community, body)
    try:
        saved = edit_campaign(
            actor(),
            visible_board(id).id,
            definition.applied_to,
            definition.position,
            accepts=lambda loss: accept == "true" or not loss.costs_prizes,
        )
    except LossError as error:
        advice = "To save it all the same, repeat the request with ?acceptLosses=true."
        raise ConflictError(f"{error.detail} {advice}", error.code) from error
    return _saved(definition, saved)


@routes.delete("/<id>")
@requires(Permission.LEADERBOARD)
@routes.replies(LeaderboardSchema, "Delete leaderboard success.")
def delete_leaderboard(id: str) -> dict[str, Any]:
    """Delete a leaderboard; its open period pays nothing"""
    return _one(delete_campaign(actor(), visible_board(id).id))


@routes.post("/<id>/end")
@requires(Permission.LEADERBOARD)
@routes.body(EndSchema, required=False)
@routes.replies(LeaderboardSchema, "End leaderboard success.")
def end_leaderboard(body: dict[str, Any], id: str) -> dict[str, Any]:
    """End a leaderboard now; its open period closes like any other"""
    return _one(end_campaign(actor(), visible_board(id).id, body["graceMinutes"]))


@routes.get("/<id>/schedule")
@readable
@routes.query(ScheduleQuery)
@routes.replies(SpanSchema, "Read schedule success.", many=True)
def get_schedule(id: str, count: int, since: str | None = None) -> Reply:
    """List a leaderboard's periods from its start on"""
    board = visible_board(id)
    slots = board.timeline.onward(_instant(board, since) if since else None)
    return Paging(1, count).of([slot.span for slot in islice(slots, count)])


def _one(board: Board) -> dict[str, Any]:
    return presented(viewer(), [board])[0]


def _saved(definition: Definition, saved: Saved) -> dict[str, Any]:
    warn([*definition.warnings(), *map(worded, saved.warnings)])
    return _one(saved.board)


def _matches(board: Board, search: str) -> bool:
    if search.startswith("slug:"):
        return board.slug == search.removeprefix("slug:")
    texts = (board.name, board.slug, board.definition.display.description)
    return any(search_key(search.removeprefix("keyword:")) in search_key(text) for text in texts)


def _narrowed(board: dict[str, Any], names: str) -> dict[str, Any]:
    if not names:
        return board
    wanted = {"_id", *(name.strip() for name in names.split(",") if name.strip())}
    unknown = sorted(
        wanted - {field.data_key or name for name, field in LeaderboardSchema._declared_fields.items()}
    )
    warn(f"fields names {name}, which a leaderboard does not have." for name in unknown)
    return {name: value for name, value in board.items() if name in wanted}


def _instant(board: Board, text: str) -> datetime:
    timestamp = read_date(text)
    if timestamp is None:
        raise InvalidError("from must be a day or a time in ISO 8601.")
    if timestamp.tzinfo:
        return timestamp
    is_day = len(text) <= len("YYYY-MM-DD")
    return board.definition.zone.instant(
        timestamp.date(), board.definition.start_time if is_day else timestamp.time()
    )
