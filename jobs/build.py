"""Build the standings of new and edited boards, finish refreshes, seat members and clear requests."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial

from app.actions.entries.requests import clear_spent_requests
from app.actions.periods.leagues import boards_with_waiting_members, seat_waiting_members
from app.actions.standings.build import build_board
from app.boards.board import Board
from app.queries.oversight.entry_requests import boards_with_spent_requests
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
    for league in boards_with_waiting_members():
        yield Task(
            league.community, f"seat/{league.id}", partial(seat_waiting_members, league.community, league.id)
        )
    for spent in boards_with_spent_requests(now):
        clear = partial(clear_spent_requests, spent.community, spent.id)
        yield Task(spent.community, f"requests/{spent.id}", clear)


JOB = Job("build", due)
