"""Build the standings of new and edited boards, and finish refolds that a crash cut short."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial

from app.actions.standings.build import build_board
from app.boards.board import Board
from app.standings.refresh import PendingRefresh, refresh
from app.storage.clock import wait_is_over
from jobs.tasks import Job, Task

# The request that wrote a note normally settles it well within this time.
LEFT_BEHIND_AFTER = timedelta(seconds=3)


def due(now: datetime) -> Iterator[Task]:
    for board in Board.collection().find({"build_for": {"$gte": 0}}, ["community"]):
        yield Task(board["community"], f"build/{board['_id']}", partial(build_board, board["_id"]))
    for note in PendingRefresh.each(__raw__=wait_is_over("at", now - LEFT_BEHIND_AFTER, LEFT_BEHIND_AFTER)):
        yield Task(note.community, f"refresh/{note.id}", partial(refresh, note))


JOB = Job("build", due)
