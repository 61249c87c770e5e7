"""Running the jobs: on a schedule, or once until nothing is due."""

import logging
import time
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime

from apscheduler.schedulers.background import BackgroundScheduler
from pymongo.errors import PyMongoError

from app.storage.clock import clock
from app.storage.heartbeats import beat
from app.storage.leases import put_back_tasks
from jobs import build, close, deliver, pay, recount, recut, runs
from jobs.tasks import Job, Result, due_tasks, perform, perform_all, stopping

log = logging.getLogger(__name__)

# Closing comes before building, so that a board that starts in the past builds only what stays live.
JOBS = (runs.JOB, close.JOB, pay.JOB, build.JOB, recut.JOB, recount.JOB, deliver.JOB)


def run_until_idle(recount_all: bool = False) -> list[str]:
    """Do all that is due, waiting for what other workers hold. Returns the due tasks that are failing."""
    _drain()
    if recount_all:
        perform_all(recount.JOB, recount.every_board())
        _drain()
    failing = put_back_tasks()
    still_due = {task.name for job in JOBS for task in job.due(clock.now())}
    return sorted(
        name for name in failing if name in still_due or (recount_all and name.startswith("recount/"))
    )


def run_until_stopped() -> None:
    """Tick until `stopping` is set, then let the tasks in hand finish."""
    scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
    workers = [_Worker(job) for job in JOBS]
    for worker in workers:
        # Interval ticks in UTC only: what is due, and in which zone, is the engine's business.
        scheduler.add_job(
            worker.tick, "interval", seconds=worker.job.every.total_seconds(), next_run_time=datetime.now(UTC)
        )
    scheduler.start()
    stopping.wait()
    scheduler.shutdown()
    for worker in workers:
        worker.threads.shutdown(cancel_futures=True)


class _Worker:
    """One job's threads. A tick only hands out tasks, so a long one holds up no other."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.threads = ThreadPoolExecutor(job.threads, job.name)
        self._in_hand: dict[str, Future[Result]] = {}

    def tick(self) -> None:
        self._in_hand = {name: future for name, future in self._in_hand.items() if not future.done()}
        try:
            beat(self.job.name)
            for task in due_tasks(self.job):
                if task.name not in self._in_hand:
                    self._in_hand[task.name] = self.threads.submit(perform, task)
        except PyMongoError as error:
            log.warning("The %s job cannot reach the database: %s", self.job.name, type(error).__name__)


def _drain() -> None:
    failed: set[str] = set()
    while not stopping.is_set():
        results = []
        for job in JOBS:
            beat(job.name)
            tasks = [task for task in due_tasks(job) if task.name not in failed]
            results += (outcomes := perform_all(job, tasks))
            failed |= {
                task.name for task, result in zip(tasks, outcomes, strict=True) if result is Result.FAILED
            }
        if not results:
            return
        if Result.DONE not in results:
            time.sleep(0.2)
