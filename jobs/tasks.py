"""A task is one unit of due work, done under a lease so that workers share the load."""

import logging
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto
from threading import Event

from app.storage.clock import clock
from app.storage.leases import lease, put_back_tasks

log = logging.getLogger(__name__)

stopping = Event()
"""Once set, tasks that have not begun are left for the next start."""


@dataclass(frozen=True)
class Task:
    name: str
    run: Callable[[], object]


@dataclass(frozen=True)
class Job:
    name: str
    due: Callable[[datetime], Iterable[Task]]
    every: timedelta = timedelta(seconds=1)
    threads: int = 2


class Result(Enum):
    DONE = auto()
    TAKEN = auto()
    """Another worker holds it."""
    FAILED = auto()


def due_tasks(job: Job) -> list[Task]:
    tasks = list(job.due(clock.now()))
    waiting = put_back_tasks() if tasks else set()
    return [task for task in tasks if task.name not in waiting]


def perform(task: Task) -> Result:
    if stopping.is_set():
        return Result.TAKEN
    try:
        with lease(task.name) as is_mine:
            if is_mine:
                task.run()
            return Result.DONE if is_mine else Result.TAKEN
    except Exception:
        log.exception("The task %s failed, and is put back for later.", task.name)
        return Result.FAILED


def perform_all(job: Job, tasks: list[Task]) -> list[Result]:
    with ThreadPoolExecutor(job.threads, job.name) as threads:
        return list(threads.map(perform, tasks))
