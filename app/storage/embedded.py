"""The MongoDB server that Laurel runs over its data folder when it is given no other.

Every command on a folder shares one server: the first starts it, and the last to leave stops it.
"""

import fcntl
import os
import secrets
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import psutil
from pymongo import MongoClient
from pymongo.errors import ConnectionFailure, OperationFailure

from app.errors import SetupError
from app.storage.binaries import mongodb_program
from app.storage.connection import DEFAULT_DATABASE, Raw
from app.storage.open_files import allow_open_files
from app.storage.outages import is_disk_full

HOST = "127.0.0.1"
NAME = "laurel"
START_SECONDS = 120
# MongoDB sets aside a journal file of this size as it starts.
ROOM_TO_START = 100 * 2**20
# Each collection, index and connection takes one, and the server aborts when it runs out.
# The first is what MongoDB asks for, and the second is enough for one `laurel serve`.
OPEN_FILES, FEWEST_OPEN_FILES = 64_000, 1_024
TRANSACTION_SECONDS = 12
AUTHENTICATION_FAILED, ALREADY_INITIALIZED = 18, 23
# If glibc leaves restartable sequences to MongoDB 8's allocator, the server crashes on Linux 6.19 and
# later, or refuses to start there (SERVER-121912).
GLIBC_KEEPS_RSEQ = "glibc.pthread.rseq=1"


class EmbeddedServer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._data = folder / "mongodb"
        self._log = folder / "mongodb.log"
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        with self._writing():
            self._data.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._users = (self.folder / "users.lock").open("w")
        try:
            self.ensure_running()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with self._alone(), self._users, suppress(BlockingIOError, psutil.NoSuchProcess):
            fcntl.flock(self._users, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if process := self.process():
                process.terminate()
                while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.05)
        if self._child and self._child.poll() is None:
            # Others still use it, and the last of them stops it.
            self._child.returncode = 0

    @property
    def uri(self) -> str:
        server = f"{NAME}:{self._secret('password')}@{self._address()}"
        return f"mongodb://{server}/{DEFAULT_DATABASE}?authSource=admin&directConnection=true"

    def process(self) -> psutil.Process | None:
        with suppress(OSError, ValueError, psutil.Error):
            process = psutil.Process(int((self._data / "mongod.lock").read_text()))
            if str(self._data) in process.cmdline():
                return process
        return None

    def ensure_running(self) -> None:
        with self._alone():
            fcntl.flock(self._users, fcntl.LOCK_SH)
            # One that is found running may end during the wait, and nobody else can start it meanwhile.
            if self._becomes_writable(lambda: self.process() is not None):
                return
            if self.process() is None:
                child = self._start()
                if self._becomes_writable(lambda: child.poll() is None or self.process() is not None):
                    return
        if shutil.disk_usage(self.folder).free < ROOM_TO_START:  # Then its log may say nothing.
            raise self._no_room()
        raise SetupError(
            f"MongoDB did not start; its log is {self._log}. "
            "To use a server of your own, set LAUREL_MONGODB_URI to a MongoDB 8 replica set."
        )

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if is_disk_full(error):
                raise self._no_room() from None
            raise SetupError(
                f"Laurel cannot write to its data folder {self.folder}: {error.strerror}. "
                "Set LAUREL_DATA_DIR to a folder that you can write to."
            ) from None

    def _no_room(self) -> SetupError:
        return SetupError(f"The disk of the data folder {self.folder} is full. Make room on it.")

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with (self.folder / "start.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _start(self) -> subprocess.Popen[bytes]:
        if (allowed := allow_open_files(OPEN_FILES)) < FEWEST_OPEN_FILES:
            raise SetupError(
                f"Open files are limited to {allowed}, and MongoDB needs at least {FEWEST_OPEN_FILES}. "
                f"Raise the hard limit (`ulimit -Hn`, or LimitNOFILE under systemd) to {OPEN_FILES}."
            )
        with self._writing():
            self._secret("keyfile")
            self._secret("password")
            port = self._choose_port()
        options = {
            "dbpath": self._data,
            "bind_ip": HOST,
            "port": port,
            "replSet": NAME,
            "keyFile": self.folder / "keyfile",
            "oplogSize": 1024,
            "slowms": 2000,
            "setParameter": f"transactionLifetimeLimitSeconds={TRANSACTION_SECONDS}",
        }
        command = [str(mongodb_program("mongod")), "--quiet", "--nounixsocket"]
        command += [word for name, value in options.items() for word in (f"--{name}", str(value))]
        tunables = ":".join(filter(None, [os.environ.get("GLIBC_TUNABLES"), GLIBC_KEEPS_RSEQ]))
        if self._child:
            self._child.wait()
        with self._log.open("w") as log:
            # Its own session keeps Ctrl-C from it until the requests in flight have finished.
            self._child = subprocess.Popen(
                command,
                env=os.environ | {"GLIBC_TUNABLES": tunables},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self._child

    def _choose_port(self) -> int:
        """The port of last time if it is free, so that clients need not connect anew."""
        record = self.folder / "port"
        try:
            listener = socket.create_server((HOST, int(record.read_text())))
        except (OSError, ValueError):
            listener = socket.create_server((HOST, 0))
        with listener:
            port: int = listener.getsockname()[1]
        _write_whole(record, str(port))
        return port

    def _becomes_writable(self, is_alive: Callable[[], bool]) -> bool:
        deadline = time.monotonic() + START_SECONDS
        while is_alive() and time.monotonic() < deadline:
            with suppress(ConnectionFailure, OperationFailure):
                if self._advance_setup():
                    return True
            time.sleep(0.1)
        return False

    def _advance_setup(self) -> bool:
        """Take whichever step is missing, so that a start cut off halfway is finished by the next."""
        members = [{"_id": 0, "host": self._address()}]
        try:
            with MongoClient[Raw](self.uri, serverSelectionTimeoutMS=500) as owner:
                config = owner.admin.command("replSetGetConfig")["config"]
                if config["members"][0]["host"] != self._address():
                    owner.admin.command("replSetReconfig", config | {"members": members}, force=True)
                return bool(owner.admin.command("hello")["isWritablePrimary"])
        except OperationFailure as error:
            if error.code != AUTHENTICATION_FAILED:
                raise
        with MongoClient[Raw](f"mongodb://{self._address()}/?directConnection=true") as founder:
            try:
                founder.admin.command("replSetInitiate", {"_id": NAME, "members": members})
            except OperationFailure as error:
                if error.code != ALREADY_INITIALIZED:
                    raise
            founder.admin.command("createUser", NAME, pwd=self._secret("password"), roles=["root"])
        return False

    def _address(self) -> str:
        return f"{HOST}:{(self.folder / 'port').read_text()}"

    def _secret(self, name: str) -> str:
        path = self.folder / name
        if not path.exists():
            _write_whole(path, secrets.token_hex(32))
        return path.read_text()


def _write_whole(path: Path, text: str) -> None:
    """Other processes read it at any moment, and a full disk must not leave it empty."""
    draft = path.with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_text(text)
    draft.replace(path)
