"""Both contracts over the network, with two web processes that share nothing but the database."""

import json
import os
import re
import shutil
import subprocess
from functools import partial
from pathlib import Path

import pytest

from tests.support.api import Api
from tests.support.console import Console, ok
from tests.support.games import Game, board, entry
from tests.support.imports import totals
from tests.support.manual import ROOT, example, examples, write_files
from tests.support.racing import at_once
from tests.support.server import LAUREL, Server


@pytest.fixture(scope="module")
def server(_connected, mongodb_uri, tmp_path_factory):
    with Server(
        tmp_path_factory.mktemp("serve"), "--no-jobs", "--workers", "2", mongodb_uri=mongodb_uri
    ) as running:
        yield running


@pytest.fixture
def api(database, server):
    return Api.of_new_community(server.transport)


def without_times(text):
    return json.loads(re.sub(r'("updated_at_unix_ms"|"setAt"): ?\d+', r"\1: 0", text))


def last_answer(server, script, folder=ROOT, **variables):
    """Of a shell example in the manual."""
    if not (os.environ.get("CI") or all(map(shutil.which, ("curl", "jq")))):
        pytest.skip("The examples use curl and jq.")
    path = f"{Path(LAUREL).parent}{os.pathsep}{os.environ['PATH']}"
    printed = subprocess.check_output(
        ["bash", "-ec", script.replace("http://127.0.0.1:8000", server.address)],
        env=server.environment | variables | {"PATH": path, "no_proxy": "*"},
        cwd=folder,
        text=True,
    )
    return without_times(re.split(r"(?<=\})\s*(?=\{)", printed)[-1])


@pytest.mark.parametrize("page", ["console-api", "game-boards"])
def test_the_example_in_the_docs_gives_the_answer_that_it_shows(server, api, page):
    (script,), (shown,) = examples("sh", page), examples("json", page)

    assert last_answer(server, script, COMMUNITY=api.community) == without_times(shown)


def test_the_run_in_the_docs_gets_the_answer_that_they_show(server, api):
    (script,), (shown,) = examples("sh", "runs"), examples("json", "runs")

    assert last_answer(server, script, KEY=api.token) == json.loads(shown)


def test_the_upload_in_the_docs_is_imported(server, api, tmp_path):
    write_files("importing", tmp_path)

    upload = last_answer(server, example("importing", "curl"), tmp_path, KEY=api.token)["data"]
    assert server.run("jobs", "run").returncode == 0

    assert api.get(f"/v1/imports/{upload['_id']}").data["state"] == "imported"
    assert totals(api) == {"hare": {"steps": 12_000}}


def test_ids_with_slashes_survive_the_web_server(api):
    created = Console.of_new_staff(api).board("/eu//週 %2F")
    created.submit("a/records/b", 2), created.submit("/", 1)

    assert created.delete("a/records/b").status == 204
    assert created.table() == [(1, "/", 1)]
    assert [created.delete().status, created.records().status] == [204, 404]


def test_sixteen_clients_across_processes_lose_no_increment_and_keep_the_true_best(api):
    total, game = Console.of_new_staff(api).board(operator="incr"), Game.of_owner(api)
    game.define(board())

    def client(number):
        for turn in range(3):
            total.submit("u-1", 1)
            game.submit(entry("p", 3 * number - turn))

    at_once(*(partial(client, number) for number in range(16)))

    (record,) = ok(total.records())["items"]
    assert (record["score"], record["submissions"]) == (48, 48)
    assert (game.table(), api.problems()) == ([(1, "p", 45)], [])
