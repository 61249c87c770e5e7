"""A small filesystem in memory, which only the processes that a test starts on it can see."""

import errno
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

# It lasts until its standard input is closed.
_MOUNT = 'mount -t tmpfs -o "size=$0" tmpfs "$1" && echo mounted && exec cat'


class Disk:
    def __init__(self, folder, size, holder):
        self.folder, self._size = folder, size
        self.command = ("nsenter", f"--target={holder}", "--user", "--mount", "--preserve-credentials")
        self.from_outside = Path(f"/proc/{holder}/root{folder}")

    @contextmanager
    def full(self):
        assert shutil.disk_usage(self.from_outside).total == self._size, "This is not the test's own disk."
        ballast = self.from_outside / "ballast"
        try:
            self.top_up()
            yield
        finally:
            ballast.unlink()

    def top_up(self):
        with (self.from_outside / "ballast").open("ab", buffering=0) as ballast:
            try:
                while ballast.tell() < self._size:
                    ballast.write(bytes(2**20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise


@contextmanager
def small_disk(folder, megabytes):
    """Put `command` before a program that is to see it at `folder`."""
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        pytest.skip("A disk of the test's own needs Linux's unshare and nsenter.")
    folder.mkdir()
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", _MOUNT, f"{megabytes}m", folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("This system does not let a user mount a filesystem of their own.")
        yield Disk(folder, megabytes * 2**20, holder.pid)
