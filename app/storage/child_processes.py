"""Sharing a long read between child processes, since one Python process can use only one core.

The children write nothing, to the database or to a file, so they can be killed at any moment.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from multiprocessing.connection import Connection, Pipe
from queue import SimpleQueue
from typing import TypeVar

from app.gc_settings import tune_gc
from app.storage.connection import connect_unchecked, connected_uri
from app.storage.documents import from_bytes, to_bytes
from app.storage.transactions import following, progress

P = TypeVar("P")
T = TypeVar("T")

log = logging.getLogger(__name__)

# More would wait for their parent, which takes in all that they give.
MOST_CHILDREN = 4
# On a busy machine, three children then get the share of one web worker.
NICENESS = 5
# What killed a child, such as a limit on memory, may kill the next.
SECONDS_ALONE_AFTER_A_DEATH = 3_600

# A process has one set of children at a time, however many reads it has in hand.
_turn = threading.Lock()
_alone_until = float("-inf")


def shared(work: Callable[[P], Iterable[T]], parts: Iterable[P], kind: type[T]) -> Generator[T, None, None]:
    """All that `work` gives for each part in turn. Closing it ends the children.

    `work` and the parts must pickle. Whatever children cannot do, this process does itself.
    """
    global _alone_until
    count, seen = min(usable_cores(), MOST_CHILDREN), progress()
    unsent, unanswered = iter(parts), deque[P]()
    if count > 1 and seen is not None and time.monotonic() >= _alone_until and _turn.acquire(blocking=False):
        replies = deque[Future[bytes]]()

        def oldest() -> list[T]:
            found = from_bytes(replies.popleft().result(), list[kind])  # type: ignore[valid-type]
            unanswered.popleft()
            return found

        try:
            with _children(count, pickle.dumps((connected_uri(), seen, work))) as submit:
                for part in unsent:
                    unanswered.append(part)
                    replies.append(submit(part))
                    if len(replies) > 2 * count:
                        yield from oldest()
                while replies:
                    yield from oldest()
        except ChildProcessError as error:
            log.warning("A child process died or could not start, so its parent works alone: %s", error)
            _alone_until = time.monotonic() + SECONDS_ALONE_AFTER_A_DEATH
        finally:
            _turn.release()
    for part in chain(unanswered, unsent):
        yield from work(part)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def _children(count: int, setup: bytes) -> Iterator[Callable[[object], Future[bytes]]]:
    """Yields a function that hands a part to whichever child is next idle."""
    idle = SimpleQueue[Connection]()

    def ask(part: object) -> bytes:
        pipe = idle.get()
        try:
            with _blaming_a_child():
                pipe.send(part)
                reply: bytes | Exception = pipe.recv()
        finally:
            idle.put(pipe)
        if isinstance(reply, Exception):
            raise reply
        return reply

    with ExitStack() as stack:
        with _blaming_a_child():
            pipes = [tuple(map(stack.enter_context, Pipe())) for _ in range(count)]
            # The children end first, which frees the threads that wait for them. Then the pipes close.
            threads = stack.enter_context(ThreadPoolExecutor(count))
            for _, theirs in pipes:
                stack.callback(stack.enter_context(_start(theirs)).kill)
            for ours, _ in pipes:
                ours.send_bytes(setup)
                idle.put(ours)
        yield lambda part: threads.submit(ask, part)


@contextmanager
def _blaming_a_child() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError) as error:
        raise ChildProcessError(repr(error)) from error


def _start(pipe: Connection) -> subprocess.Popen[bytes]:
    """Not by `multiprocessing`, whose pools outlive a killed parent and leave their semaphores behind."""
    with pipe:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(pipe.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[pipe.fileno()],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            process_group=0,  # A Ctrl-C lets the work in hand finish.
        )


def _serve(pipe: Connection) -> None:
    os.nice(NICENESS)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    uri, seen, work = pipe.recv()
    connect_unchecked(uri)
    tune_gc()
    with following(seen):
        while True:
            part = pipe.recv()
            try:
                reply: bytes | Exception = to_bytes(list(work(part)))
            except Exception as error:
                error.add_note(f"In a child process:\n{traceback.format_exc()}")
                reply = error
            pipe.send(reply)


def _end_with_parent() -> None:
    """The parent writes nothing to standard input, which closes however it ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        _serve(Connection(int(sys.argv[1])))
