"""Two API nodes, two job workers and their database, with a calendar that can skip ahead."""

import json
import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, time, timedelta
from itertools import count, cycle

import pymongo
from bson import ObjectId
from pymongo import MongoClient
from pymongo.errors import PyMongoError

from app.storage.embedded import TRANSACTION_SECONDS
from tests.faults import launcher
from tests.faults.outages import Outages
from tests.faults.steps import Traps
from tests.support.mail import MailServer
from tests.support.mongodb import replica_set, sharded_cluster, wait_for
from tests.support.ports import HOST, reserved_port
from tests.support.receiver import receiving

# Half of MongoDB's default, so that a round spends its time on faults and not on waiting.
ELECTION_MS = 5_000
_LIFETIME = "--setParameter=transactionLifetimeLimitSeconds={}".format

# Forking from a process that has imported Laurel already makes a restart quick.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload([launcher.__name__])


class Calendar:
    """The real clock plus a shift that all nodes share. It only ever skips forward."""

    def __init__(self, folder, stored):
        self._uptime = stored["uptime"]
        (folder / "shift").write_bytes(bytes(8))
        self.shift = launcher.shared_shift(folder)

    def now(self):
        return datetime.now(UTC) + timedelta(milliseconds=self.shift.value)

    def skip_to_midnight(self, seconds_short=0.0):
        """Returns that midnight."""
        midnight = datetime.combine(self.now().date() + timedelta(days=1), time(), UTC)
        self.skip((midnight - self.now()).total_seconds() - seconds_short)
        return midnight

    def skip(self, seconds):
        skipped = max(0, int(seconds * 1000) + 1)
        # Or Laurel would take the skipped time for an outage, during which no claim's deadline runs.
        with suppress(PyMongoError), pymongo.timeout(1):
            self._uptime.update_many({}, [{"$set": {"last_beat": {"$add": ["$last_beat", skipped]}}}])
        self.shift.value += skipped


class Node:
    def __init__(self, name, deployment, uri, port=None):
        self.name, self.port, self.skew = name, port, 0
        self._deployment, self._uri, self._lives = deployment, uri, count(1)
        self.start()

    def start(self):
        self.life = f"{self.name}.{next(self._lives)}"
        uri = f"{self._uri}{'&' if '?' in self._uri else '?'}appName={self.life}"
        arguments = (self.name, self._deployment.folder, uri, self.port, self.skew)
        self.process = _processes.Process(target=launcher.run_node, args=arguments)
        self.process.start()

    def kill(self):
        self.process.kill()
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.join()

    def restart(self):
        self.kill()
        self.start()

    def wake(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGCONT)


class Deployment:
    def __init__(self, folder, database, client, stack):
        self._stack = stack
        self.folder, self.database, self.stored = folder, database, client.get_database()
        self.traps, self.calendar, self.nodes = Traps(folder / "traps"), Calendar(folder, self.stored), []
        self.outages = Outages(folder, self.stored)
        self.mail_server = stack.enter_context(MailServer())
        (folder / "mail.json").write_text(json.dumps(self.mail_server.environment))

    @property
    def addresses(self):
        return [f"http://{HOST}:{node.port}" for node in self.nodes if node.port]

    def run(self, *arguments):
        return laurel(self.database.uri, *arguments)

    def new_receiver(self):
        return self._stack.enter_context(receiving())

    def new_community(self, shard=None):
        """Its id and key. With a `shard`, communities are made until one falls on it."""
        while True:
            made = self.run("community", "create", "Faults")
            if shard is None or self.shards_of(made["communityId"], "lanes") == [shard]:
                return made

    def shards_of(self, community, collection):
        plan = self.stored[collection].find({"community": ObjectId(community)}).explain()
        return [each["shardName"] for each in plan["queryPlanner"]["winningPlan"]["shards"]]

    def node_of(self, pid):
        return next((node for node in self.nodes if node.process.pid == pid), None)

    def revive(self):
        """As a supervisor would: a node that starts while the database is away exits."""
        for node in self.nodes:
            if not node.process.is_alive():
                node.restart()

    def count(self, collection, **conditions):
        return self.stored[collection].count_documents(conditions)

    def has_closed(self, until):
        """But for boards that wait for a person to review their reports."""
        in_review = self.stored["self_reports"].distinct("metric", {"state": "pending"})
        return not self.count("boards", close_at={"$lte": until}, metrics={"$nin": in_review})

    def has_paid(self, until):
        return self.has_closed(until) and not (
            self.count("periods", payouts_stale_since={"$exists": True})
            or self.count("payouts", state="pending", empty_pool=None)
        )

    def wait_until_paid(self):
        def is_idle():
            self.revive()
            return self.has_paid(self.calendar.now())

        wait_for(is_idle, "the workers to close and pay all that is due")

    def wait_until_idle(self):
        self.wait_until_paid()
        wait_for(
            lambda: not self.count("runs", state={"$in": ["pending", "provisional"]}), "runs to be validated"
        )
        wait_for(
            lambda: not self.count("deliveries", due_at={"$lte": self.calendar.now()}), "webhooks to be sent"
        )
        wait_for(lambda: not self.count("mail", due_at={"$lte": self.calendar.now()}), "mail to be sent")

    def limit_transactions(self, seconds):
        for member in self.database.members:
            member.command("setParameter", transactionLifetimeLimitSeconds=seconds)

    @contextmanager
    def broken(self, mechanism):
        switch = self.folder / f"broken {mechanism}"
        switch.touch()
        try:
            yield
        finally:
            switch.unlink()


def laurel(uri, *arguments):
    """Run a command in a process of its own, again if the database is too busy. Returns what it prints."""

    def output():
        with ProcessPoolExecutor(1, _processes) as process:
            return process.submit(launcher.run_command, uri, [*arguments, "--json"]).result()

    return json.loads(wait_for(output, f"laurel {' '.join(arguments)} to succeed"))


@contextmanager
def on_replica_set(folder):
    timing = {"electionTimeoutMillis": ELECTION_MS, "heartbeatIntervalMillis": 500}
    with (
        replica_set(folder, 3, _LIFETIME(TRANSACTION_SECONDS), **timing) as database,
        _deployed(folder, database) as deployment,
    ):
        yield deployment


@contextmanager
def on_two_shards(folder):
    """The nodes are divided between two routers."""
    with sharded_cluster(folder, 2, _LIFETIME(TRANSACTION_SECONDS)) as database:
        laurel(database.uri, "db", "shard")
        with _deployed(folder, database) as deployment:
            yield deployment


@contextmanager
def _deployed(folder, database):
    # This builds the indexes, which is quicker once than on five nodes at the same time.
    laurel(database.uri, "jobs", "run")
    uris = cycle(database.uris)
    with (
        MongoClient(database.uri, serverSelectionTimeoutMS=500, readConcernLevel="majority") as client,
        ExitStack() as stack,
    ):
        deployment = Deployment(folder, database, client, stack)
        try:
            deployment.nodes += (Node(f"api-{n}", deployment, next(uris), reserved_port()) for n in (1, 2))
            deployment.nodes += (Node(f"worker-{n}", deployment, next(uris)) for n in (1, 2))
            yield deployment
        finally:
            for node in deployment.nodes:
                node.kill()
