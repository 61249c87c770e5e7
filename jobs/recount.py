"""Recount each board once an hour, and clear away the attempts of workers that died."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial

from app.actions.recounting import recount_board
from app.boards.board import Board
from app.results.archive import Revision, discard
from jobs.tasks import Job, Task

ABANDONED_AFTER = timedelta(days=1)


def due(now: datetime) -> Iterator[Task]:
    for board in Board.collection().find({"recount_at": {"$lte": now}}, ["_id"], sort=[("recount_at", 1)]):
        yield Task(f"recount/{board['_id']}", partial(recount_board, board["_id"]))
    for attempt in Revision.each(number__in=[None, 0], created_at__lte=now - ABANDONED_AFTER):
        yield Task(f"discard/{attempt.id}", partial(discard, attempt))


def every_board() -> list[Task]:
    """Whether or not it is due, or has changed."""
    boards = Board.collection().find({"recount_at": {"$exists": True}}, ["_id"])
    return [
        Task(f"recount/{each['_id']}", partial(recount_board, each["_id"], even_if_unchanged=True))
        for each in boards
    ]


JOB = Job("recount", due, every=timedelta(seconds=30), threads=1)
