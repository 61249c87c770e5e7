"""The commands in the manual do what it says."""

import shutil

import pytest

from tests.support.api import paying, run_jobs
from tests.support.databases import empty_database
from tests.support.imports import totals
from tests.support.manual import ROOT, commands, example, write_files


@pytest.fixture
def follow(laurel, api, tmp_path, monkeypatch):
    """Runs an example in a folder with the files that the manual shows. Returns what each command prints."""
    monkeypatch.chdir(tmp_path)
    write_files("importing", tmp_path)

    def run(page, words, until=None, **values):
        each = commands(example(page, words), COMMUNITY_ID=api.community, **values)[:until]
        results = [laurel(*arguments) for arguments in each]
        assert {result.exit_code for result in results} == {0}, [result.output for result in results]
        return [result.stdout for result in results]

    return run


def test_a_first_import_and_undoing_it(follow, laurel, api, tmp_path):
    (tmp_path / "fixtures").symlink_to(ROOT / "fixtures")

    _, imported = follow("importing", "fixtures/events.csv")
    assert f"\n{imported.splitlines()[0]}\n" in (ROOT / "docs/importing.md").read_text()
    assert totals(api)

    follow("importing", "imports void", IMPORT_ID=api.get("/v1/imports").data[0]["_id"])
    assert all(event["voided"] for event in api.get("/v1/events").data)


def test_the_list_of_trades_gives_the_totals_that_are_stated(follow, api):
    shutil.copy("trades.csv", "tomorrow.csv")

    follow("importing", "trades.csv")

    assert totals(api) == {"4711": {"profit": 120, "net": 116}}


def test_the_sheet_with_a_column_for_each_day(follow, api):
    follow("importing", "september.csv")

    assert totals(api) == {"hare": {"steps": 21_000}, "tortoise": {"steps": 8_000}}


def test_members_and_their_teams(follow, api):
    board = api.board(slug="spring-cup", teams={})

    follow("importing", "members.csv")

    assert api.get("/v1/users/externalId:1002").data["email"] == "tortoise@example.com"
    entries = {each["user"]["username"]: each["team"]["name"] for each in board.get("/entries").data}
    assert entries == {"hare": "Red", "tortoise": "Blue"}


def test_backing_up_and_restoring(follow, api):
    board = api.board(**paying(100))
    api.score(ann=1)
    board.post("/end")
    run_jobs()

    follow("operations", "laurel backup")
    empty_database()
    follow("operations", "laurel restore", until=-1)  # The last starts the server.

    assert api.coins("ann") == [100]
