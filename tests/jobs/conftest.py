from contextlib import contextmanager
from threading import Thread

import pytest

from jobs.runner import run_until_stopped
from jobs.tasks import stopping


@pytest.fixture
def scheduler(time):
    """`with scheduler():` ticks in this process."""

    @contextmanager
    def ticking():
        thread = Thread(target=run_until_stopped)
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            thread.join()
            stopping.clear()

    return ticking
