"""Outdated periods, as replies, pages and the command name them."""

from collections.abc import Iterable
from typing import NamedTuple

from bson import ObjectId

from app.boards.board import Board
from app.results.periods import Period
from app.rules.holds import Hold
from app.storage.connection import Raw

MOST_NAMED = 10


class Outdated(NamedTuple):
    board: Board
    period: Period


def with_boards(periods: Iterable[Period]) -> list[Outdated]:
    """Each once, oldest first."""
    distinct = sorted({each.id: each for each in periods}.values(), key=lambda each: (each.end, each.id))
    boards = Board.each(id__in=list({each.board for each in distinct})) if distinct else ()
    by_id = {board.id: board for board in boards}
    return [Outdated(by_id[each.board], each) for each in distinct]


def outdated_warnings(periods: Iterable[Period]) -> list[str]:
    """One sentence, if there are any."""
    names = [f"{period.label} of {board.slug}" for board, period in with_boards(periods)]
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return [
        f"This changes scores that a closed period has counted: {', '.join(names[:MOST_NAMED])}{more}. "
        "What is unpaid there is held until the period is corrected, or accepted as it is."
    ] * bool(names)


def list_outdated(community: ObjectId, offset: int, limit: int) -> tuple[list[Outdated], int]:
    """A page of those that nobody has corrected or accepted, oldest first, and how many there are."""
    page = Period.some(offset, limit, "end", "id", __raw__=_waiting(community))
    return with_boards(page), count_outdated(community)


def count_outdated(community: ObjectId | None) -> int:
    return Period.how_many(__raw__=_waiting(community))


def _waiting(community: ObjectId | None) -> Raw:
    query = {"outdated_by": {"$exists": True}, "holds": Hold.STALE, "revision": {"$gte": 1}}
    return query | {"community": community} if community else query
