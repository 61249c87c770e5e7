"""Parsing a file in a process of its own, so that no file can exhaust the jobs or a web worker."""

import os
import pickle
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

import psutil

from app.errors import InvalidError
from app.importing.problems import Problem

MOST_MEMORY = 384 * 2**20
# A CSV file up to this size cannot cost much more than starting a process would.
SMALL_FILE = 2**15
WATCH_SECONDS = 0.05

Parser = Callable[..., Iterable[object]]
_OUT_OF_MEMORY = 3


class Limits(NamedTuple):
    seconds: int
    size: int
    """Of the output, in bytes. In a workbook, a million cells can share one long text."""
    on_wait: Callable[[], None] = lambda: None
    """Is called while the parser runs, and may raise to give up."""


class Output:
    """What a parser yielded, and then the error at which it stopped. It can be read any number of times."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __iter__(self) -> Iterator[Any]:
        with self._path.open("rb") as file:
            while file.peek(1):
                if isinstance(item := pickle.load(file), Problem):
                    raise item.as_error()
                yield item


@contextmanager
def parsed(parser: Parser, path: Path, *arguments: object, limits: Limits | None) -> Iterator[Output]:
    """Memory is capped even without `limits`."""
    with TemporaryDirectory() as folder:
        with (output := Path(folder, "output")).open("wb") as file:
            if _is_small_text(path):
                _write(parser(path, *arguments), file)
            else:
                (call := Path(folder, "call")).write_bytes(pickle.dumps((parser, (path, *arguments))))
                _run(call, file, limits)
        yield Output(output)


def _is_small_text(path: Path) -> bool:
    return path.stat().st_size <= SMALL_FILE and not path.read_bytes().startswith(b"PK")


def _write(items: Iterable[object], file: IO[bytes]) -> None:
    try:
        for item in items:
            pickle.dump(item, file)
    except InvalidError as error:
        pickle.dump(Problem.of(None, error), file)


def _run(call: Path, file: IO[bytes], limits: Limits | None) -> None:
    seconds = limits.seconds if limits else 0
    command = [sys.executable, "-P", "-m", __name__, str(call), str(MOST_MEMORY), str(seconds)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    deadline = time.monotonic() + seconds
    # In a session of its own, so that a Ctrl-C stops it by way of this process.
    with subprocess.Popen(command, stdout=file, env=environment, start_new_session=True) as child:
        try:
            while _is_running(child):
                if limits:
                    limits.on_wait()
                if _memory_of(child) > MOST_MEMORY:  # macOS does not enforce the child's own limit.
                    raise _too_costly(f"{MOST_MEMORY >> 20} MiB of memory")
                if limits and time.monotonic() > deadline:
                    raise _too_costly(f"{limits.seconds} seconds")
                if limits and os.fstat(file.fileno()).st_size > limits.size:
                    raise _too_costly(f"{limits.size >> 20:,} MiB of disk")
        finally:
            child.kill()
    if child.returncode == _OUT_OF_MEMORY:
        raise _too_costly(f"{MOST_MEMORY >> 20} MiB of memory")
    if child.returncode:
        raise ChildProcessError(f"The reader of a file ended with status {child.returncode}.")


def _is_running(child: subprocess.Popen[bytes]) -> bool:
    with suppress(subprocess.TimeoutExpired):
        child.wait(WATCH_SECONDS)
    return child.returncode is None


def _memory_of(child: subprocess.Popen[bytes]) -> int:
    with suppress(psutil.Error):
        return int(psutil.Process(child.pid).memory_info().rss)
    return 0


def _too_costly(limit: str) -> InvalidError:
    return InvalidError(
        f"Reading this file takes more than {limit}. Save only its table, as CSV, or split it.",
        "FILE_TOO_COSTLY",
    )


def _serve(call: Path, memory: int, seconds: int) -> None:
    """Its own limits hold even if its parent is killed."""
    parser, arguments = pickle.loads(call.read_bytes())
    os.nice(10)
    address_space = psutil.Process().memory_info().vms + memory
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (address_space, address_space))
    with suppress(ValueError, OSError):
        if seconds:
            resource.setrlimit(resource.RLIMIT_CPU, (2 * seconds, 2 * seconds))
    try:
        _write(parser(*arguments), sys.stdout.buffer)
    except MemoryError:
        os._exit(_OUT_OF_MEMORY)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
