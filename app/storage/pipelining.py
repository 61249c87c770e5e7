"""Long runs of writes, in which Python works on one batch while the database works on another."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event
from typing import TypeVar

T = TypeVar("T")

# Half of a community's lanes stay free for its requests.
THREADS = 2
MOST_WAITING = 6
LONGEST_WAIT_SECONDS = 5


class OrderedSection:
    """For the part of a step that should follow that of the step before, although the two overlap."""

    def __init__(self, before: "OrderedSection | None") -> None:
        self._has_ended: Event = Event()
        self._may_begin = before._has_ended if before else None

    def __enter__(self) -> None:
        if self._may_begin:  # A step that has failed may never reach its section.
            self._may_begin.wait(LONGEST_WAIT_SECONDS)

    def __exit__(self, *_: object) -> None:
        self._has_ended.set()


def overlapped(steps: Iterable[tuple[int, Callable[[], T]]]) -> Generator[T, None, None]:
    """The results, in order. Steps with the same number run in turn, and none begins after a failure."""
    is_over = Event()

    def run(step: Callable[[], T]) -> list[T]:
        try:
            return [] if is_over.is_set() else [step()]
        except BaseException:
            is_over.set()
            raise

    with ExitStack() as stack:
        threads = [stack.enter_context(ThreadPoolExecutor(1)) for _ in range(THREADS)]
        stack.callback(is_over.set)
        waiting = deque[Future[list[T]]]()
        for number, step in steps:
            waiting.append(threads[number % THREADS].submit(run, step))
            while waiting and (len(waiting) > MOST_WAITING or waiting[0].done()):
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
