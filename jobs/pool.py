"""One job's threads, which go round the communities a slice at a time."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Condition
from typing import Self

from bson import ObjectId

from jobs.tasks import Job, Result, Task, run_slice, run_together

# Some slices cannot be short, such as the close of a huge period. So a job has this many times the
# threads that one community can hold, and keeps the rest for communities that have none.
COMMUNITIES_AT_ONCE = 4
MOST_TOGETHER = 10


class Pool:
    """Leaving its block waits for the tasks in hand."""

    def __init__(self, job: Job, on_end: Callable[[Task, Result], object] | None = None) -> None:
        self.job, self._on_end = job, on_end
        self._size = job.threads * COMMUNITIES_AT_ONCE
        self._threads = ThreadPoolExecutor(self._size, job.name)
        self._changed = Condition()
        self._in_hand: set[str] = set()
        self._running = Counter[ObjectId]()
        self._waiting: dict[ObjectId, deque[Task]] = {}
        """In the order of their turns."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._threads, self._changed:
            self._changed.wait_for(lambda: not self._in_hand)

    def add(self, tasks: Iterable[Task]) -> None:
        with self._changed:
            for task in tasks:
                if task.name not in self._in_hand:
                    self._in_hand.add(task.name)
                    self._enqueue(task)
            self._dispatch()

    def _enqueue(self, task: Task) -> None:
        self._waiting.setdefault(task.community, deque()).append(task)

    def _dispatch(self) -> None:
        while community := self._whose_turn():
            queue = self._waiting.pop(community)
            self._running[community] += 1
            self._threads.submit(self._run, _take(queue))
            if queue:
                self._waiting[community] = queue

    def _whose_turn(self) -> ObjectId | None:
        busy = self._running.total()
        if busy >= self._size:
            return None
        first = next(iter(self._waiting), None) if busy < self.job.threads else None
        return next((community for community in self._waiting if community not in self._running), first)

    def _run(self, tasks: list[Task]) -> None:
        results = run_together(tasks) if len(tasks) > 1 else [run_slice(tasks[0])]
        with self._changed:
            self._running -= Counter([tasks[0].community])
            for task, result in zip(tasks, results, strict=True):
                if result is Result.UNFINISHED:
                    self._enqueue(replace(task, together=None))
                else:
                    self._in_hand.remove(task.name)
                    if self._on_end:
                        self._on_end(task, result)
            self._dispatch()
            self._changed.notify()


def _take(queue: deque[Task]) -> list[Task]:
    """The first, and those behind it with which it can share a slice."""
    tasks = [first := queue.popleft()]
    while first.together and queue and queue[0].together is first.together and len(tasks) < MOST_TOGETHER:
        tasks.append(queue.popleft())
    return tasks


def perform_all(job: Job, tasks: list[Task]) -> list[Result]:
    """Take each task to its end."""
    results: dict[str, Result] = {}
    with Pool(job, lambda task, result: results.update({task.name: result})) as pool:
        pool.add(tasks)
    return [results[task.name] for task in tasks]
