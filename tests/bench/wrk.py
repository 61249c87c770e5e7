"""Load from wrk."""

import json
import signal
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

SCRIPT = Path(__file__).with_name("load.lua")
CONNECTIONS = 32
EVENTS = "/v1/events"  # As in the script.


@dataclass(frozen=True)
class Load:
    """`path` and `event` are templates; see the script."""

    path: str
    token: str = ""
    members: int = 1
    pages: int = 1
    event: str = ""
    events: int = 1
    connections: int = CONNECTIONS
    pace: int = 0
    """Requests a second, if not as many as it can."""
    tokens: Path | str = ""
    """A file of member tokens, from which each request takes one."""
    every: int = 1
    """With an event and more than 1, only one request in so many sends it, and the rest read the path."""
    address: str = ""
    """Of another server than Laurel."""

    def using(self, **changes):
        return replace(self, **changes)


@dataclass
class Figures:
    requests: int = 0
    seconds: float = 0
    median_ms: float = 0
    p99_ms: float = 0

    @property
    def rate(self):
        return self.requests / self.seconds

    @classmethod
    def middle(cls, rounds):
        """The median of each figure, with the requests of one second."""
        return cls(
            median(each.rate for each in rounds),
            1,
            median(each.median_ms for each in rounds),
            median(each.p99_ms for each in rounds),
        )


def measure(address, load, seconds):
    with _start(address, load, seconds) as process:
        return _figures(process, load)


@contextmanager
def alongside(address, load):
    """Keep up a load for as long as the block runs. The figures are filled in at its end."""
    figures = Figures()
    with _start(address, load, 3600) as process:
        try:
            yield figures
        finally:
            process.send_signal(signal.SIGINT)
        vars(figures).update(vars(_figures(process, load)))


def _start(address, load, seconds):
    headers = ("Content-Type: application/json", f"Authorization: Bearer {load.token}")
    options = [f"-c{load.connections}", "-t1", f"-d{seconds}s", "--timeout=60s", f"-s{SCRIPT}"]
    arguments = (
        time.time_ns() // 10**6 % 10**9,
        load.path,
        load.members,
        load.pages,
        load.event,
        load.events,
        load.pace,
        load.tokens,
        load.every,
    )
    address = load.address or address
    command = ["wrk", *options, *(f"-H{each}" for each in headers), address, "--", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def _figures(process, load):
    figures = json.loads(process.communicate()[0].splitlines()[-1])
    failed = figures.pop("failed")
    assert not failed, f"{failed} of {figures['requests']} requests for {load.path} failed."
    return Figures(**figures)
