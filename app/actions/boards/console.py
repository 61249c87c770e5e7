"""Creating, finding and deleting console boards."""

import re
from functools import partial

from bson import ObjectId

from app.boards.board import Board, Kind
from app.boards.catalog import Catalog, catalog
from app.boards.console import ConsoleBoard
from app.communities.community import Change, change
from app.errors import ConflictError, InvalidError, NotFoundError
from app.journal.audit import Actor, audit
from app.rules.calendar import Cron
from app.rules.exact_json import to_json
from app.rules.timeline import Terms
from app.settings import settings

LONGEST_BOARD_ID = 128
RECORDS_OF = "/records/"
"""What stands between a board's id and a user's in the address of a record."""

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def create_console_board(actor: Actor, definition: ConsoleBoard) -> Board:
    check_id("leaderboard id", definition.id, LONGEST_BOARD_ID)

    def work(changing: Change) -> Board:
        _check_is_free(catalog(actor.community, changing.version - 1), definition.id)
        board_id = ObjectId()
        board = Board.new(
            changing,
            definition.terms(board_id, changing.now, settings().console_resets),
            id=board_id,
            kind=Kind.CONSOLE,
            slug=definition.id,
            name=definition.id,
            details=to_json(definition),
        )
        audit(actor, "leaderboards.create", definition.id, sort=definition.sort, operator=definition.operator)
        return board.publish(changing)

    return change(actor.community, work)


def delete_console_board(actor: Actor, slug: str) -> None:
    def work(changing: Change) -> None:
        board = Board.one(id=find_console_board(catalog(actor.community, changing.version - 1), slug).id)
        board.retire(changing.now)
        board.publish(changing)
        audit(actor, "leaderboards.delete", slug)

    change(actor.community, work)


def find_console_board(boards: Catalog, slug: str) -> Board:
    board = boards.by_slug(Kind.CONSOLE, slug)
    if board is None:
        raise NotFoundError(f"no leaderboard has the id {slug}", "LEADERBOARD_NOT_FOUND")
    return board


def has_idle_schedule(board: Board) -> bool:
    """Whether resets are on, and it has a schedule that they cannot run."""
    schedule = ConsoleBoard.of(board).reset_schedule
    return bool(settings().console_resets and schedule and not Cron.understands(schedule))


def follow_reset_setting() -> None:
    """Start or stop the resets of the boards that were made under the other setting. Records stay."""

    def work(changing: Change, board_id: ObjectId) -> None:
        board = Board.one(id=board_id)
        if not board.is_deleted:
            board.adopt(_terms_now(board), changing.now)
            board.publish(changing)

    for board in list(Board.each(kind=Kind.CONSOLE, is_deleted=False)):
        if board.terms != _terms_now(board):
            change(board.community, partial(work, board_id=board.id))


def check_id(name: str, text: str, most_bytes: int) -> None:
    if not text:
        raise InvalidError(f"{name} must not be empty")
    if len(text.encode()) > most_bytes:
        raise InvalidError(f"{name} must be at most {most_bytes} bytes")
    if _CONTROL.search(text):
        raise InvalidError(f"{name} must not hold control characters")


def _terms_now(board: Board) -> Terms:
    return ConsoleBoard.of(board).terms(board.id, board.created_at, settings().console_resets)


def _check_is_free(boards: Catalog, slug: str) -> None:
    for other in (board.slug for board in boards.boards(Kind.CONSOLE)):
        if slug == other:
            raise ConflictError(f"a leaderboard with the id {slug} exists already", "SLUG_TAKEN")
        # Otherwise, deleting a record of the one could delete the other.
        if slug.startswith(other + RECORDS_OF) or other.startswith(slug + RECORDS_OF):
            detail = f"of the leaderboard ids {slug} and {other}, one is the address of a record on the other"
            raise ConflictError(detail, "SLUG_TAKEN")
