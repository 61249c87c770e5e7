"""`laurel serve`."""

import fcntl
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click

from app.cli.processes import kept_running, serve_http
from app.cli.welcome import found_if_needed, greeting
from app.errors import SetupError
from app.logs import start_logging
from app.maintenance.startup import open_database
from app.settings import settings

MOST_WORKERS_BY_DEFAULT = 4


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", default=8000, show_default=True, type=click.IntRange(0, 65_535), help="0 picks a free one."
)
@click.option("--workers", type=click.IntRange(1, 256), help="Web processes.  [default: one a core, up to 4]")
@click.option("--no-jobs", is_flag=True, help="Leave the jobs to `laurel jobs start`.")
@click.option("--demo", is_flag=True, help="Add a community with members, live boards and paid history.")
def serve(host: str, port: int, workers: int | None, no_jobs: bool, demo: bool) -> None:
    """Run the database, the API and the jobs. LAUREL_DATA_DIR names the folder for the data."""
    # Until the web server takes the signals over, unwind so that what has been started is stopped.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    start_logging()
    with ExitStack() as stack:
        database = stack.enter_context(open_database())
        if database:
            stack.enter_context(_sole_server(database.folder))
        ip, port = _free_address(host, port)
        address = settings().public_url or f"http://{f'[{host}]' if ':' in host else host}:{port}"
        text = greeting(address, found_if_needed(demo))
        stack.enter_context(kept_running(database, with_jobs=not no_jobs))
        stack.enter_context(_printed_once_listening(text, ip, port))
        serve_http(ip, port, workers or min(os.cpu_count() or 1, MOST_WORKERS_BY_DEFAULT))


@contextmanager
def _sole_server(folder: Path) -> Iterator[None]:
    with (folder / "serve.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SetupError(
                f"Another `laurel serve` is already running on the data folder {folder}. "
                "Stop it, or set LAUREL_DATA_DIR to another folder."
            ) from None
        yield


def _free_address(host: str, port: int) -> tuple[str, int]:
    """Granian would share a busy port with another of its kind, and say nothing."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as listener:
            ip, chosen, *_ = listener.getsockname()
            return ip, chosen
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise SetupError(
            f"Laurel cannot listen on {host} port {port}: {cause}. Choose another with --port or --host."
        ) from None


@contextmanager
def _printed_once_listening(text: str, ip: str, port: int) -> Iterator[None]:
    """Printed in any case, because it may hold credentials."""
    finished = threading.Event()

    def wait_and_print() -> None:
        while not finished.is_set():
            try:
                socket.create_connection((ip, port), timeout=1).close()
                break
            except OSError:
                time.sleep(0.05)
        click.echo(text)

    printer = threading.Thread(target=wait_and_print)
    printer.start()
    try:
        yield
    finally:
        finished.set()
        printer.join()


COMMANDS = (serve,)
