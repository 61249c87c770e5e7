import random
from decimal import Decimal
from functools import partial

import pytest

from app.actions.scores import events
from app.actions.scores.submissions import Naming, Submission
from app.boards.board import Board
from app.rules.instants import to_millis
from app.rules.numbers import Amount
from tests.support.console import ok, refusal
from tests.support.racing import at_once

MOST, LEAST = 2**63 - 1, -(2**63)


def held(record):
    return record["score"], record["subscore"], record["metadata"], record["submissions"]


def test_a_submission_answers_with_the_record_and_the_list_adds_its_rank(console, time):
    board, before = console.board("points"), to_millis(time.now())

    record = ok(board.post({"user_id": "u-1", "score": 90}))

    assert record == {
        "user_id": "u-1",
        "score": 90,
        "subscore": 0,
        "metadata": None,
        "updated_at_unix_ms": pytest.approx(before, abs=60_000),
        "submissions": 1,
    }
    assert ok(board.records("limit=10&offset=0")) == {
        "board": "points",
        "total": 1,
        "items": [record | {"rank": 1}],
    }


@pytest.mark.parametrize(("sort", "better"), [("desc", 1), ("asc", -1)])
def test_best_keeps_the_pair_that_ranks_higher_with_its_metadata(console, sort, better):
    submit = partial(console.board(sort=sort).submit, "u-1")
    submit(50, 5, metadata={"try": 1})

    assert held(submit(50 - better, 5 + better, metadata={"try": 2})) == (50, 5, {"try": 1}, 2)
    assert held(submit(50, 5 - better)) == (50, 5, {"try": 1}, 3)
    assert held(submit(50, 5, metadata={"try": 4})) == (50, 5, {"try": 1}, 4)
    assert held(submit(50, 5 + better, metadata={"try": 5})) == (50, 5 + better, {"try": 5}, 5)
    assert held(submit(50 + better, -99 * better)) == (50 + better, -99 * better, None, 6)


@pytest.mark.parametrize("sort", ["desc", "asc"])
def test_set_incr_and_decr_apply_to_both_scores_and_replace_the_metadata(console, sort):
    expected = {
        "set": [(10, 4), (3, 1), (-5, 0)],
        "incr": [(10, 4), (13, 5), (8, 5)],
        "decr": [(10, 4), (7, 3), (12, 3)],
    }
    for operator, (first, second, third) in expected.items():
        submit = partial(console.board(sort=sort, operator=operator).submit, "u-1")

        assert held(submit(10, 4, metadata={"a": 1})) == (*first, {"a": 1}, 1)
        assert held(submit(3, 1, metadata={"b": 2})) == (*second, {"b": 2}, 2)
        assert held(submit(-5)) == (*third, None, 3)


def test_a_losing_submission_still_moves_the_time_of_the_record(console, time):
    board = console.board()
    first = board.submit("u-1", 90)
    time.advance(minutes=10)

    assert board.submit("u-1", 1)["updated_at_unix_ms"] >= first["updated_at_unix_ms"] + 600_000


def test_scores_are_exact_to_64_bits_and_totals_stop_there(console):
    best, up, down = (console.board(operator=operator) for operator in ("best", "incr", "decr"))
    scores = [MOST, MOST - 1, 2**53 + 1, 2**53, 0, LEAST + 1, LEAST]
    for number, score in enumerate(reversed(scores)):
        best.submit(f"u-{number}", score)

    assert [score for _, _, score in best.table()] == scores
    assert [held(up.submit("u", *pair))[:2] for pair in [(MOST, LEAST), (5, -5), (-1, 1)]] == [
        (MOST, LEAST),
        (MOST, LEAST),
        (MOST - 1, LEAST + 1),
    ]
    assert [down.submit("u", score)["score"] for score in (-2, MOST, LEAST, LEAST)] == [-2, LEAST, 0, MOST]


def test_records_rank_by_score_then_subscore_in_the_boards_direction_then_by_user_id(console):
    records = [
        ("b", 5, 1),
        ("é", 5, 1),
        ("a", 5, 1),
        ("B", 5, 1),
        ("sub", 5, 2),
        ("zero", 0, 0),
        ("minus", -3, 9),
    ]
    orders = {
        "desc": ["sub", "B", "a", "b", "é", "zero", "minus"],
        "asc": ["minus", "zero", "B", "a", "b", "é", "sub"],
    }
    for sort, order in orders.items():
        board = console.board(sort=sort)
        for record in records:
            board.submit(*record)

        assert [row[:2] for row in board.table()] == list(enumerate(order, 1))


def test_metadata_comes_back_as_it_was_sent(console):
    board = console.board(operator="set")
    rich = {"$set": {"a.b": [1, None, Decimal("0.1"), 2**70]}, "": "\0é", "long": "x" * 60_000}

    for metadata in (rich, {}, None):
        assert board.submit("u-1", 1, metadata=metadata)["metadata"] == metadata
        assert ok(board.records())["items"][0]["metadata"] == metadata


def test_a_bad_submission_is_a_400_that_names_the_cause_and_stores_nothing(console):
    board, good = console.board(), {"user_id": "u-1", "score": 1}
    not_integers = ["1", True, None, Decimal("1.5"), Decimal("1.0"), MOST + 1, LEAST - 1, [1]]
    causes = [
        ({"score": 1}, "user_id is required"),
        ({"user_id": "u-1"}, "score is required"),
        *((good | {"user_id": bad}, "user_id") for bad in ("", "x" * 257, "é" * 129, "a\n", "\x9f", 1, None)),
        *((good | {name: bad}, name) for name in ("score", "subscore") for bad in not_integers),
        *((good | {"metadata": bad}, "metadata must be an object") for bad in ([], [{}], "x", 0, False)),
        (good | {"rank": 1}, "rank is not a known field"),
        (good | {"metadata": {"a": "x" * 65_536}}, "65536 bytes"),
        (b'{"user_id": "u", "score": 1, "metadata": ' + b'{"a":' * 5_000 + b"1" + b"}" * 5_001, "nested"),
        (b'{"user_id": "u", "score": NaN}', "not valid JSON"),
    ]
    for body, cause in causes:
        answer = board.post(body)
        assert refusal(answer) == (400, "invalid_request")
        assert cause in answer.json["message"]
    assert board.table() == console.audit("action=leaderboards.record") == []


def test_a_page_holds_50_records_unless_a_limit_of_1_to_500_is_given(api, console):
    board = console.board()
    metric, community = Board.one(slug=board.id).terms.metric, api.actor.community
    fill = [Submission(f"u-{n}", metric, Amount.of(-n), naming=Naming.ENTRANT) for n in range(1, 503)]
    events.record(community, fill)

    def ranks(query):
        page = ok(board.records(query))
        assert page["total"] == 502
        assert all(row["user_id"] == f"u-{row['rank']}" for row in page["items"])
        return [row["rank"] for row in page["items"]]

    assert ranks("") == list(range(1, 51))
    assert ranks("limit=2&offset=7") == [8, 9]
    assert ranks("limit=0") == ranks("limit=-4") == [1]
    assert ranks("limit=501") == ranks(f"limit={10**30}") == list(range(1, 501))
    assert ranks("offset=500") == [501, 502]
    assert ranks("offset=502") == ranks(f"offset={2**64 - 1}") == []
    for query in ("limit=ten", "limit=1.5", "offset=-1", "offset=x"):
        assert refusal(board.records(query)) == (400, "invalid_request")


def test_a_deleted_record_leaves_no_trace_on_its_users_next_one(api, console):
    board = console.board()
    board.submit("u-1", 90, metadata={"old": True}), board.submit("u-2", 50)

    deleted = board.delete("u-1")
    assert (deleted.status, deleted.text) == (204, "")
    assert board.table() == [(1, "u-2", 50)]
    assert {refusal(board.delete(user_id)) for user_id in ("u-1", "never", "\0")} == {(404, "not_found")}
    assert held(board.submit("u-1", 10)) == (10, 0, None, 1)
    assert api.problems() == []


def test_sixteen_clients_on_one_record_lose_no_increment(api, console):
    board = console.board(operator="incr")

    def client():
        return [board.submit("u-1", 3, 1) for _ in range(5)]

    replies = sorted(held(record) for records in at_once(*[client] * 16) for record in records)

    assert replies == [(3 * count, count, None, count) for count in range(1, 81)]
    assert (board.table(), api.problems()) == ([(1, "u-1", 240)], [])


@pytest.mark.parametrize(("sort", "best"), [("desc", 79), ("asc", 0)])
def test_sixteen_clients_on_one_record_keep_the_true_best(api, console, sort, best):
    board, scores = console.board(sort=sort), random.Random(4).sample(range(80), 80)

    def client(number):
        for score in scores[number::16]:
            board.submit("u-1", score, metadata={"for": score})

    at_once(*(partial(client, number) for number in range(16)))

    assert [held(record) for record in ok(board.records())["items"]] == [(best, 0, {"for": best}, 80)]
    assert api.problems() == []


def test_submissions_that_race_the_deletion_of_their_board_count_or_are_told(api, console):
    board = console.board(operator="incr")

    def client(user_id):
        return {board.post({"user_id": user_id, "score": 1}).status for _ in range(6)}

    deleted, *statuses = at_once(board.delete, *(partial(client, f"u-{number}") for number in range(8)))

    assert deleted.status == 204
    assert set().union(*statuses) <= {200, 404}
    assert (console.board(board.id).table(), api.problems()) == ([], [])
