import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from pymongo.errors import OperationFailure

from app.actions.payouts.payment import sync_payouts
from app.actions.periods.close import close_next_period
from app.boards.board import Board
from app.communities.community import Community
from app.errors import UnavailableError
from app.maintenance.backup import back_up
from app.maintenance.migrate import Format, stored_kinds
from app.maintenance.restore import restore
from app.storage import history
from app.storage.clock import clock
from app.storage.connection import client, is_sharded
from app.storage.dumps import Heading, write_dump
from app.storage.heartbeats import Heartbeat
from tests.support.api import DAILY, paying, prize, run_jobs
from tests.support.databases import empty_database


@pytest.fixture
def file(tmp_path):
    return tmp_path / "laurel.backup"


def everything():
    return {kind: kind.collection().find(sort=[("_id", 1)]).to_list() for kind in stored_kinds()}


def earning(api):
    """A progress report that has another thread write, as a serving node would."""

    def write(_done):
        with ThreadPoolExecutor(1) as elsewhere:
            elsewhere.submit(api.events, {"user": "ann", "metric": "Coins", "value": 1}).result()

    return write


def test_a_copy_shows_one_moment_whatever_is_written_meanwhile(api, file):
    board = api.board(rankingField="Coins")
    api.events({"user": "ann", "metric": "Coins", "value": 10})
    back_up(file, earning(api))
    assert api.coins("ann")[0] > 15

    empty_database()
    restore(file, lambda _: None)
    assert (api.coins("ann"), board.table(), api.problems()) == ([10], [(1, "ann", 10)], [])


def test_a_copy_outlasts_the_snapshot_window_or_says_why_not(api, file, monkeypatch):
    def refuse(_seconds):
        raise OperationFailure("not authorized", 13)

    if is_sharded():
        pytest.skip("A router has no snapshot window to set.")
    usual = client().admin.command({"setParameter": 1, history.WINDOW: 0})["was"]
    try:
        back_up(file, earning(api))
        assert client().admin.command({"getParameter": 1, history.WINDOW: 1})[history.WINDOW] == 0
        earlier = file.read_bytes()
        monkeypatch.setattr(history, "_set_window", refuse)
        with pytest.raises(UnavailableError, match=f"Raise {history.WINDOW}"):
            back_up(file, earning(api))
    finally:
        client().admin.command({"setParameter": 1, history.WINDOW: usual})
    assert [each.read_bytes() for each in file.parent.iterdir()] == [earlier]


def test_whatever_may_have_been_paid_since_the_copy_is_held(laurel, api, time, file):
    address = {"customFields": [{"name": "Address", "isRequired": True}]}
    board = api.board(**DAILY, **paying(prize(1, 100), prize(2, 50, **address)))

    def play_and_close(day):
        api.score(ann=2, bob=1)
        time.set(f"2026-10-0{day + 1}T12:00:00Z")
        return close_next_period(api.actor.community, Board.one().id)

    play_and_close(1)
    run_jobs()
    sync_payouts(play_and_close(2).id)
    play_and_close(3)
    api.score(ann=2, bob=1)
    assert laurel("backup", file).exit_code == 0
    assert file.stat().st_mode & 0o777 == 0o600

    empty_database()
    time.set("2026-10-05T12:00:00Z")
    assert json.loads(laurel("restore", file, "--json").stdout)["heldPayouts"] == 3
    for day in (6, 7):
        api.score(ann=2, bob=1)
        time.set(f"2026-10-0{day}T12:00:00Z")
    run_jobs()

    held, released = {"ann": "held", "bob": "held"}, {"ann": "paid", "bob": "awaiting-claim"}
    states = [board.states(f"2026-10-0{day}") for day in range(1, 7)]
    assert states == [{"ann": "paid", "bob": "held"}, held, held, held, held, released]
    assert api.coins("ann") == [200]
    board.post("/periods/2026-10-04/approve")
    run_jobs()
    assert (board.states("2026-10-04"), api.coins("ann")) == (released, [300])
    assert laurel("verify").exit_code == 0


def test_a_restore_that_is_refused_names_the_cause_and_changes_nothing(laurel, api, file, tmp_path):
    laurel("backup", file)
    whole, before = file.read_bytes(), everything()
    assert "is not empty" in laurel("restore", file).stderr
    assert everything() == before

    empty_database()
    for content in (b"", b"text", gzip.compress(b"text of some length"), whole[:-4], whole[:-8] + bytes(8)):
        (tmp_path / "bad").write_bytes(content)
        assert "is not a whole Laurel backup" in laurel("restore", tmp_path / "bad").stderr
    write_dump(tmp_path / "newer", Heading(99, clock.now()), [])
    assert "The backup has format 99" in laurel("restore", tmp_path / "newer").stderr
    Heartbeat(job="pay", at=clock.now() + timedelta(minutes=5)).insert()
    assert "Jobs are running" in laurel("restore", file).stderr
    assert (Community.first(), Format.one().restorer) == (None, None)


def test_nothing_opens_a_half_restored_database_but_another_restore(laurel, api, file):
    def cut_off(_done):
        if Community.first():
            raise KeyboardInterrupt

    api.score(ann=1)
    laurel("backup", file)
    empty_database()
    with pytest.raises(KeyboardInterrupt):
        restore(file, cut_off)
    refused = laurel("jobs", "run")
    assert laurel("restore", file).exit_code == 0
    assert "A restore of this database is under way" in refused.stderr
    assert api.get("/v1/events").meta["total"] == 1


def test_a_backup_that_cannot_be_made_names_the_cause(laurel, api, file):
    assert "cannot be written" in laurel("backup", file / "inside").stderr
    empty_database()
    assert "The database is empty" in laurel("backup", file).stderr
    assert not file.exists()
