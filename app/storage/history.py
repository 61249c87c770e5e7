"""MongoDB forgets a snapshot after five minutes. A reader that needs longer asks it to remember."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from pymongo.errors import OperationFailure, PyMongoError

from app.storage.connection import client
from app.storage.transactions import detached

WINDOW = "minSnapshotHistoryWindowInSeconds"
SNAPSHOT_TOO_OLD = 239
MARGIN_SECONDS = 120


@contextmanager
def remembered() -> Iterator[Callable[[], None]]:
    """Yields a function to call now and then, which keeps the window reaching back to this block's start.

    It grows only as far as it must, so a reader that is killed leaves no endless history behind.
    Where the server or the user's role does not allow it, the window stays as it is.
    """
    began = time.monotonic()
    usual = current = _window()

    def keep_up() -> None:
        nonlocal current
        needed = int(time.monotonic() - began) + MARGIN_SECONDS
        if current is not None and needed > current:
            with suppress(OperationFailure):
                _set_window(current := needed + MARGIN_SECONDS)

    keep_up()
    try:
        yield keep_up
    finally:
        if usual is not None and current != usual:
            with suppress(PyMongoError):
                _set_window(usual)


def _window() -> int | None:
    with suppress(OperationFailure), detached():
        return int(client().admin.command({"getParameter": 1, WINDOW: 1})[WINDOW])
    return None


def _set_window(seconds: int) -> None:
    with detached():
        client().admin.command({"setParameter": 1, WINDOW: seconds})
