import pytest

from app.journal.audit import audit
from app.rules.instants import to_millis
from app.storage.transactions import transact
from tests.support.console import Console, ok


def test_each_write_is_logged_with_its_actor_and_target_newest_first(console, time):
    board = console.board("points")
    board.submit("u-1", 90, 2)
    refused = [console.create({"id": "points"}), board.delete("u-2"), console.at("missing").delete()]
    board.delete("u-1"), board.delete()

    entries = console.audit()
    assert [answer.status for answer in refused] == [409, 404, 404]
    assert [(entry["action"], entry["target"]) for entry in entries] == [
        ("leaderboards.delete", "points"),
        ("leaderboards.record.delete", "points/u-1"),
        ("leaderboards.record.submit", "points/u-1"),
        ("leaderboards.create", "points"),
    ]
    assert entries[2] == {
        "time_unix_ms": pytest.approx(to_millis(time.now()), abs=60_000),
        "actor": console.username,
        "role": "admin",
        "action": "leaderboards.record.submit",
        "target": "points/u-1",
        "details": "score=90 subscore=2",
    }


def test_the_log_is_filtered_by_actor_and_by_the_start_of_the_action(api, console):
    other = Console.of_new_staff(api)
    console.board("mine"), other.board("theirs").submit("u-1", 1)

    def targets(query):
        return [entry["target"] for entry in console.audit(query)]

    assert targets(f"actor={other.username}") == ["theirs/u-1", "theirs"]
    assert targets("action=leaderboards.cr") == ["theirs", "mine"]
    assert targets(f"action=leaderboards.create&actor={console.username}") == ["mine"]
    assert targets("action=create") == targets("action=.*") == targets("actor=admin") == []


def test_the_log_gives_100_entries_unless_a_limit_of_1_to_500_is_given(api, console):
    earlier = ok(console.get("/audit"))["retained"]
    transact(lambda: [audit(api.actor, "test.fill", number) for number in range(501)])

    assert [len(console.audit(query)) for query in ("", "limit=0", "limit=7", "limit=501")] == [
        100,
        1,
        7,
        500,
    ]
    filtered = ok(console.get("/audit?action=none"))
    assert filtered["entries"] == []
    assert filtered["capacity"] > filtered["retained"] == earlier + 501
