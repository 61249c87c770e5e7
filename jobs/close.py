"""Close the periods whose grace has passed."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from bson import ObjectId

from app.actions.closing import close_next_period
from app.boards.board import Board, Kind
from app.runs.undecided import awaits_runs
from jobs.tasks import Job, Task

# A board with years to catch up on takes turns with the others.
PERIODS_IN_ONE_GO = 25


def due(now: datetime) -> Iterator[Task]:
    waiting = [board.id for board in Board.each(close_at__lte=now, kind=Kind.RUN) if awaits_runs(board)]
    ready = {"close_at": {"$lte": now}, "_id": {"$nin": waiting}}
    for board in Board.collection().find(ready, ["community"], sort=[("close_at", 1)]):
        yield Task(f"close/{board['_id']}", partial(_close, board["community"], board["_id"]))


def _close(community: ObjectId, board: ObjectId) -> None:
    for _ in range(PERIODS_IN_ONE_GO):
        if not close_next_period(community, board):
            return


JOB = Job("close", due)
