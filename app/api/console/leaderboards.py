"""Boards, their records and their periods."""

from operator import attrgetter

from flask import Response
from msgspec import structs

from app.actions.boards.console import (
    LONGEST_BOARD_ID,
    RECORDS_OF,
    create_console_board,
    delete_console_board,
    find_console_board,
    has_idle_schedule,
)
from app.actions.scores.console import Record, delete_record, ranked_records, submit_record
from app.api.console import schemas
from app.api.console.access import actor, admin_only, boards, reading_role
from app.boards.board import Board, Kind
from app.boards.console import ConsoleBoard
from app.http.guards import refuses
from app.http.warnings import Routes, warn
from app.results.periods import Period, list_periods
from app.rules.instants import FOREVER, to_millis
from app.rules.scoring import Score
from app.storage.clock import clock

routes = Routes("Console leaderboards", __name__, url_prefix="/console/v1/leaderboards")


@routes.get("")
@reading_role
@routes.response(200, schemas.LeaderboardListSchema)
def list_leaderboards() -> dict[str, object]:
    """Every board, in the order of their ids"""
    items = [_board(board) for board in sorted(boards().boards(Kind.CONSOLE), key=attrgetter("slug"))]
    return {"items": items, "total": len(items)}


@routes.post("")
@admin_only
@refuses(409)
@routes.arguments(schemas.NewLeaderboardSchema)
@routes.response(201, schemas.LeaderboardSchema)
def create_leaderboard(definition: ConsoleBoard) -> dict[str, object]:
    """Create a board"""
    return _board(create_console_board(actor(), definition))


@routes.delete("/<opaque:id>")
@admin_only
@refuses(404)
@routes.response(204)
def delete_leaderboard(id: str) -> Response:
    """Delete a board and its records"""
    return _delete(id)


@routes.post("/<opaque:id>/records")
@admin_only
@refuses(404)
@routes.arguments(schemas.SubmissionSchema)
@routes.response(200, schemas.RecordSchema)
def submit(record: Record, id: str) -> dict[str, object]:
    """Submit a score

    The answer is the user's record once the board's operator has been applied.
    """
    return _record(record.user_id, submit_record(actor(), id, record))


@routes.get("/<opaque:id>/records")
@reading_role
@refuses(404)
@routes.arguments(schemas.RecordsQuery, location="query", as_kwargs=True)
@routes.response(200, schemas.RecordPageSchema)
def list_records(id: str, offset: int, limit: int, period: str | None = None) -> dict[str, object]:
    """A page of records, best first"""
    rows, total = ranked_records(find_console_board(boards(), id), offset, limit, period)
    items = [_record(row.entrant, row.score) | {"rank": row.rank} for row in rows]
    return {"board": id, "total": total, "items": items}


@routes.delete("/<opaque:id>/records/<opaque:user_id>")
@admin_only
@refuses(404)
@routes.response(204)
def delete_one_record(id: str, user_id: str) -> Response:
    """Delete a user's record"""
    return _delete(id + RECORDS_OF + user_id)


@routes.get("/<opaque:id>/periods")
@reading_role
@refuses(404)
@routes.arguments(schemas.PageQuery, location="query", as_kwargs=True)
@routes.response(200, schemas.PeriodPageSchema)
def list_board_periods(id: str, offset: int, limit: int) -> dict[str, object]:
    """A page of periods, newest first

    A board that never resets has one, `all-time`.
    """
    board = find_console_board(boards(), id)
    periods, total = list_periods(board, offset, limit, board.open_instant(clock.now()))
    return {"board": id, "total": total, "items": map(_period, periods)}


def _delete(path: str) -> Response:
    """WSGI hands `%2F` over as `/`, so only the boards that exist can tell where an id ends."""
    known = boards()
    ends = (end for end in reversed(range(LONGEST_BOARD_ID + 1)) if path.startswith(RECORDS_OF, end))
    slug = next((path[:end] for end in ends if known.by_slug(Kind.CONSOLE, path[:end])), None)
    if slug is None:
        delete_console_board(actor(), path)
    else:
        delete_record(actor(), slug, path.removeprefix(slug + RECORDS_OF))
    response = Response(status=204)
    del response.content_type
    return response


def _board(board: Board) -> dict[str, object]:
    if has_idle_schedule(board):
        warn([f"reset_schedule of {board.slug} is not five-field cron that comes due, so it never resets."])
    return structs.asdict(ConsoleBoard.of(board)) | {"records": ranked_records(board, 0, 0).total}


def _record(user_id: str, score: Score) -> dict[str, object]:
    return {
        "user_id": user_id,
        "score": score.value,
        "subscore": score.second,
        "metadata": (score.payload or {}).get("metadata"),
        "updated_at_unix_ms": score.latest[0],
        "submissions": score.count,
    }


def _period(period: Period) -> dict[str, object]:
    return {
        "label": period.label,
        "state": period.state,
        "start_unix_ms": to_millis(period.start),
        "end_unix_ms": None if period.end == FOREVER else to_millis(period.end),
        "records": period.entrants,
    }
