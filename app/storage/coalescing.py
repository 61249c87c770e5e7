"""One trip to the database on behalf of every thread that is waiting for the same thing."""

import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Generic, TypeVar

from app.storage.transactions import is_in_session

K = TypeVar("K", bound=Hashable)
Q = TypeVar("Q")
A = TypeVar("A")

LARGEST_SHARED = 100


class _Caller(Generic[Q, A]):
    answer: A

    def __init__(self, request: Q) -> None:
        self.request = request
        self.is_served = False
        self.error: BaseException | None = None
        self.wake = threading.Lock()
        self.wake.acquire()


class Coalescer(Generic[K, Q, A]):
    """Requests that arrive during a trip go together on the next, so no answer is older than its request."""

    def __init__(self, serve: Callable[[K, list[Q]], Sequence[A]]) -> None:
        self._serve = serve
        self._lock = threading.Lock()
        self._waiting: dict[K, list[_Caller[Q, A]]] = {}

    def __call__(self, key: K, request: Q) -> A:
        caller: _Caller[Q, A] = _Caller(request)
        with self._lock:
            must_wait = key in self._waiting
            self._waiting.setdefault(key, []).append(caller)
        if must_wait:
            caller.wake.acquire()
        if not caller.is_served:
            self._lead(key)
        if caller.error:
            raise caller.error
        return caller.answer

    def _lead(self, key: K) -> None:
        with self._lock:
            callers, self._waiting[key] = self._waiting[key], []
        try:
            answers = self._serve(key, [caller.request for caller in callers])
            for caller, answer in zip(callers, answers, strict=True):
                caller.answer = answer
        except BaseException as error:
            for caller in callers:
                caller.error = error
        with self._lock:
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
        is_alone = is_in_session.get() or len(wanted) > LARGEST_SHARED
        found = look_up(key, wanted) if is_alone else coalescer(key, wanted)
        return {item: found[item] for item in wanted if item in found}

    return shared
