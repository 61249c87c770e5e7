"""The processes of `laurel serve`: web workers, the jobs, and a watch over the jobs and the database."""

import logging
import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from typing import Any

from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server import Server
from werkzeug.utils import import_string

from app.cli.jobs import jobs
from app.errors import SetupError
from app.gc_settings import tune_gc
from app.http.draining import LONGEST_GOODBYE_SECONDS
from app.storage.embedded import EmbeddedServer
from app.storage.open_files import allow_open_files

# All but 32 of them may be asleep, each with a page of the public board that waits for its batch.
THREADS_PER_WORKER = 160
# Idle ones count too. The kernel chooses the worker, so each can hold what the whole server should.
CONNECTIONS_PER_WORKER = 16_384
# What a worker keeps for the database, templates and temporary files.
OTHER_FILES = 256
WATCH_SECONDS = 1
SHARED_MEMORY = "/dev/shm"

log = logging.getLogger(__name__)


def serve_http(host: str, port: int, workers: int, application: str = "app.wsgi:app") -> None:
    """Serve until SIGINT or SIGTERM, then let the requests in flight finish."""
    # A fork would inherit this process's database connections and locks.
    multiprocessing.set_start_method("spawn", force=True)
    server = Server(
        application,
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        workers=workers,
        blocking_threads=THREADS_PER_WORKER,
        backpressure=_make_room_for_connections(),
        respawn_failed_workers=True,
        workers_kill_timeout=LONGEST_GOODBYE_SECONDS,
        log_level=LogLevels.error,
        log_dictconfig={"loggers": {}},  # Its own handlers would write plain text to standard output.
    )
    # Each worker counts its requests in a file here, so that any one of them can report the sum.
    with tempfile.TemporaryDirectory(prefix="laurel-metrics-", dir=_memory_folder()) as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        server.serve(target_loader=_load_in_worker)


@contextmanager
def kept_running(database: EmbeddedServer | None, with_jobs: bool) -> Iterator[None]:
    """Start the jobs, and start them and the embedded database again should either die."""
    finished = threading.Event()
    scheduler = _start_jobs() if with_jobs else None

    def watch() -> None:
        nonlocal scheduler
        while not finished.wait(WATCH_SECONDS):
            try:
                if database and database.process() is None:
                    log.warning("MongoDB has stopped, and is being started again.")
                    database.ensure_running()
            except SetupError as error:
                log.error(error.detail)
            # It ends cleanly only when it is told to, as by the Ctrl-C that is also stopping this process.
            if scheduler and scheduler.exitcode:
                log.warning("The jobs have stopped, and are being started again.")
                scheduler = _start_jobs()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
        if scheduler:
            _stop(scheduler)


def _memory_folder() -> str | None:
    """The counts are mapped into memory, so on a full disk the next new one would kill its worker."""
    return SHARED_MEMORY if os.access(SHARED_MEMORY, os.W_OK) else None


def _make_room_for_connections() -> int:
    """Raise the limit on open files, which workers inherit, and return how many connections fit under it."""
    wanted = CONNECTIONS_PER_WORKER + OTHER_FILES
    soft = allow_open_files(wanted)
    room = max(soft - OTHER_FILES, soft // 2)
    if soft < wanted:
        log.warning(
            "Open files are limited to %d, so each worker holds only %d connections. Raise the limit to %d.",
            soft,
            room,
            wanted,
        )
    return room


def _start_jobs() -> BaseProcess:
    process = multiprocessing.get_context("spawn").Process(target=_run_jobs, name="jobs")
    process.start()
    return process


def _stop(process: BaseProcess) -> None:
    process.terminate()
    process.join(LONGEST_GOODBYE_SECONDS)
    process.kill()  # Every step of a job can be repeated, so cutting a long one short loses nothing.
    process.join()


def _run_jobs() -> None:
    _end_with_parent()
    tune_gc()
    jobs(["start"], standalone_mode=False)


def _load_in_worker(application: str) -> Any:
    _end_with_parent()
    return import_string(application)


def _end_with_parent() -> None:
    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=wait, daemon=True).start()
