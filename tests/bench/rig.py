"""What the benchmark measures: one database, one server, and the jobs when they are wanted."""

import json
import os
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count, takewhile

import psutil
from bson import ObjectId
from pymongo import MongoClient

from app.storage.embedded import EmbeddedServer
from tests.bench import wrk
from tests.support.api import Api
from tests.support.mail import MailServer
from tests.support.ports import reserved_port
from tests.support.server import LAUREL, wait_until
from tests.support.transport import OverNetwork

WORKERS = 2
# The limiter stays in the path of every request, with a limit that no load reaches.
RATE_LIMIT = "10000000/minute"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    own_megabytes: float
    """Without its child processes, which only large work starts."""


class Rig(ExitStack):
    def __init__(self, folder, seconds, rounds):
        super().__init__()
        self.folder, self.seconds, self.rounds = folder, seconds, rounds
        self.port = reserved_port()
        self.address = f"http://127.0.0.1:{self.port}"
        self.transport = OverNetwork(self.address)

    def __enter__(self):
        uri = self.enter_context(EmbeddedServer(self.folder)).uri
        self.database = self.enter_context(MongoClient(uri, w="majority")).get_default_database()
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("LAUREL_")}
        self.mail_server = self.enter_context(MailServer())
        self.environment = (
            inherited
            | self.mail_server.environment
            | {
                "LAUREL_MONGODB_URI": uri,
                "LAUREL_RATE_LIMIT": RATE_LIMIT,
                "LAUREL_WEBHOOKS_ALLOW_PRIVATE": "on",
            }
        )
        self._log = self.enter_context((self.folder / "laurel.log").open("w"))
        self.server = self.enter_context(
            self.running(LAUREL, "serve", "--no-jobs", "--port", str(self.port), "--workers", str(WORKERS))
        )
        wait_until(self._is_ready, "the server")
        return self

    def new_api(self):
        created = json.loads(
            subprocess.check_output([LAUREL, "community", "create", "Bench", "--json"], env=self.environment)
        )
        api = Api(self.transport, created["communityId"], created["apiKey"])
        api.field("points")
        return api

    def scheduler(self):
        return self.running(LAUREL, "jobs", "start")

    def run(self, *arguments, on_one_core=False):
        """Run a `laurel` command to its end, and say what that took."""
        start, peak, own_peak, children = time.perf_counter(), 0, 0, []
        with psutil.Popen(
            [LAUREL, *arguments], env=self.environment, stdout=self._log, stderr=self._log
        ) as process:
            if on_one_core:
                process.cpu_affinity(process.cpu_affinity()[:1])
            for look in takewhile(lambda _: process.poll() is None, count()):
                with suppress(psutil.NoSuchProcess):
                    if look % 10 == 0:  # It reads every process of the machine.
                        children = process.children()
                    own_peak = max(own_peak, process.memory_info().rss)
                    peak = max(peak, own_peak, sum(each.memory_info().rss for each in (process, *children)))
                time.sleep(0.05)
        assert process.returncode == 0, f"laurel {arguments[0]} failed; see {self._log.name}."
        return Cost(time.perf_counter() - start, peak / 2**20, own_peak / 2**20)

    def measure(self, load, seconds=None):
        """Every event that a load sends must be stored, or a quick refusal would pass for speed."""
        before = self._events()
        figures = wrk.measure(self.address, load, seconds or self.seconds)
        if (load.path == wrk.EVENTS or load.every > 1) and not load.address:
            # In a mixed load, all the requests that the end cut off may have been writes.
            writes = figures.requests // load.every - (load.connections if load.every > 1 else 0)
            assert self._events() - before >= writes * load.events, "Events were refused."
        return figures

    def compare(self, **loads):
        """The loads take turns, so that a slow spell of the machine falls on them alike."""

        def turn(load, seconds=None):
            figures = self.measure(load, seconds)
            time.sleep(figures.p99_ms / 1000)  # The requests that were cut off would slow the next load.
            return figures

        for load in loads.values():
            turn(load, seconds=1)
        rounds = [[turn(load) for load in loads.values()] for _ in range(self.rounds)]
        return dict(zip(loads, map(wrk.Figures.middle, zip(*rounds, strict=True)), strict=True))

    def count(self, collection, api, **conditions):
        return self.database[collection].count_documents({"community": ObjectId(api.community), **conditions})

    def _events(self):
        return self.database.events.estimated_document_count()

    def _is_ready(self):
        assert self.server.poll() is None, f"The server stopped; see {self._log.name}."
        with suppress(OSError):
            return self.transport.send("GET", "/readyz").status == 200

    @contextmanager
    def running(self, *command, **variables):
        environment = self.environment | variables
        with subprocess.Popen(command, env=environment, stdout=self._log, stderr=self._log) as process:
            try:
                yield process
            finally:
                process.terminate()
