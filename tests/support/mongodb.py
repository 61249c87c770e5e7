"""Replica sets and sharded clusters on loopback, made of processes that a test may kill."""

import signal
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager, suppress

from pymongo import MongoClient
from pymongo.errors import PyMongoError

from app.storage.binaries import mongodb_program
from tests.support.ports import HOST, reserved_port
from tests.support.relay import Relay

PATIENCE_SECONDS = 300
_NAMED = "--setParameter=enableTestCommands=1"


def wait_for(condition, what):
    """The first true value of `condition`, which may fail meanwhile for want of a database."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(PyMongoError):
            if value := condition():
                return value
        time.sleep(0.1)
    raise TimeoutError(f"Waited {PATIENCE_SECONDS} s for {what}.")


class MongoProcess:
    def __init__(self, folder, program, *options):
        folder.mkdir(parents=True)
        self._port = port = reserved_port()
        self.address, self._log = f"{HOST}:{port}", folder / "log"
        self._command = [mongodb_program(program), "--bind_ip", HOST, "--port", str(port), *options]
        self._command += ["--quiet", "--nounixsocket", "--setParameter=diagnosticDataCollectionEnabled=false"]
        if program == "mongod":
            self._command += [
                "--dbpath",
                folder,
                "--wiredTigerCacheSizeGB=0.25",
                "--oplogSize=256",
                "--slowms=5000",
            ]

    def __enter__(self):
        self.start()
        self.client = MongoClient(self.address, directConnection=True, serverSelectionTimeoutMS=500)
        return self

    def __exit__(self, *_):
        self.client.close()
        self.kill()

    @property
    def caller_name(self):
        """How it ends its name when it calls another member, which it gives only with `_NAMED`."""
        return f":{self._port}"

    @contextmanager
    def behind_relay(self):
        """Only the test's own `client` still reaches it directly."""
        with closing(Relay(self._port)) as self.relay:
            self.address = self.relay.address
            yield

    def start(self):
        with self._log.open("a") as log:
            # In a session of its own, as the embedded server is.
            self._process = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )

    def kill(self):
        self._process.kill()
        self._process.wait()

    def pause(self):
        self._process.send_signal(signal.SIGSTOP)

    def wake(self):
        self._process.send_signal(signal.SIGCONT)

    def command(self, *arguments, **options):
        return self.client.admin.command(*arguments, **options)

    def hello(self):
        def answer():
            assert self._process.poll() is None, f"MongoDB has exited; its log is {self._log}."
            return self.command("hello")

        return wait_for(answer, f"MongoDB at {self.address}")


class ReplicaSet:
    def __init__(self, name, members):
        self.name, self.members = name, members
        self.seeds = ",".join(member.address for member in members)
        self.uri = f"mongodb://{self.seeds}/laurel?replicaSet={name}"
        self.uris = [self.uri]

    def initiate(self, **settings):
        for member in self.members:
            member.hello()
        hosts = [{"_id": number, "host": member.address} for number, member in enumerate(self.members)]
        self.members[0].command("replSetInitiate", {"_id": self.name, "members": hosts, "settings": settings})

    def primary(self, besides=None):
        candidates = [member for member in self.members if member is not besides]
        return wait_for(
            lambda: next((each for each in candidates if each.hello()["isWritablePrimary"]), None),
            "a primary",
        )

    def wait_until_whole(self):
        def is_whole():
            states = sorted(
                each["stateStr"] for each in self.primary().command("replSetGetStatus")["members"]
            )
            return states == ["PRIMARY", *["SECONDARY"] * (len(self.members) - 1)]

        wait_for(is_whole, "every member of the replica set")


class ShardedCluster:
    def __init__(self, members, routers):
        self.members, self.routers = members, routers
        self.uris = [f"mongodb://{router.address}/laurel" for router in routers]
        self.uri = self.uris[0]


@contextmanager
def replica_set(folder, size, *options, **settings):
    """Each member is behind a relay."""
    with ExitStack() as stack:
        members = _started(stack, folder, "laurel", size, _NAMED, *options).members
        for member in members:
            stack.enter_context(member.behind_relay())
        started = ReplicaSet("laurel", members)
        started.initiate(**settings)
        started.wait_until_whole()
        yield started


@contextmanager
def sharded_cluster(folder, routers, *options):
    """Two shards of one node each, of which the first is the config server too."""
    with ExitStack() as stack:
        first = _started(stack, folder, "first", 1, "--configsvr", *options)
        second = _started(stack, folder, "second", 1, "--shardsvr", *options)
        for each in (first, second):
            each.initiate()
        first.primary()
        where = f"--configdb={first.name}/{first.seeds}"
        started = [
            stack.enter_context(MongoProcess(folder / f"mongos-{number}", "mongos", where))
            for number in range(routers)
        ]
        for router in started:
            router.hello()
        second.primary()
        started[0].command("transitionFromDedicatedConfigServer")
        started[0].command("addShard", f"{second.name}/{second.seeds}", name=second.name)
        started[0].command("enableSharding", "laurel", primaryShard="config")
        yield ShardedCluster(first.members + second.members, started)


def _started(stack, folder, name, size, *options):
    members = [
        stack.enter_context(MongoProcess(folder / f"{name}-{number}", "mongod", "--replSet", name, *options))
        for number in range(size)
    ]
    return ReplicaSet(name, members)
