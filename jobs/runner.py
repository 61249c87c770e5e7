"""Running the jobs: on a schedule, or once until nothing is due."""

import logging
import time
from contextlib import ExitStack
from datetime import UTC, datetime

from apscheduler.schedulers.background import BackgroundScheduler
from pymongo.errors import PyMongoError

from app.errors import UnavailableError
from app.storage.clock import clock
from app.storage.format import check_format
from app.storage.heartbeats import beat
from app.storage.leases import put_back_tasks
from jobs import build, close, deliver, imports, mail, pay, places, rebalance, recount, runs, summarise
from jobs.pool import Pool, perform_all
from jobs.tasks import Job, Result, Task, due_tasks, stopping

log = logging.getLogger(__name__)

# Closing comes before building, so that a board that starts in the past builds only what stays live.
JOBS = (
    runs.JOB,
    imports.JOB,
    close.JOB,
    pay.JOB,
    build.JOB,
    places.JOB,
    rebalance.JOB,
    summarise.JOB,
    recount.JOB,
    deliver.JOB,
    mail.JOB,
)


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
    """Tick until `stopping` is set, then let the slices under way finish."""
    scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
    # It warns of each tick that it skips while the last waits for the database, which `_tick` reports.
    logging.getLogger("apscheduler.scheduler").setLevel(logging.ERROR)
    with ExitStack() as stack:
        for job in JOBS:
            # Interval ticks in UTC only: what is due, and in which zone, is the engine's business.
            pool, seconds = stack.enter_context(Pool(job)), job.every.total_seconds()
            scheduler.add_job(_tick, "interval", [pool], seconds=seconds, next_run_time=datetime.now(UTC))
        scheduler.start()
        stack.callback(scheduler.shutdown)
        while not stopping.wait(1):
            _follow_clock_back(scheduler)


def _tick(pool: Pool) -> None:
    """It only hands out tasks, so a long one holds up no other."""
    try:
        pool.add(_look_for_work(pool.job))
    except UnavailableError as error:
        log.error("The %s job does nothing. %s", pool.job.name, error.detail)
    except PyMongoError as error:
        log.warning("The %s job cannot reach the database: %s", pool.job.name, type(error).__name__)


def _look_for_work(job: Job) -> list[Task]:
    check_format()
    beat(job.name)
    return due_tasks(job)


def _follow_clock_back(scheduler: BackgroundScheduler) -> None:
    """APScheduler plans by the system clock, and would wait for it to make up a step back."""
    for ticker in scheduler.get_jobs():
        if ticker.next_run_time > datetime.now(UTC) + ticker.trigger.interval:
            ticker.modify(next_run_time=datetime.now(UTC))


def _drain() -> None:
    failed: set[str] = set()
    while not stopping.is_set():
        results = []
        for job in JOBS:
            tasks = [task for task in _look_for_work(job) if task.name not in failed]
            results += (outcomes := perform_all(job, tasks))
            failed |= {
                task.name for task, result in zip(tasks, outcomes, strict=True) if result is Result.FAILED
            }
        if not results:
            return
        if Result.DONE not in results:
            time.sleep(0.2)
