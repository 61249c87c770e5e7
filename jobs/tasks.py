"""A task is one community's piece of due work. It is done in slices, each under a lease."""

import logging
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto
from threading import Event

from bson import ObjectId
from pymongo.errors import PyMongoError

from app.errors import UnavailableError
from app.storage.clock import clock
from app.storage.format import check_format
from app.storage.leases import brief_leases, lease, put_back_tasks

log = logging.getLogger(__name__)

stopping = Event()
"""Once set, slices that have not begun are left for the next start."""


@dataclass(frozen=True)
class Task:
    community: ObjectId
    name: str
    run: Callable[[], bool | None]
    """Does one short slice, and returns true if more remains."""
    together: Callable[[ObjectId, list[ObjectId]], Collection[ObjectId]] | None = None
    """Does one short slice for several subjects of the community, and returns those that it has finished."""
    subject: ObjectId | None = None


@dataclass(frozen=True)
class Job:
    name: str
    due: Callable[[datetime], Iterable[Task]]
    every: timedelta = timedelta(seconds=1)
    threads: int = 2
    """The most that one community can hold."""


class Result(Enum):
    DONE = auto()
    UNFINISHED = auto()
    SKIPPED = auto()
    """Another worker holds it, or this one may not work."""
    FAILED = auto()


def due_tasks(job: Job) -> list[Task]:
    tasks = list(job.due(clock.now()))
    waiting = put_back_tasks() if tasks else set()
    return [task for task in tasks if task.name not in waiting]


def run_slice(task: Task) -> Result:
    if stopping.is_set():
        return Result.SKIPPED
    try:
        check_format()
    except (UnavailableError, PyMongoError):
        return Result.SKIPPED  # The next look for due tasks reports it.
    try:
        with lease(task.name) as is_mine:
            if not is_mine:
                return Result.SKIPPED
            return Result.UNFINISHED if task.run() else Result.DONE
    except Exception:
        log.exception("The task %s failed, and is put back for later.", task.name)
        return Result.FAILED


def run_together(tasks: Sequence[Task]) -> list[Result]:
    """One slice for tasks with the same community and `together`. The unfinished must go on alone."""
    first, finished = tasks[0], set[ObjectId]()
    if first.together and not stopping.is_set():
        # The task that is at fault then fails alone, and says why.
        with suppress(Exception):
            check_format()
            with brief_leases([task.name for task in tasks]) as mine:
                if subjects := [task.subject for task in tasks if task.subject and task.name in mine]:
                    finished = {*first.together(first.community, subjects)}
    return [Result.DONE if task.subject in finished else Result.UNFINISHED for task in tasks]
