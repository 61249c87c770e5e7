"""Recount each board once an hour, and clear away the attempts of workers that died."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial

from app.actions.standings.hourly_check import recount_board
from app.boards.board import RECOUNT_EVERY, Board
from app.results.archive import Revision, discard
from app.storage.clock import wait_is_over
from app.storage.connection import Raw
from jobs.tasks import Job, Task

ABANDONED_AFTER = timedelta(days=1)


def due(now: datetime) -> Iterator[Task]:
    ready = wait_is_over("recount_at", now, RECOUNT_EVERY)
    yield from map(_recount, Board.collection().find(ready, ["community"], sort=[("recount_at", 1)]))
    for attempt in Revision.each(number__in=[None, 0], created_at__lte=now - ABANDONED_AFTER):
        yield Task(attempt.community, f"discard/{attempt.id}", partial(discard, attempt))


def every_board() -> list[Task]:
    """Whether or not it is due, or has changed."""
    boards = Board.collection().find({"recount_at": {"$exists": True}}, ["community"])
    return [_recount(board, even_if_unchanged=True) for board in boards]


def _recount(board: Raw, even_if_unchanged: bool = False) -> Task:
    def run() -> None:
        recount_board(board["_id"], even_if_unchanged)

    return Task(board["community"], f"recount/{board['_id']}", run)


JOB = Job("recount", due, every=timedelta(seconds=30), threads=1)
