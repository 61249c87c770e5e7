"""What an operator meets: several workers behind a proxy, stopping, and starts that cannot work."""

import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import psutil
import pytest
from pymongo import MongoClient

from app.storage.binaries import mongodb_program
from app.storage.format import FORMAT
from tests.support.databases import another_database
from tests.support.metrics import scrape
from tests.support.ports import reserved_port
from tests.support.server import PATIENCE_SECONDS, Server, wait_until

TOKEN = "for-prometheus"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    settings = {
        "metrics_token": TOKEN,
        "trusted_proxies": "127.0.0.1",
        "public_url": "https://laurel.example.com",
    }
    with Server(tmp_path_factory.mktemp("operating"), "--workers", "2", "--no-jobs", **settings) as running:
        yield running


def refusal(result):
    """The one sentence that a command failed with."""
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    return line


def test_metrics_add_up_the_requests_of_every_worker(server):
    api, sent = server.first_api(), 0
    workers = psutil.Process(server.process.pid).children()
    folder = next(filter(None, (each.environ().get("PROMETHEUS_MULTIPROC_DIR") for each in workers)))

    def have_both_answered():
        nonlocal sent
        sent += api.get("/healthz").status == 200
        return len(list(Path(folder).glob("counter*"))) == 2

    def counted():
        return scrape(api, TOKEN).get(("laurel_http_requests_total", "GET", "/healthz", "200"), 0)

    wait_until(have_both_answered)
    assert {counted() for _ in range(8)} == {sent}


def test_the_log_is_json_with_the_true_client_and_no_secret(server):
    api = server.first_api()
    api.get("/v1/community", headers={"X-Request-Id": "traced", "X-Forwarded-For": "192.0.2.1, 203.0.113.7"})
    (line,) = (each for each in map(json.loads, server.log.splitlines()) if each.get("requestId") == "traced")
    assert (line["client"], line["status"]) == ("203.0.113.7", 200)
    assert api.token not in server.log


def test_one_clients_failed_logins_lock_out_no_other_behind_the_same_proxy(server):
    def log_in(password, address):
        body = {"username": server.printed("Staff username"), "password": password}
        return server.transport.send("POST", "/console/v1/login", body, {"X-Forwarded-For": address}).status

    made_up = [f"192.0.2.{number}, 203.0.113.7" for number in range(6)]
    assert [log_in("a wrong guess", chain) for chain in made_up] == [401] * 5 + [429]
    assert log_in(server.printed("Staff password"), "203.0.113.8") == 200


@pytest.mark.parametrize(
    ("path", "is_chunked", "status", "words"),
    [
        ("/v1/events", False, 413, "larger than the limit"),
        ("/v1/events", True, 413, "larger than the limit"),
        ("/console/v1/login", False, 400, "larger than the limit"),
        ("/v1/nowhere", False, 404, "no such route"),
    ],
)
def test_a_client_that_sends_all_of_a_huge_body_can_read_the_refusal(server, path, is_chunked, status, words):
    megabytes = [b" " * 2**20] * 50
    headers = {"Authorization": f"Bearer {server.printed('API key')}"}
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE_SECONDS)) as connection:
        connection.request("POST", path, megabytes if is_chunked else b"".join(megabytes), headers)
        reply = connection.getresponse()
        assert (reply.status, words in reply.read().decode()) == (status, True)


def test_a_huge_body_is_refused_before_it_is_sent(server):
    headers = {"Authorization": f"Bearer {server.printed('API key')}", "Content-Length": 10**9}
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE_SECONDS)) as connection:
        connection.request("POST", "/v1/events", headers=headers)
        assert json.load(connection.getresponse())["meta"]["code"] == "BODY_TOO_LARGE"


def test_a_second_serve_on_one_folder_is_refused_and_harms_nothing(server):
    assert "Another `laurel serve` is already running" in refusal(server.run("serve", "--port", "0"))
    assert server.first_api().get("/v1/community").status == 200


def test_a_busy_port_is_named(server, mongodb_uri, tmp_path):
    second = Server(tmp_path, mongodb_uri=another_database(mongodb_uri))
    message = refusal(second.run("serve", "--port", str(server.port)))
    assert f"port {server.port}: Address already in use. Choose another with --port" in message


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    message = refusal(Server(tmp_path, data_dir=tmp_path / "file/data").run("serve"))
    assert f"cannot write to its data folder {tmp_path}/file/data" in message
    assert "LAUREL_DATA_DIR" in message


def test_a_server_that_is_no_replica_set_is_named(tmp_path):
    port = reserved_port()
    uri = f"mongodb://127.0.0.1:{port}/laurel"
    command = [mongodb_program("mongod"), "--dbpath", tmp_path, "--port", str(port), "--nounixsocket"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as standalone:
        try:
            with MongoClient(uri, serverSelectionTimeoutMS=PATIENCE_SECONDS * 1000) as client:
                client.admin.command("ping")
            message = refusal(Server(tmp_path, mongodb_uri=uri).run("serve"))
        finally:
            standalone.kill()
    assert "not a replica set" in message
    assert "--replSet" in message


def test_nodes_that_start_at_once_on_a_new_database_all_come_up(mongodb_uri, tmp_path):
    uri = another_database(mongodb_uri)
    node = Server(tmp_path, mongodb_uri=uri)
    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(lambda name: node.run("community", "create", name, "--json"), "abc"))
    assert [each.stderr for each in results] == [""] * 3
    assert len({json.loads(each.stdout)["communityId"] for each in results}) == 3
    with MongoClient(uri) as client:
        assert client.get_database().format.distinct("version") == [FORMAT]


def test_a_request_in_flight_finishes_on_sigterm(tmp_path):
    body = b'{"username": "ann"}'
    with Server(tmp_path) as server, socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(
            "POST /v1/users HTTP/1.1\r\nHost: laurel\r\n"
            f"Authorization: Bearer {server.printed('API key')}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"
            "Expect: 100-continue\r\n\r\n".encode()
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
        server.process.terminate()
        with pytest.raises(subprocess.TimeoutExpired):
            server.process.wait(1)
        connection.sendall(body)
        assert connection.recv(100).startswith(b"HTTP/1.1 201")
        assert server.process.wait(PATIENCE_SECONDS) == 0
