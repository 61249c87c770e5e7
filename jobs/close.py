"""Close the periods whose grace has passed."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from bson import ObjectId

from app.actions.periods.close import close_next_period
from app.actions.periods.leagues import announce_moves
from app.boards.board import Board
from app.results.archive import Revision
from app.runs.undecided import awaits_runs
from app.storage.clock import clock
from jobs.tasks import Job, Task


def due(now: datetime) -> Iterator[Task]:
    waiting = [
        board.id for board in Board.each(close_at__lte=now, awaits_verdicts=True) if awaits_runs(board)
    ]
    ready = {"close_at": {"$lte": now}, "_id": {"$nin": waiting}}
    for board in Board.collection().find(ready, ["community"], sort=[("close_at", 1)]):
        community = board["community"]
        yield Task(community, f"close/{board['_id']}", partial(_close_one, community, board["_id"]))
    for revision in Revision.each(moves_told__gte=0, number__gte=1):
        yield Task(revision.community, f"moves/{revision.period}", partial(announce_moves, revision.period))


def _close_one(community: ObjectId, board: ObjectId) -> bool:
    return bool(close_next_period(community, board) and Board.exists(id=board, close_at__lte=clock.now()))


JOB = Job("close", due)
