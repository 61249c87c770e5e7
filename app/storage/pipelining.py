"""Long runs of reads or writes, in which Python works on one batch while the database works on another."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from contextvars import Context
from threading import Event
from typing import TypeVar

from app.storage.batches import batches
from app.storage.transactions import forked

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


def read_ahead(items: Generator[T, None, None], size: int) -> Iterator[T]:
    """Another thread reads the next `size` while the caller works. `items` must not have begun its query."""
    if (session := forked()) is None:
        yield from items
        return

    def chunks() -> Generator[list[T], None, None]:
        with session, closing(items):
            yield from batches(items, size)

    # The context carries the session from thread to thread.
    context, source = Context(), chunks()

    def next_chunk() -> list[T]:
        return context.run(lambda: next(source, []))

    try:
        with ThreadPoolExecutor(1) as thread:
            chunk = next_chunk()
            while len(chunk) == size:
                coming = thread.submit(next_chunk)
                yield from chunk
                chunk = coming.result()
        yield from chunk
    finally:
        context.run(source.close)
