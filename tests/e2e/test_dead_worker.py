"""A process that dies inside a transaction stops nobody, though the server would keep its locks."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from bson import Binary
from pymongo import MongoClient
from pymongo.errors import OperationFailure
from pymongo.read_concern import ReadConcern

from app.communities.listing import MOST_COUNTED_AGAIN
from app.storage import abandoned
from app.storage.connection import client, connect, is_sharded
from app.storage.lanes import LANES, in_lane, lane_sequences
from jobs.runner import run_until_idle
from tests.support.api import paying
from tests.support.dead_worker import die_holding
from tests.support.examples import Story

LIFETIME = "transactionLifetimeLimitSeconds"


def open_sessions():
    stages = [{"$currentOp": {"allUsers": True}}, {"$match": {"transaction": {"$exists": True}}}]
    found = client().admin.with_options(read_concern=ReadConcern()).aggregate(stages)
    return {each["lsid"]["id"] for each in found}


@pytest.fixture
def patient_server(database):
    if is_sharded():
        pytest.skip("A router has no limit on transactions to set.")
    usual = client().admin.command({"setParameter": 1, LIFETIME: 90})["was"]
    yield
    client().admin.command({"setParameter": 1, LIFETIME: usual})
    if left := open_sessions():
        client().admin.command("killSessions", [{"id": Binary.from_uuid(each)} for each in left])


@contextmanager
def holding(community, lane):
    """A slow transaction of this process. Yields a list that grows with each of its attempts."""
    attempts, has_begun, may_commit = [], threading.Event(), threading.Event()

    def work(txn):
        attempts.append(txn)
        has_begun.set()
        may_commit.wait(120)

    with ThreadPoolExecutor() as threads:
        running = threads.submit(in_lane, community, work, lane)
        assert has_begun.wait(60)
        try:
            yield attempts
        finally:
            may_commit.set()
        running.result()


def test_a_score_gets_through(api, patient_server, mongodb_uri):
    board = api.board()
    die_holding(mongodb_uri, api.actor.community)

    api.score(ann=1)

    assert board.table() == [(1, "ann", 1)]


def test_a_change_of_settings_gets_through(api, patient_server, mongodb_uri):
    board = api.board()
    die_holding(mongodb_uri, api.actor.community, lanes=())

    assert api.patch(f"/v1/leaderboards/{board.id}", {"name": "Renamed"}).status == 200


def test_the_jobs_close_and_pay_with_no_task_failing(api, time, patient_server, mongodb_uri):
    api.board(**paying(100), endDate="2026-10-01")
    api.score(ann=1)
    run_until_idle()
    time.set("2026-10-03T12:00:00Z")
    die_holding(mongodb_uri, api.actor.community, lanes=[2])

    assert run_until_idle() == []
    assert api.coins("ann") == [100]


def test_a_write_outlasts_the_lock_where_the_server_does_not_let_laurel_end_it(api, mongodb_uri, monkeypatch):
    def refuse(*_, **__):
        raise OperationFailure("not authorized", 13)

    monkeypatch.setattr(abandoned, "_operations", refuse)
    board = api.board()
    die_holding(mongodb_uri, api.actor.community)

    api.score(ann=1)

    assert board.table() == [(1, "ann", 1)]


def test_a_user_with_no_more_than_read_and_write_can_end_it(api, patient_server, mongodb_uri):
    name = client().get_default_database().name
    client().admin.command("createUser", "plain", pwd="secret", roles=[{"role": "readWrite", "db": name}])
    plain = f"mongodb://plain:secret@{mongodb_uri.rpartition('@')[2].removeprefix('mongodb://')}"
    try:
        connect(plain)
        board = api.board()
        die_holding(plain, api.actor.community)
        api.score(ann=1)
        assert board.table() == [(1, "ann", 1)]
    finally:
        connect(mongodb_uri)
        client().admin.command("dropUser", "plain")


def test_our_own_slow_transaction_and_another_program_s_are_left_alone(api, patient_server, mongodb_uri):
    community = api.actor.community
    with (
        MongoClient(mongodb_uri) as other,
        other.start_session() as theirs,
        holding(community, 0) as attempts,
    ):
        theirs.start_transaction()
        other.get_database().lanes.find_one(session=theirs)
        die_holding(mongodb_uri, community, lanes=[1])

        in_lane(community, lambda _: None, 1)

        theirs.commit_transaction()
    assert len(attempts) == 1


@pytest.mark.parametrize("lane", [0, LANES - 1])
def test_members_are_counted_while_a_lane_is_held(api, patient_server, lane):
    api.score(**{f"m{number}": 1 for number in range(MOST_COUNTED_AGAIN + 1)})

    with holding(api.actor.community, lane):
        during = api.get("/v1/users")

    assert during.status == 200
    assert during.meta["total"] == api.get("/v1/users").meta["total"] == MOST_COUNTED_AGAIN + 1


def test_the_wallet_feed_answers_while_a_lane_is_held_and_stops_short_of_what_may_yet_come(
    api, patient_server
):
    def earn(value):
        api.events({"user": "ann", "metric": "Coins", "value": value})

    def feed():
        return [each["coinsDelta"] for each in api.get("/v1/wallet-entries").data]

    earn(1)
    assert feed() == [1]
    with holding(api.actor.community, 0):
        earn(2)
        assert feed() == [1]
    assert feed() == [1, 2]


def test_no_other_read_of_any_api_asks_for_a_lane(api, time):
    asked = set()

    def send(request, token):
        before = lane_sequences(api.actor.community)
        answer = api.using(token).send(request.method, request.path, request.body)
        if request.method == "GET" and lane_sequences(api.actor.community) != before:
            asked.add(request.template)
        return answer.status, answer.text

    Story(api, time).tell(send)

    assert asked == {"/v1/wallet-entries"}
