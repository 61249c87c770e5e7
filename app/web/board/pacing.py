"""Scores come before viewers. A worker draws few pages at a time, slows them down, and turns some away."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from app.errors import UnavailableError
from app.storage.transactions import age_of_oldest_write

REFRESH_HEADER = "Laurel-Refresh"
# The longest leaves room, within a minute, for an HTTP cache or for another try.
SHORTEST_WAIT, LONGEST_WAIT, SECONDS_FOR_A_RETRY = 15, 53, 5
# The wait grows while pages take more than this share of a worker's time, and shrinks while they take less.
SHARE = 0.25
GAIN = 3
# Each more would be one more thread that a score has to wait for, at every step of its transaction.
MOST_DRAWING = 3
# Each page that waits holds a thread, and the rest of them are for the API. By the priority that the script
# gives: a refresh, one that has been turned away before, and one that a person is waiting for.
MOST_ADMITTED = {"low": 96, "medium": 108, "high": 128}
# Those who are turned away are told to come back in turn, or their tries would take the time of the pages.
RETRIES_A_SECOND, LONGEST_RETRY = 125, 300
# Writes in a crowd take up to about this long. Pausing for those too would cost a fifth of the pages.
SLOW_WRITE_SECONDS, PAUSE_SECONDS = 0.15, 0.01


class BusyError(UnavailableError):
    code = "BUSY"

    def __init__(self, retry_after_seconds: int) -> None:
        super().__init__("Too many people are looking at once.")
        self.retry_after_seconds = retry_after_seconds


class Pacer:
    """It goes by how long pages take, so it also yields to the jobs and to a slow database."""

    def __init__(self) -> None:
        self._lock, self._turns = threading.Lock(), threading.Semaphore(MOST_DRAWING)
        self._admitted = self._drawing = 0
        self._wait, self._since = float(SHORTEST_WAIT), time.monotonic()
        self._booked_until = dict.fromkeys((False, True), self._since)

    @property
    def wait(self) -> int:
        """The seconds until a page should ask again. Once some must wait over a minute, all wait longer."""
        backlog = self._booked_until[False] - time.monotonic()
        return int(self._wait + max(0, backlog - SECONDS_FOR_A_RETRY))

    @contextmanager
    def admitting(self, priority: str | None) -> Iterator[None]:
        most = MOST_ADMITTED.get(priority or "", MOST_ADMITTED["high"])
        with self._lock:
            if self._admitted >= most:
                raise BusyError(self._book_retry(is_awaited=most == MOST_ADMITTED["high"]))
            self._admitted += 1
        try:
            yield
        finally:
            with self._lock:
                self._admitted -= 1

    @contextmanager
    def drawing(self) -> Iterator[None]:
        with self._turns:
            self._count(1)
            try:
                yield
            finally:
                self._count(-1)

    def _book_retry(self, is_awaited: bool) -> int:
        """People who are waiting have a queue of their own."""
        now = time.monotonic()
        wait = min(max(self._booked_until[is_awaited] - now, 1) + 1 / RETRIES_A_SECOND, LONGEST_RETRY)
        self._booked_until[is_awaited] = now + wait
        return int(wait)

    def _count(self, step: int) -> None:
        with self._lock:
            now = time.monotonic()
            wait = self._wait + GAIN * (bool(self._drawing) - SHARE) * (now - self._since)
            self._wait, self._since = min(max(wait, SHORTEST_WAIT), LONGEST_WAIT), now
            self._drawing += step


def give_way() -> None:
    """Between two pages. Without a pause, each step of a slow write would wait for Python's lock."""
    if age_of_oldest_write() > SLOW_WRITE_SECONDS:
        time.sleep(PAUSE_SECONDS)


pacer = Pacer()
