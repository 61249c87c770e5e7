"""The real server and scheduler, by the real clock."""

import resource
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from pymongo import MongoClient

from app.storage.embedded import EmbeddedServer
from tests.support.api import paying
from tests.support.databases import another_database
from tests.support.server import LAUREL, Server, ending_in, wait_until


def processes_of(server, folder):
    root = psutil.Process(server.process.pid)
    return {root, *root.children(recursive=True), EmbeddedServer(folder / "data").process()}


def are_gone(processes):
    try:
        return not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in processes)
    except psutil.NoSuchProcess:
        return False


def test_a_period_ends_by_the_clock_and_is_paid_with_no_further_call(tmp_path):
    with Server(tmp_path) as server:
        api = server.first_api()
        api.field("points")
        api.score(ann=10, bob=20)
        board = api.board(**paying(100, 50), **ending_in(8), graceMinutes=0)

        wait_until(lambda: api.coins("bob", "ann") == [100, 50], "the prizes")

        assert board.periods() == [("all-time", "archived")]
        assert server.run("verify").returncode == 0


def test_a_signal_stops_everything_and_the_data_is_there_at_the_next_start(tmp_path):
    server, api = Server(tmp_path), None

    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        with server:
            if api:
                assert api.token not in server.output
            else:
                api = server.first_api()
                api.field("points")
                board = api.board()
            api.score(ann=1)
            started = processes_of(server, tmp_path)
            server.process.send_signal(stop)
            assert server.process.wait(60) == (-stop if stop is signal.SIGKILL else 0)
            wait_until(lambda started=started: are_gone(started), "every process to end")

    with server:
        assert board.table() == [(1, "ann", 3)]


def test_the_jobs_and_the_database_are_started_again_if_they_die(tmp_path):
    with Server(tmp_path) as server:
        api = server.first_api()
        api.field("points")
        board = api.board(**paying(100))
        api.score(ann=1)

        for process in processes_of(server, tmp_path):
            if process.pid != server.process.pid and "resource_tracker" not in " ".join(process.cmdline()):
                process.kill()

        wait_until(lambda: is_ready(server), "the server")
        board.post("/end")
        wait_until(lambda: api.coins("ann") == [100], "the prize")


def test_every_process_follows_the_database_to_another_port(tmp_path):
    with Server(tmp_path) as server, socket.socket() as squatter:
        api = server.first_api()
        api.field("points")
        board = api.board(**paying(100))
        api.score(ann=1)
        database = EmbeddedServer(tmp_path / "data")
        wait_until(lambda: has_ticked(database), "the jobs")
        # The port of last time is now one that is taken.
        squatter.bind(("127.0.0.1", 0))
        (database.folder / "port").write_text(str(squatter.getsockname()[1]))

        database.process().kill()

        with ThreadPoolExecutor(8) as callers:
            # Requests keep coming while the process changes its connection.
            list(callers.map(lambda _: wait_until(lambda: is_ready(server), "the server"), range(8)))
        assert f":{squatter.getsockname()[1]}/" not in database.uri
        wait_until(lambda: board.post("/end").status == 200, "the server")
        wait_until(lambda: api.coins("ann") == [100], "the prize")
        assert '"status":500' not in server.log


def has_ticked(database):
    with MongoClient(database.uri) as client:
        return client.get_database().heartbeats.find_one()


def test_ten_thousand_idle_connections_lock_nobody_out(mongodb_uri, tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limits[1] < 11_000:
        pytest.skip("The hard limit on open files is too low.")
    with_usual_limit = ("sh", "-c", 'ulimit -S -n 1024 && exec "$0" "$@"', LAUREL)
    server = Server(
        tmp_path, "--no-jobs", command=with_usual_limit, mongodb_uri=another_database(mongodb_uri)
    )

    def is_answered(connection):
        connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: laurel\r\n\r\n")
        return connection.recv(4_096).startswith(b"HTTP/1.1 200")

    with server, ExitStack() as stack:
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(limits[0], 11_000), limits[1]))
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        idle = []
        for number in range(1, 10_001):
            # The server closes a connection after 30 idle seconds, which must not be what makes room.
            idle.append(stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 20)))
            assert number % 500 or is_answered(idle[-1])

        assert server.first_api().get("/v1/community").status == 200
        assert all(map(is_answered, idle[::500]))


def test_mongodb_starts_on_any_kernel_with_the_tunables_of_its_own_image(tmp_path, monkeypatch):
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.pthread.rseq=0")
    compose = (Path(__file__).parents[2] / "compose.yaml").read_text()

    with EmbeddedServer(tmp_path) as database, MongoClient(database.uri) as client:
        assert client.admin.command("serverStatus")["tcmalloc"]["usingPerCPUCaches"] is False
    assert "GLIBC_TUNABLES: glibc.pthread.rseq=1" in compose


def is_ready(server):
    try:
        return server.transport.send("GET", "/readyz").status == 200
    except OSError:
        return False
