"""Upgrading a database in place: never beneath an old release, and whole even if it is cut off."""

from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
from pymongo import MongoClient
from pymongo.collection import Collection
from pymongo.database import Database
from pymongo.errors import OperationFailure

from app.errors import SetupError
from app.maintenance.migrate import MIGRATIONS, Format, migrate
from app.storage.clock import clock
from app.storage.connection import DRIVER, database
from app.storage.dumps import check_dump, read_dump
from app.storage.format import FORMAT
from app.storage.heartbeats import beat
from tests.support.databases import empty_database, every_document

HERE = Path(__file__).parent


@pytest.fixture
def meanwhile(database, monkeypatch):
    """A list of what happens each time that the upgrade watches, in place of its wait."""
    happenings = []
    waiting = SimpleNamespace(sleep=lambda _: [happen() for happen in happenings])
    monkeypatch.setattr("app.maintenance.old_release.time", waiting)
    yield happenings
    Format.objects.update(version=FORMAT, unset__migrating_from=True)


@pytest.fixture
def outdated(api, meanwhile):
    Format.objects.update(version=FORMAT - 1)


def connected(uri, **options):
    client = MongoClient(uri, **options)
    client.get_database().boards.find_one()
    return client


def is_upgraded():
    return (Format.one().version, Format.one().migrating_from) == (FORMAT, None)


def refusal():
    with pytest.raises(SetupError, match="Stop all its web and job processes") as raised:
        migrate()
    assert (Format.one().version, Format.one().migrating_from) == (FORMAT - 1, None)
    return str(raised.value)


def test_an_idle_web_process_holds_the_upgrade_up_until_it_is_stopped(outdated, mongodb_uri):
    with connected(mongodb_uri, appName="web-1"):
        assert "connected from 127.0.0.1 (appName web-1)." in refusal()

    migrate()

    assert is_upgraded()


def test_jobs_hold_it_up_whatever_their_clock_says(outdated, meanwhile, time):
    meanwhile += [lambda: time.advance(days=-1), lambda: beat("close")]
    assert "Its jobs are running." in refusal()


def test_scores_hold_it_up(outdated, meanwhile, api):
    meanwhile.append(lambda: api.score(ann=1))
    assert "It is taking scores" in refusal()


def test_a_release_that_has_only_just_stopped_does_not(outdated, meanwhile):
    last_beat = iter(["close"])
    meanwhile.append(lambda: [beat(job) for job in last_beat])
    migrate()
    assert is_upgraded()


def test_nodes_of_this_release_that_start_together_do_not(outdated, mongodb_uri):
    with connected(mongodb_uri, driver=DRIVER):
        migrate()
    assert is_upgraded()


def test_nor_do_the_jobs_of_a_node_that_was_quicker(outdated, meanwhile, time):
    meanwhile += [lambda: Format.objects.update(version=FORMAT), lambda: time.advance(seconds=1)]
    meanwhile.append(lambda: beat("close"))
    migrate()
    assert is_upgraded()


@pytest.mark.parametrize("ignored", ["other, reports", "127.0.0.1"])
def test_another_program_can_be_ignored_but_writes_cannot(
    outdated, meanwhile, api, mongodb_uri, configure, ignored
):
    configure(upgrade_ignores=ignored)
    with connected(mongodb_uri, appName="reports"):
        meanwhile.append(lambda: api.score(ann=1))
        assert "connected" not in refusal()
        meanwhile.clear()
        migrate()
    assert is_upgraded()


def test_a_host_that_lists_no_connections_can_still_upgrade(outdated, monkeypatch, caplog):
    def forbid(*_):
        raise OperationFailure("$currentOp is not allowed", 8000)

    monkeypatch.setattr(Database, "aggregate", forbid)
    migrate()
    assert (is_upgraded(), "goes unseen" in caplog.text) == (True, True)


def test_an_upgrade_that_was_cut_off_is_finished_by_the_next_start(meanwhile, monkeypatch):
    Format.objects.update(version=1)
    with monkeypatch.context() as patch:
        patch.setitem(MIGRATIONS, 2, [lambda: 1 / 0])
        with pytest.raises(ZeroDivisionError):
            migrate()
    halfway = Format.one()

    migrate()

    assert (halfway.version, halfway.migrating_from, Format.one().migrating_from) == (FORMAT, 1, None)


class Killed(BaseException):
    pass


def load(name):
    empty_database()
    for batch in read_dump(HERE / f"{name}.backup"):
        database()[batch.collection].insert_many(batch.documents)
    Format.objects.update(version=check_dump(HERE / f"{name}.backup").format)


def survives(writes):
    """Whether the upgrade finishes if it is killed after so many."""
    made = count(1)

    def dying(write):
        def counted(*arguments, **options):
            result = write(*arguments, **options)
            if next(made) == writes:
                raise Killed
            return result

        return counted

    with pytest.MonkeyPatch.context() as patch:
        for name in ("insert_one", "update_one", "update_many", "replace_one", "bulk_write"):
            patch.setattr(Collection, name, dying(getattr(Collection, name)))
        try:
            migrate()
        except Killed:
            return False
    return True


@pytest.mark.parametrize("name", ["1", "1-payouts", "2", "2-prizes"])
def test_an_upgrade_that_is_killed_again_and_again_ends_as_one_that_is_not(name, meanwhile, monkeypatch):
    now = check_dump(HERE / f"{name}.backup").taken_at
    monkeypatch.setattr(clock, "now", lambda: now)
    load(name)
    migrate()
    undisturbed = every_document()
    load(name)

    kills = next(writes for writes in count(1) if survives(writes)) - 1

    assert (is_upgraded(), kills > 3) == (True, True)
    assert every_document() == undisturbed
