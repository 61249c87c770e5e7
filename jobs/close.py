"""Close the periods whose grace has passed."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from bson import ObjectId

from app.actions.periods.close import close_next_period, close_together
from app.actions.periods.leagues import announce_moves
from app.boards.board import Board
from app.ledger.self_reports import communities_with_waiting_reports
from app.results.accepted_imports import awaited_imports, communities_with_running_imports
from app.results.archive import Revision
from app.results.awaited_reports import awaits_reports
from app.runs.undecided import awaits_runs
from app.storage.clock import clock
from jobs.tasks import Job, Task


def due(now: datetime) -> Iterator[Task]:
    may_wait = {*communities_with_running_imports(), *communities_with_waiting_reports()}
    ended = {"close_at": {"$lte": now}}
    for board in Board.collection().find(ended, ["community", "awaits_verdicts"], sort=[("close_at", 1)]):
        community = board["community"]
        if (board.get("awaits_verdicts") or community in may_wait) and _is_waiting(board["_id"], now):
            continue
        alone = partial(_close_one, community, board["_id"])
        yield Task(community, f"close/{board['_id']}", alone, close_together, board["_id"])
    for revision in Revision.each(moves_told__gte=0, number__gte=1):
        yield Task(revision.community, f"moves/{revision.period}", partial(announce_moves, revision.period))


def _is_waiting(board_id: ObjectId, now: datetime) -> bool:
    try:
        board = Board.one(id=board_id)
        awaits_imports = any(each.awaited_until for each in awaited_imports(board, now))
        return awaits_imports or awaits_runs(board) or awaits_reports(board)
    except Exception:  # Its own task then fails and says why, and every other board's goes ahead.
        return False


def _close_one(community: ObjectId, board: ObjectId) -> bool:
    return bool(close_next_period(community, board) and Board.exists(id=board, close_at__lte=clock.now()))


JOB = Job("close", due)
