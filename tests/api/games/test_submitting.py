import random
from decimal import Decimal
from functools import partial

import pytest

from app.rules.instants import to_millis
from tests.support.games import PREFIX, board, entry, ok
from tests.support.racing import at_once

SURF = {"map": "surf_beginner", "track": "0", "style": "normal"}


def test_an_entry_reads_back_as_it_was_filed(game):
    game.define(board("fastest", "TIME", scope=SURF))
    row = {
        "player": "srv-scoped-pseudonym",
        "name": "Christian",
        "value": Decimal("42.517"),
        "setAt": 1735689600,
        "meta": {"splits": {"1": Decimal("12.4")}, "jumps": 212, "sync": Decimal("0.91")},
    }

    filed = game.submit({"board": "fastest", "scope": SURF, **row}, overwrite=False)

    query = "board=fastest&scope=map%3Dsurf_beginner%3Bstyle%3Dnormal%3Btrack%3D0&offset=0&limit=25"
    page = ok(game.api.get(f"{PREFIX}/leaderboard/board?{query}&player=srv-scoped-pseudonym"))
    assert filed == {"accepted": 1, "improved": 1, "unchanged": 0}
    assert page["rows"] == [page["self"]] == [row | {"rank": 1}]
    assert page["board"]["entries"] == 1


def test_lower_is_better_for_time_and_penalty_and_higher_for_score_and_points(game):
    for kind, best_first in {
        "TIME": [0, 2, 10],
        "PENALTY": [0, 2, 10],
        "SCORE": [10, 2, 0],
        "POINTS": [10, 2, 0],
    }.items():
        game.define(board(kind, kind))
        game.submit(*(entry(player, value, kind) for value in (2, 0, 10) for player in (f"p{value}", "all")))

        assert [value for _, player, value in game.table(kind) if player != "all"] == best_first
        assert game.row("all", kind)["value"] == best_first[0]


def test_only_an_improvement_is_written_and_the_rest_count_as_unchanged(game):
    game.define(board())
    game.submit(entry("a", 5), entry("b", 5, name="First", setAt=100, meta={"try": 1}), entry("c", 5))
    before = game.row("b")

    filed = game.submit(entry("a", 6), entry("b", 5, name="Second", setAt=200, meta=None), entry("c", 4))

    assert filed == {"accepted": 3, "improved": 1, "unchanged": 2}
    assert game.row("b") == before | {"rank": 2}
    assert game.table() == [(1, "a", 6), (2, "b", 5), (2, "c", 5)]


def test_entries_of_one_batch_apply_in_order_across_boards(game):
    game.define(board(), board("other"))

    filed = game.submit(entry("p", 0), entry("p", 8), entry("p", 1, "other"), entry("p", 7), entry("p", 9))

    assert filed == {"accepted": 5, "improved": 4, "unchanged": 1}
    assert (game.table(), game.table("other")) == ([(1, "p", 9)], [(1, "p", 1)])


def test_overwrite_writes_the_newest_figure_even_if_it_is_worse(game):
    game.define(board(kind="POINTS"))
    game.submit(entry("p", 900, name="Old", setAt=200))

    filed = game.submit(entry("p", 950), entry("p", 40, name="New", setAt=100), overwrite=True)

    assert filed == {"accepted": 2, "improved": 2, "unchanged": 0}
    assert game.row("p") == {"rank": 1, "player": "p", "name": "New", "value": 40, "setAt": 100, "meta": None}
    assert game.submit(entry("p", 41))["improved"] == 1


@pytest.mark.parametrize("overwrite", [False, True])
def test_meta_is_replaced_when_sent_kept_when_omitted_and_cleared_by_null(game, overwrite):
    game.define(board())
    steps = [
        ({}, None),
        ({"meta": {"a": 1}}, {"a": 1}),
        ({}, {"a": 1}),
        ({"meta": {"$b.c": ["\0"]}}, {"$b.c": ["\0"]}),
        ({"meta": {}}, {}),
        ({"meta": None}, None),
        ({}, None),
    ]
    for value, (sent, held) in enumerate(steps):
        game.submit(entry("p", value, **sent), overwrite=overwrite)
        assert game.row("p")["meta"] == held


def test_meta_is_capped_at_2048_bytes_once_serialised(game):
    game.define(board())
    fits = {"a": {"b": "é" * 1_017}}

    filed = game.submit(entry("fits", 1, meta=fits), entry("over", 2, meta={"a": {"b": "é" * 1_017 + "x"}}))

    assert filed["refused"] == ["entries[1]: meta must be at most 2048 bytes of JSON."]
    assert [row["meta"] for row in game.read()["rows"]] == [fits]


def test_only_a_time_board_refuses_a_negative_value(game):
    kinds = ["TIME", "PENALTY", "SCORE", "POINTS"]
    game.define(*(board(kind, kind) for kind in kinds))

    for overwrite in (False, True):
        filed = game.submit(*(entry("p", Decimal("-0.001"), kind) for kind in kinds), overwrite=overwrite)
        assert filed["refused"] == ["entries[0]: value cannot be negative on the TIME board TIME."]
    assert [game.table(kind) for kind in kinds] == [[], *[[(1, "p", Decimal("-0.001"))]] * 3]


def test_values_are_exact_whatever_the_boards_decimals(game):
    game.define(board(decimals=0))
    values = [2**63, 2**53 + 1, 2**53, Decimal("0.300000001"), Decimal("0.3")]

    game.submit(*(entry(str(value), value) for value in values), entry("sum", Decimal("0.30000000000000004")))

    assert [(rank, value) for rank, _, value in game.table()] == [*enumerate(values, 1), (5, Decimal("0.3"))]


def test_a_bad_entry_is_refused_by_its_index_and_the_rest_count(game):
    game.define(board())
    causes = [
        (entry("p", 1, "undeclared"), "No board undeclared has been declared"),
        (entry("p", 1, scope={"map": "a"}), "No board top|map=a"),
        (entry("p", 1, scope={str(number): "x" for number in range(9)}), "scope"),
        *((entry(player, 1), "player") for player in ("", "a\0", "x" * 257, None, {"$ne": ""})),
        *((entry("p", value), "value") for value in ("1", None, True, Decimal("1e400"))),
        ({"board": "top", "player": "p"}, "value is required"),
        (entry("p", 1, meta=[1]), "meta must be an object"),
        (entry("p", 1, setAt=-1), "setAt"),
        ("entry", "must be an object"),
        (None, "cannot be null"),
    ]

    filed = game.submit(entry("first", 1), *(bad for bad, _ in causes), entry("last", 2))

    for index, (reason, (_, cause)) in enumerate(zip(filed.pop("refused"), causes, strict=True), 1):
        assert reason.startswith(f"entries[{index}]: {cause}")
    assert filed == {"accepted": 2, "improved": 2, "unchanged": 0}
    assert game.table() == [(1, "last", 2), (2, "first", 1)]
    assert game.submit(None)["accepted"] == 0


def test_a_request_holds_1_to_50_entries_and_a_bad_request_stores_nothing(game):
    game.define(board())
    entries = [entry(f"p{number}", number) for number in range(51)]
    bodies = {
        "entries": [{"entries": entries}, {"entries": []}, {"entries": entries[0]}, {}],
        "overwrite": [{"entries": entries[:1], "overwrite": "yes"}],
    }
    for field, bad in bodies.items():
        for answer in map(partial(game.post, "submit"), bad):
            assert (answer.status, list(answer.json["issues"]["fieldErrors"])) == (400, [field])
    assert game.table() == []
    assert game.submit(*entries[:50])["accepted"] == 50


def test_all_that_the_godot_client_sends_is_understood(game, time):
    now = to_millis(time.now()) // 1000
    game.define(board(scope={}, name="", description="Most frags", visible=True, decimals=Decimal("0.0")))
    sent = entry("p", Decimal("3.0"), scope={}, kind="SCORE", name="", meta={}, setAt=0)

    body = {"entries": [sent], "ts": Decimal(f"{now}.5"), "nonce": "in-body"}
    ok(game.api.post(f"{PREFIX}/leaderboard/submit", body, headers={"x-tmc-nonce": "in-header"}))

    row = game.row("p", scope="", ts=now)
    assert row == {
        "rank": 1,
        "player": "p",
        "name": "",
        "value": 3,
        "setAt": pytest.approx(now, abs=60),
        "meta": {},
    }


def test_an_entry_without_a_name_keeps_the_one_that_the_row_has(game):
    game.define(board())
    game.submit(entry("p", 1, name="Zoë <b>"), entry("p", 2), entry("p", 3, name=""))

    assert game.row("p")["name"] == "Zoë <b>"


def test_sixteen_clients_on_one_row_keep_the_true_best(api, game):
    game.define(board(kind="TIME"))
    times = random.Random(4).sample(range(1, 81), 80)

    def client(number):
        return sum(
            game.submit(entry("p", each, meta={"for": each}))["accepted"] for each in times[number::16]
        )

    assert sum(at_once(*(partial(client, number) for number in range(16)))) == 80
    assert (game.table(), game.row("p")["meta"], api.problems()) == ([(1, "p", 1)], {"for": 1}, [])


def test_equal_values_within_one_request_are_listed_in_the_order_sent(api, game):
    game.define(board())
    game.submit(entry("mia", 1), entry("zed", 5), entry("mia", 5), entry("abe", 5), entry("zed", 5))
    game.submit(entry("aaa", 5), entry("zed", 5), overwrite=True)

    assert game.table() == [(1, "zed", 5), (1, "mia", 5), (1, "abe", 5), (1, "aaa", 5)]
    assert api.problems() == []


def test_an_entry_of_another_kind_than_its_board_counts_and_draws_a_warning(game):
    game.define(board())

    assert "warnings" not in game.submit(entry("p", 1, kind="SCORE"))
    reply = game.submit(entry("p", 2, kind="TIME"))
    assert (reply["improved"], reply["warnings"]) == (1, ["kind TIME was ignored: top is declared as SCORE."])
