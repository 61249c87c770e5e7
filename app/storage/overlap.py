"""Long runs of writes, in which Python prepares one while the database works on another."""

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
