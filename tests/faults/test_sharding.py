"""The promises on two shards, with the nodes behind different routers."""

import pytest
from bson import ObjectId
from pymongo import MongoClient
from pymongo.errors import DuplicateKeyError

from app.errors import SetupError
from app.maintenance.migrate import stored_kinds
from app.maintenance.shard import LARGE_COLLECTIONS, shard_by_community
from app.storage.connection import is_sharded
from app.storage.embedded import TRANSACTION_SECONDS
from tests.faults.deployment import laurel, on_two_shards
from tests.faults.rounds import Traffic, play
from tests.support.api import Api
from tests.support.dead_worker import die_holding
from tests.support.mongodb import sharded_cluster
from tests.support.prizes import fill
from tests.support.runs import Player, answered, take_runs
from tests.support.transport import OverNetwork


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    with on_two_shards(tmp_path_factory.mktemp("shards")) as running:
        yield running


def test_each_community_lies_on_one_shard_and_both_are_used(deployed):
    homes = {
        frozenset(shard for name in LARGE_COLLECTIONS for shard in deployed.shards_of(f"{number:024x}", name))
        for number in range(8)
    }

    assert homes == {frozenset(["config"]), frozenset(["second"])}


def test_nothing_is_lost_or_paid_twice_when_boards_and_scores_lie_on_different_shards(deployed):
    def plan(_steps, _chance):
        return [("stall_node", "recording: insert events #1"), ("kill_node", "paying: insert events #1")]

    outcome = play(deployed, plan, seed=1, shard="second")

    assert outcome.findings == []
    assert outcome.figures["faults"] == 2
    assert outcome.figures["prizes credited"] > 0


def test_a_transaction_that_died_behind_one_router_is_ended_from_behind_the_other(deployed):
    community = deployed.new_community("second")
    api = Api(OverNetwork(deployed.addresses[0]), community["communityId"], community["apiKey"])
    api.field("points")
    board = api.board()
    deployed.limit_transactions(90)
    try:
        die_holding(deployed.database.uris[1], api.community)
        api.score(ann=1)
    finally:
        deployed.limit_transactions(TRANSACTION_SECONDS)

    assert board.table() == [(1, "ann", 1)]


def test_score_shows_at_once_through_the_other_router(deployed):
    traffic = Traffic(deployed, "second").daily
    client, (writer, reader) = traffic.client, deployed.addresses
    own_row = f"/v1/leaderboards/{traffic.record.boards[0].id}/standings/member-0"
    score, seen = {"user": "member-0", "metric": "points", "value": 1}, []

    for _ in range(20):
        client.send("POST", "/v1/events", {"events": [score | {"id": len(seen)}]}, only_to=writer)
        seen.append(client.send("GET", own_row, only_to=reader).body.get("data", {}).get("score"))

    assert seen == list(range(1, 21))


def test_backup_through_an_idle_router_holds_what_another_has_just_stored(tmp_path):
    with sharded_cluster(tmp_path, 2) as cluster, MongoClient(cluster.uris[0]) as writer:
        laurel(cluster.uri, "db", "shard")
        laurel(cluster.uri, "community", "create", "Backed up")
        counts = []
        for number in range(16):
            # These ids fall on both shards.
            writer.laurel.events.insert_one({"community": ObjectId(f"{number % 8:024x}"), "key": str(number)})
            counts.append(laurel(cluster.uris[1], "backup", str(tmp_path / "backup"))["documents"])

    assert counts == list(range(counts[0], counts[0] + 16))


def test_a_run_is_taken_once_through_a_router(deployed):
    community = deployed.new_community("second")
    api = Api(OverNetwork(deployed.addresses[0]), community["communityId"], community["apiKey"])
    take_runs(api)
    player = Player(api, "runner")
    run = player.play(5)

    assert answered(player.send(run)) == answered(player.send(run))
    assert deployed.count("runs", community=ObjectId(api.community)) == 1


def test_a_voucher_pool_is_filled_once_through_a_router(deployed):
    community = deployed.new_community("second")
    api = Api(OverNetwork(deployed.addresses[0]), community["communityId"], community["apiKey"])

    assert [fill(api, "CODE-1")["added"] for _ in range(2)] == [1, 0]


def test_unique_indexes_hold_through_a_router(deployed):
    event = {"community": ObjectId(), "metric": "points", "key": "once"}
    deployed.stored.events.insert_one(dict(event))

    with pytest.raises(DuplicateKeyError):
        deployed.stored.events.insert_one(dict(event))


def test_every_large_collection_exists_and_belongs_to_communities():
    owned = {kind._meta["collection"] for kind in stored_kinds() if "community" in kind._fields}

    assert owned >= set(LARGE_COLLECTIONS)


def test_sharding_a_replica_set_names_the_mend(database):
    if is_sharded():
        pytest.skip("TEST_MONGODB_URI names a sharded cluster.")
    with pytest.raises(SetupError, match="Set LAUREL_MONGODB_URI to a cluster's mongos"):
        shard_by_community()
