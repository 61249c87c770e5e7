"""`laurel serve` and the other commands as real processes."""

import json
import os
import re
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.support.api import Api
from tests.support.ports import reserved_port
from tests.support.transport import OverNetwork

LAUREL = str(Path(sys.executable).with_name("laurel"))
PATIENCE_SECONDS = 180


def wait_until(condition, what="the condition"):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.05)
    return value


def ending_in(seconds):
    """Settings for a board that ends that soon. Times go by the minute, so its zone makes up the seconds."""
    end = (datetime.now(UTC) + timedelta(seconds=seconds)).replace(microsecond=0)
    wall = end + timedelta(seconds=-end.second % 60)
    if (wall.hour, wall.minute) == (23, 59):  # That one means the end of the day.
        wall += timedelta(minutes=1)
    return {
        "timeZone": (wall - end).total_seconds() / 60,
        "startDate": str(wall.date() - timedelta(days=1)),
        "endDate": str(wall.date()),
        "endTime": {"hours": wall.hour % 12 or 12, "minutes": wall.minute, "ampm": f"{wall:%p}"},
    }


class Server:
    """`with Server(tmp_path, "--no-jobs", mongodb_uri=uri) as server`: keywords are LAUREL_* settings.

    Without `mongodb_uri` it starts its own database in `folder`. It goes by the real clock.
    """

    def __init__(self, folder, *options, command=(LAUREL,), port=None, **settings):
        self.port = port or reserved_port()
        self.address = f"http://127.0.0.1:{self.port}"
        self.transport = OverNetwork(self.address)
        self._folder, self._command, self._options = folder, command, options
        settings = {"data_dir": folder / "data", **settings}
        self.environment = os.environ | {
            f"LAUREL_{name.upper()}": str(value) for name, value in settings.items()
        }

    def __enter__(self):
        self._folder.mkdir(parents=True, exist_ok=True)
        serve = [*self._command, "serve", "--port", str(self.port), "--workers", "1", *self._options]
        with self._file("out").open("w") as out, self._file("log").open("w") as log:
            self.process = subprocess.Popen(
                serve,
                env=self.environment,
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=log,
            )
        try:
            wait_until(lambda: "is serving" in self.output or self.process.poll() is not None, "the server")
            assert self.process.poll() is None, self.log
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(PATIENCE_SECONDS)

    @property
    def output(self):
        return self._file("out").read_text()

    @property
    def log(self):
        return self._file("log").read_text()

    def printed(self, label):
        """A value from the greeting, such as "API key" or "Staff password"."""
        return re.search(rf"^  {label} +(\S+)$", self.output, re.MULTILINE)[1]

    def first_api(self):
        """The community that a first start makes."""
        return Api(self.transport, self.printed("Community id"), self.printed("API key"))

    def new_api(self):
        """A new community with the numerical field `points`."""
        created = json.loads(self.run("community", "create", "Test community", "--json").stdout)
        api = Api(self.transport, created["communityId"], created["apiKey"])
        api.field("points")
        return api

    def run(self, *arguments, **options):
        """Another command, with the same settings."""
        return subprocess.run(
            [*self._command, *arguments],
            env=self.environment,
            cwd=self._folder,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            **options,
        )

    def _file(self, kind):
        return self._folder / f"serve-{self.port}.{kind}"
