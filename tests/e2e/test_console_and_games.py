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
from tests.support.racing import at_once
from tests.support.server import LAUREL, Server

DOCS = Path(__file__).parents[2] / "docs"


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


@pytest.mark.skipif(not shutil.which("curl"), reason="The examples use curl.")
@pytest.mark.parametrize("page", ["console.md", "game-boards.md"])
def test_the_example_in_the_docs_gives_the_answer_that_it_shows(server, api, page):
    script, shown = re.findall(r"```\w+\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    path = f"{Path(LAUREL).parent}{os.pathsep}{os.environ['PATH']}"

    printed = subprocess.check_output(
        ["bash", "-ec", script.replace("http://127.0.0.1:8000", server.address)],
        env=server.environment | {"COMMUNITY": api.community, "PATH": path, "no_proxy": "*"},
        text=True,
    )

    last_answer = re.split(r"(?<=\})\s*(?=\{)", printed)[-1]
    assert without_times(last_answer) == without_times(shown)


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
