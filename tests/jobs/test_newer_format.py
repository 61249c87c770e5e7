"""Another node upgrades the database while these jobs run. The address is the test's own receiver's."""

import pytest

from app.actions.periods.close import close_next_period
from app.boards.board import Board
from app.errors import UnavailableError
from app.maintenance.migrate import Format
from app.storage.format import FORMAT
from app.storage.heartbeats import Heartbeat
from jobs.pool import perform_all
from jobs.runner import run_until_idle
from jobs.tasks import Job, Result, Task
from tests.support.receiver import receiving
from tests.support.server import wait_until


@pytest.fixture
def receiver():
    with receiving() as listening:
        yield listening


@pytest.fixture
def upgrade(time):
    yield lambda: Format.objects.update(version=FORMAT + 1)
    Format.objects.update(version=FORMAT)


def test_jobs_that_find_a_newer_format_do_nothing_and_say_why(
    api, receiver, configure, scheduler, upgrade, caplog
):
    configure(webhooks_allow_private="on")
    api.post("/v1/webhooks", {"url": receiver.url, "events": ["period.closed"]})
    api.board().post("/end")
    assert close_next_period(api.actor.community, Board.one().id)
    upgrade()

    with scheduler():
        wait_until(lambda: "The deliver job does nothing. The database has format" in caplog.text, "a tick")
    with pytest.raises(UnavailableError, match="Upgrade Laurel"):
        run_until_idle()

    assert (receiver.received, Heartbeat.first()) == ([], None)


def test_a_task_in_hand_gets_no_further_slice_in_a_newer_format(api, upgrade):
    slices = []

    def run():
        slices.append(upgrade())
        return len(slices) < 3

    tasks = [Task(api.actor.community, "long", run)]

    assert (perform_all(Job("test", lambda _: tasks), tasks), len(slices)) == ([Result.SKIPPED], 1)
