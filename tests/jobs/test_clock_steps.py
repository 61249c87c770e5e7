"""The system's clock, or the database's, steps back."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

import time_machine

from app.boards.board import Board
from app.standings.refresh import PendingRefresh, request_refresh
from app.storage.heartbeats import Heartbeat
from app.storage.lanes import in_lane
from app.storage.leases import lease, put_back_tasks
from tests.support.api import paying, run_jobs
from tests.support.server import wait_until


def test_the_jobs_tick_on_after_the_system_clock_steps_back(api, scheduler):
    board = api.board(**paying(100))
    api.score(ann=1)

    with scheduler():
        wait_until(lambda: Heartbeat.first(job="close") and Heartbeat.first(job="pay"), "the first ticks")
        with time_machine.travel(datetime.now(UTC) - timedelta(hours=1)):
            board.post("/end")
            wait_until(lambda: api.coins("ann") == [100], "the prize")


def test_a_lease_lasts_no_longer_for_a_step_back(time):
    def is_free(task):
        with lease(task) as is_mine:
            return is_mine

    with suppress(TimeoutError), lease("failing"):
        raise TimeoutError
    with lease("held"):
        assert (put_back_tasks(), is_free("held"), is_free("failing")) == ({"failing"}, False, False)

        time.advance(hours=-1)

        assert (put_back_tasks(), is_free("held"), is_free("failing")) == (set(), True, True)


def test_a_note_and_a_recount_wait_no_longer_for_a_step_back(api, time):
    api.board()
    api.score(ann=1)
    ann = api.get("/v1/users/ann").data["_id"]
    in_lane(api.actor.community, lambda turn: request_refresh(turn, [ann]))

    time.advance(hours=-5)
    run_jobs()

    assert PendingRefresh.first() is None
    assert Board.one().recount_at <= time.now() + timedelta(hours=1)
