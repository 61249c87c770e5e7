"""Child processes for tables of any size, and work that tests give them."""

import os
import threading
from contextlib import contextmanager

import pytest

from app.standings import replay
from app.storage import child_processes
from app.storage.connection import database


@contextmanager
def sharing(events_in_range=3):
    """Yields the children that are started in the block. All must have ended with it."""
    children, start = [], child_processes._start

    def noted(pipe):
        children.append(start(pipe))
        return children[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(replay, "SHARED_FROM", 1)
        patch.setattr(replay, "EVENTS_IN_RANGE", events_in_range)
        patch.setattr(child_processes, "usable_cores", lambda: 2)
        patch.setattr(child_processes, "_alone_until", float("-inf"))
        patch.setattr(child_processes, "_start", noted)
        yield children
    assert [child for child in children if child.returncode is None] == []


def with_pid(part):
    return [(part, os.getpid())]


def count_of(collection):
    return [database()[collection].count_documents({})]


def never_ending(_part):
    print(os.getpid(), flush=True)
    threading.Event().wait()
