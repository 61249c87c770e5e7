from concurrent.futures import ThreadPoolExecutor, wait
from decimal import Decimal
from functools import partial

import pytest

from app.actions.boards.games import define_boards
from app.boards.game import Address, GameBoard, ValueKind
from app.communities.credentials import authenticate
from app.ledger.reading import count_events
from tests.support.games import Game, board, entry
from tests.support.racing import at_once

SURF = {"map": "surf_beginner", "track": "0", "style": "normal"}
FASTEST = {"key": "fastest", "scope": SURF, "name": "Fastest time", "kind": "TIME", "decimals": 3, "unit": ""}


def test_a_declared_board_reads_back_with_its_scope_in_canonical_form(game):
    canonical = "map=surf_beginner;style=normal;track=0"

    assert game.define(FASTEST) == {"created": 1, "updated": 0}
    assert game.read("fastest", scope=canonical) == {
        "board": FASTEST | {"scope": canonical, "entries": 0},
        "rows": [],
        "self": None,
    }


def test_only_the_boards_that_changed_move_and_they_keep_their_entries(game):
    game.define(FASTEST, board())
    game.submit(entry("p", 5))
    renamed = board(name="Top fraggers", unit="frags", decimals=1)

    assert game.define(FASTEST, board()) == {"created": 0, "updated": 0}
    assert game.define(FASTEST, renamed, board("new"), board("new")) == {"created": 1, "updated": 1}
    assert game.read()["board"] == renamed | {"scope": "", "entries": 1}


def test_a_board_is_its_key_and_its_scope_in_any_order(game):
    scopes = [{"a": "1", "a-b": "2"}, {"a": "2", "a-b": "1"}, {"a": "1"}, {"A": "1"}, {}]
    assert game.define(*(board(scope=scope) for scope in scopes), board("other"))["created"] == 6

    assert game.define(board(scope={"a-b": "2", "a": "1"}), board()) == {"created": 0, "updated": 0}
    game.submit(entry("p", 5, scope={"a-b": "2", "a": "1"}))
    assert game.table(scope="a=1;a-b=2") == game.table(scope="a-b=2;a=1") == [(1, "p", 5)]
    assert game.read(scope="a-b=2;a=1")["board"]["scope"] == "a=1;a-b=2"
    assert game.table(scope="a=2;a-b=1") == game.table(scope="a=1") == game.table(scope="") == []
    assert game.get(scope="a=3").status == 404


def test_a_scope_holds_eight_dimensions_of_64_characters(game):
    scope = {f"{number}".ljust(64, "x"): "Az09._:-" * 8 for number in range(8)}
    game.define(board("k" * 64, scope=scope))

    assert game.table("k" * 64, scope=";".join(map("=".join, scope.items()))) == []


def test_a_bad_definition_is_a_400_that_names_the_field_and_stores_none_of_its_batch(game):
    causes = [
        *((board(key), "key") for key in ("", "a b", "a|b", "a\n", "é", "k" * 65, 5, None)),
        *((board(kind=kind), "kind") for kind in ("time", "FASTEST", 0, None)),
        ({"key": "top"}, "kind is required"),
        (board(scope={str(number): "x" for number in range(9)}), "scope must have at most 8 dimensions"),
        *((board(scope={"map": bad}), "scope.map") for bad in ("a;b=c", "", "x" * 65, None, {"$ne": 1})),
        (board(scope={"a=b": "c"}), "scope.a=b"),
        (board(scope="map=a"), "scope must be an object"),
        *((board(decimals=bad), "decimals") for bad in (-1, 10, "3")),
        (board(name="\0"), "name"),
    ]
    for bad, cause in causes:
        answer = game.post("define", {"boards": [board("good"), bad]})
        assert answer.status == 400
        assert f"boards[1].{cause}" in answer.json["error"]
        assert f"boards[1].{cause}" in answer.json["issues"]["fieldErrors"]["boards"][0]
    assert game.get("good").status == 404


def test_a_request_holds_1_to_25_boards(game):
    boards = [board(f"b{number}") for number in range(26)]

    for body in ({"boards": boards}, {"boards": []}, {"boards": board()}, {}):
        answer = game.post("define", body)
        assert (answer.status, list(answer.json["issues"]["fieldErrors"])) == (400, ["boards"])
    assert game.define(*boards[:25])["created"] == 25


def test_an_owner_holds_2000_boards_and_is_told_which_were_refused(api, game):
    by_player = [
        GameBoard(Address("top", f"player={number}"), "top", ValueKind.SCORE) for number in range(1_990)
    ]
    for start in range(0, 1_990, 100):
        define_boards(authenticate(game.api.token).credential, by_player[start : start + 100])

    racing = at_once(*(partial(game.define, *(board(f"{key}{n}") for n in range(4))) for key in "abcd"))
    assert sorted((reply["created"], len(reply.get("refused", []))) for reply in racing) == [
        (0, 4),
        (2, 2),
        (4, 0),
        (4, 0),
    ]
    assert game.define(board("extra"), board(scope={"player": "7"}, name="Renamed")) == {
        "created": 0,
        "updated": 1,
        "refused": ["extra: an owner holds at most 2000 boards."],
    }
    assert game.get("extra").status == 404
    assert Game.of_owner(api, "another-server").define(board())["created"] == 1


def test_the_kind_can_change_until_the_board_has_entries(api, game):
    game.define(board(kind="SCORE"))
    assert game.define(board(kind="TIME")) == {"created": 0, "updated": 1}
    game.submit(entry("slow", 9), entry("quick", 2))

    for kind in ("SCORE", "PENALTY"):
        reply = game.define(board(kind=kind, name="Renamed"))
        assert reply["updated"] == 0
        assert "top: it has entries, so its kind stays TIME" in reply["refused"][0]
    assert game.read()["board"]["name"] == "top"
    assert (game.table(), api.problems()) == ([(1, "quick", 2), (2, "slow", 9)], [])


def test_a_first_entry_cannot_slip_in_under_a_kind_that_is_being_changed(api, game, monkeypatch):
    game.define(board(kind="SCORE"))
    filings = []

    with ThreadPoolExecutor() as other_client:

        def count_then_let_an_entry_try(*arguments, **keywords):
            counted = count_events(*arguments, **keywords)
            filings.append(other_client.submit(game.submit, entry("p", -1)))
            wait(filings, timeout=0.5)
            return counted

        monkeypatch.setattr("app.actions.boards.games.count_events", count_then_let_an_entry_try)
        assert game.define(board(kind="TIME"))["updated"] == 1

    assert filings[0].result()["accepted"] == 0
    assert (game.table(), api.problems()) == ([], [])


def test_a_description_and_visible_are_kept_and_given_back(game):
    game.define(board(description="Most frags", visible=True))

    assert game.define(board(description="Most frags", visible=False)) == {"created": 0, "updated": 1}
    assert game.read()["board"].items() >= {"description": "Most frags", "visible": False}.items()


def test_a_description_or_visible_of_the_wrong_type_draws_a_warning_and_fails_nothing(game):
    assert game.define(board(description=7, visible="no")) == {
        "created": 1,
        "updated": 0,
        "warnings": [
            "description must be a string. It was ignored.",
            "visible must be true or false. It was ignored.",
        ],
    }


@pytest.mark.parametrize(
    ("sent", "text"),
    [
        (0, "0"),
        (-0.0, "0"),
        (100.0, "100"),
        (Decimal("1E+2"), "100"),
        (Decimal("-1.50"), "-1.5"),
        (True, "true"),
    ],
)
def test_a_number_or_a_boolean_in_a_scope_is_read_as_its_text(game, sent, text):
    game.define(board(scope={"track": sent}))
    game.submit(entry("p", 1, scope={"track": sent}), entry("q", 2, scope={"track": text}))

    assert game.table(scope=f"track={text}") == [(1, "q", 2), (2, "p", 1)]
