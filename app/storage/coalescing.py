"""One trip to the database on behalf of every thread that is waiting for the same thing."""

import threading
import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from cachetools import LRUCache

from app.storage.transactions import is_in_session

K = TypeVar("K", bound=Hashable)
Q = TypeVar("Q")
A = TypeVar("A")

LARGEST_SHARED = 100
LONGEST_DELAY_SECONDS = 0.025
CROWDS_KEPT = 1_000


class _Caller(Generic[Q, A]):
    answer: A

    def __init__(self, request: Q) -> None:
        self.request = request
        self.is_served = False
        self.awaits = 0
        """As the leader: how many callers it wants to take along."""
        self.error: BaseException | None = None
        self.wake = threading.Lock()
        self.wake.acquire()


class _Crowd(NamedTuple):
    size: int
    """The callers that a trip served, and those that arrived during it."""
    awaited_until: float


class Coalescer(Generic[K, Q, A]):
    """Requests that arrive during a trip go together on the next, so no answer is older than its request.

    A trip costs much the same for one as for many. So after a crowded one, the next waits a moment for as
    many to gather again, as a database's commit delay does. A caller who is always alone never waits.
    """

    def __init__(
        self, serve: Callable[[K, list[Q]], Sequence[A]], longest_delay: float = LONGEST_DELAY_SECONDS
    ) -> None:
        self._serve, self._longest_delay = serve, longest_delay
        self._lock = threading.Lock()
        self._waiting: dict[K, list[_Caller[Q, A]]] = {}
        self._crowds: LRUCache[int, _Crowd] = LRUCache(CROWDS_KEPT)
        """By the hash of the key, which may itself be large."""

    def __call__(self, key: K, request: Q) -> A:
        caller: _Caller[Q, A] = _Caller(request)
        with self._lock:
            must_wait, waiting = key in self._waiting, self._waiting.setdefault(key, [])
            waiting.append(caller)
            if len(waiting) == waiting[0].awaits:
                waiting[0].wake.release()
        if must_wait:
            caller.wake.acquire()
        if not caller.is_served:
            self._gather(key, caller)
            self._lead(key)
        if caller.error:
            raise caller.error
        return caller.answer

    def _gather(self, key: K, leader: _Caller[Q, A]) -> None:
        with self._lock:
            crowd = self._crowds.pop(hash(key), None)
            if crowd is None or len(self._waiting[key]) >= crowd.size:
                return
            leader.awaits = crowd.size
        leader.wake.acquire(timeout=max(0, crowd.awaited_until - time.monotonic()))

    def _lead(self, key: K) -> None:
        with self._lock:
            callers, self._waiting[key] = self._waiting[key], []
        began = time.monotonic()
        try:
            answers = self._serve(key, [caller.request for caller in callers])
            for caller, answer in zip(callers, answers, strict=True):
                caller.answer = answer
        except BaseException as error:
            for caller in callers:
                caller.error = error
        with self._lock:
            if (size := len(callers) + len(self._waiting[key])) > 1:
                now = time.monotonic()
                self._crowds[hash(key)] = _Crowd(size, now + min(2 * (now - began), self._longest_delay))
            if self._waiting[key]:
                self._waiting[key][0].wake.release()
            else:
                del self._waiting[key]
        for caller in callers:
            caller.is_served = True
            if caller is not callers[0]:
                caller.wake.release()


def shared_read(read: Callable[[K], A]) -> Callable[[K], A]:
    """Let concurrent callers of `read` share its result. Not for use inside a transaction."""
    coalescer: Coalescer[K, None, A] = Coalescer(lambda key, requests: [read(key)] * len(requests))
    return lambda key: coalescer(key, None)


def shared_lookup(look_up: Callable[[K, set[Q]], Mapping[Q, A]]) -> Callable[[K, set[Q]], dict[Q, A]]:
    """Let concurrent callers look their items up in one query, unless they are in a session or want many."""
    coalescer: Coalescer[K, set[Q], Mapping[Q, A]] = Coalescer(
        lambda key, requests: [look_up(key, set().union(*requests))] * len(requests)
    )

    def shared(key: K, wanted: set[Q]) -> dict[Q, A]:
        if not wanted:
            return {}
        is_alone = is_in_session() or len(wanted) > LARGEST_SHARED
        found = look_up(key, wanted) if is_alone else coalescer(key, wanted)
        return {item: found[item] for item in wanted if item in found}

    return shared
