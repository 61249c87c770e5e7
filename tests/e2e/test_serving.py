"""The real server and scheduler, by the real clock."""

import signal

import psutil

from app.storage.embedded import EmbeddedServer
from tests.support.api import paying
from tests.support.server import Server, ending_in, wait_until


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
    server = Server(tmp_path)
    with server:
        api = server.first_api()
        api.field("points")
        board = api.board()

    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        with server:
            assert api.token not in server.output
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


def is_ready(server):
    try:
        return server.transport.send("GET", "/readyz").status == 200
    except OSError:
        return False
