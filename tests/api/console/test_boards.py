from functools import partial

from app.standings.rows import StandingDocument
from tests.support.api import run_jobs
from tests.support.console import ok, refusal
from tests.support.racing import at_once

POINTS = {"id": "points", "sort": "desc", "operator": "best", "reset_schedule": None, "records": 0}


def test_a_board_keeps_the_best_score_in_descending_order_unless_it_says_otherwise(console):
    assert ok(console.create({"id": "points", "sort": "desc", "operator": "best"}), 201) == POINTS
    assert ok(console.create({"id": "bare"}), 201) == POINTS | {"id": "bare"}
    laps = {"id": "laps", "sort": "asc", "operator": "set", "reset_schedule": None}
    assert ok(console.create(laps), 201) == laps | {"records": 0}


def test_the_list_is_in_id_order_counts_records_and_holds_no_other_kind_of_board(api, console):
    assert ok(console.get("/leaderboards")) == {"items": [], "total": 0}
    api.board(slug="points")
    points, *_ = (console.board(id) for id in ("points", "é", "Zed", "10", "9"))
    for user_id in ("u-1", "u-2", "u-3", "u-1"):
        points.submit(user_id, 5)

    listed = ok(console.get("/leaderboards"))
    assert [board["id"] for board in listed["items"]] == ["10", "9", "Zed", "points", "é"]
    assert (listed["items"][3], listed["total"]) == (POINTS | {"records": 3}, 5)
    assert api.get("/v1/leaderboards").meta["total"] == 1


def test_any_reset_schedule_comes_back_verbatim(console):
    schedules = ["0 0 * * 1", "  whenever I like ", "", "\0\n$where", "毎週" * 1_000]
    for number, schedule in enumerate(schedules):
        assert (
            ok(console.create({"id": str(number), "reset_schedule": schedule}), 201)["reset_schedule"]
            == schedule
        )
    assert [board["reset_schedule"] for board in console.boards()] == schedules


def test_a_bad_definition_is_a_400_that_names_the_cause_and_stores_nothing(console):
    causes = [
        ({}, "id is required"),
        ({"id": ""}, "leaderboard id must not be empty"),
        ({"id": "x" * 129}, "128 bytes"),
        ({"id": "é" * 65}, "128 bytes"),
        *(({"id": f"a{control}b"}, "control characters") for control in "\0\n\t\x7f\x85"),
        ({"id": 7}, "id must be a string"),
        ({"id": None}, "id cannot be null"),
        ({"id": "a", "sort": "DESC"}, "sort must be one of asc, desc"),
        ({"id": "a", "operator": "max"}, "operator must be one of"),
        ({"id": "a", "reset_schedule": 5}, "reset_schedule must be a string"),
        ({"id": "a", "name": "A"}, "name is not a known field"),
        ({"id": "a", "reset_schedule": "x" * 65_536}, "65536 bytes"),
        (b'{"id": "a"', "not valid JSON"),
        (b'{"id": "\\ud800"}', "not valid JSON"),
        (b'["a"]', "JSON object"),
    ]
    for body, cause in causes:
        answer = console.create(body)
        assert refusal(answer) == (400, "invalid_request")
        assert cause in answer.json["message"]
    assert console.create({"id": ""}).json["message"] == "leaderboard id must not be empty"
    assert console.boards() == console.audit() == []


def test_an_id_is_taken_once_however_many_ask_at_once(console):
    answers = at_once(*[partial(console.create, {"id": "points"})] * 8)

    assert sorted(answer.status for answer in answers) == [201] + [409] * 7
    assert refusal(console.create({"id": "points", "sort": "asc"})) == (409, "conflict")
    assert console.boards() == [POINTS]


def test_deleting_a_board_takes_its_records_and_frees_its_id(api, console):
    board = console.board("points")
    board.submit("u-1", 90)

    deleted = board.delete()
    assert (deleted.status, deleted.text) == (204, "")
    assert console.boards() == []
    for answer in (
        board.delete(),
        board.delete("u-1"),
        board.records(),
        board.post({"user_id": "u", "score": 1}),
    ):
        assert refusal(answer) == (404, "not_found")

    assert console.board("points", sort="asc").table() == []
    assert board.submit("u-1", 100)["submissions"] == 1
    run_jobs(recount=True)
    assert (board.table(), api.problems()) == ([(1, "u-1", 100)], [])
    assert StandingDocument.how_many() == 1


def test_ids_may_hold_slashes_spaces_and_any_script(console):
    ids = [
        "eu",
        "eu/ranked",
        "eu/records",
        "/eu/",
        " ",
        "週間 ランキング",
        "50%25?#",
        "$a.b",
        "é" * 64,
        "x/records/y",
    ]
    boards = [console.board(id) for id in ids]
    for board, user_id in zip(boards, reversed(ids), strict=True):
        board.submit(user_id, 2), board.submit("é" * 128, 1)

    for board, user_id in zip(boards, reversed(ids), strict=True):
        assert ok(board.records())["board"] == board.id
        assert board.delete(user_id).status == 204
        assert board.table() == [(1, "é" * 128, 1)]
    assert [board.delete().status for board in boards] == [204] * len(ids)
    assert console.boards() == []


def test_no_id_can_be_the_address_of_a_record_on_another_board(console):
    console.board("a"), console.board("b/records/u-1")

    assert {refusal(console.create({"id": id})) for id in ("a/records/u-1", "b")} == {(409, "conflict")}
