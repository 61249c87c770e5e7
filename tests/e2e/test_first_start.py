"""The first command, on the machines that people have."""

import resource
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from app.storage.embedded import EmbeddedServer
from app.storage.open_files import allow_open_files
from tests.support.server import LAUREL, Server

ROOT = Path(__file__).parents[2]
# The standard library is loaded first, as it would otherwise look for Windows' own modules.
AS_ON_WINDOWS = """
import hashlib, runpy, subprocess, sys, venv
sys.platform = "win32"
sys.modules.update(fcntl=None, resource=None)
"""


def limited(options):
    return ("sh", "-c", f'ulimit {options} && exec "$0" "$@"', LAUREL)


def test_four_workers_serve_under_the_limit_on_open_files_that_macos_sets(tmp_path):
    with Server(tmp_path, "--workers", "4", command=limited("-S -n 256")) as server:
        database = EmbeddedServer(tmp_path / "data").process()
        api = server.first_api()
        api.field("points")
        board = api.board()
        api.score(ann=1)

        assert board.table() == [(1, "ann", 1)]
        assert database.is_running()
        if sys.platform == "linux":  # Only there can another process's limits be read.
            soft, hard = database.rlimit(resource.RLIMIT_NOFILE)
            assert soft == min(hard, 64_000)


def test_a_hard_limit_at_which_mongodb_would_abort_is_refused_with_the_cause(tmp_path):
    done = Server(tmp_path, command=limited("-n 256")).run("community", "list")

    assert done.returncode == 1
    assert done.stderr.startswith("Error: Open files are limited to 256, and MongoDB needs at least 1024.")


def test_a_kernel_that_allows_less_than_it_reports_gives_what_it_can(monkeypatch):
    limits = [(256, resource.RLIM_INFINITY)]

    def as_macos(_, wanted):
        if wanted[0] > 24_576:
            raise ValueError("current limit exceeds maximum limit")
        limits.append(wanted)

    monkeypatch.setattr(resource, "getrlimit", lambda _: limits[-1])
    monkeypatch.setattr(resource, "setrlimit", as_macos)

    assert allow_open_files(64_000) == limits[-1][0] == 10_240


def test_every_container_may_open_as_many_files_as_mongodb_asks_for():
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]

    assert {each["ulimits"]["nofile"]["soft"] for each in services.values()} == {64_000}


def test_a_database_that_dies_while_a_process_waits_for_it_is_started_again(tmp_path, monkeypatch):
    with EmbeddedServer(tmp_path) as first:
        dying, newcomer = first.process(), EmbeddedServer(tmp_path)

        def die_instead_of_answering():
            monkeypatch.undo()
            dying.kill()

        monkeypatch.setattr(newcomer, "_advance_setup", die_instead_of_answering)
        with newcomer:
            assert newcomer.process().pid != dying.pid


@pytest.mark.parametrize(
    "start", ["runpy.run_path('run', run_name='__main__')", "import app.cli.main", "import wsgi"]
)
def test_windows_is_told_to_use_wsl(start):
    done = subprocess.run(
        [sys.executable, "-c", AS_ON_WINDOWS + start], cwd=ROOT, capture_output=True, text=True
    )

    assert done.returncode == 1
    assert done.stderr.startswith("Laurel does not run on Windows itself. Use WSL 2")
