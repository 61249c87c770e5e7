"""Input that has no effect is named in the reply, on every API that would otherwise drop it."""

from tests.support.console import Console, ok
from tests.support.games import Game, board, entry
from tests.support.runs import Player, answered, take_runs


def unknown(name):
    return f"{name} is not a known query parameter, and was ignored."


def test_an_unknown_query_parameter_is_named_with_the_nearest_known_one(api):
    assert api.get("/v1/users?limt=1&colour=&page=1").meta["warnings"] == [
        f"{unknown('limt')} Did you mean limit?",
        unknown("colour"),
    ]
    assert "warnings" not in api.get(f"/v1/leaderboards?fields=&search=&communityId={api.community}").meta


def test_a_route_that_takes_no_query_names_it_beside_the_unknown_fields(api):
    answer = api.post("/v1/users?dryRun=true", {"username": "ann", "zzz": 1})

    assert answer.meta["warnings"] == ["zzz is not a known field, and was ignored.", unknown("dryRun")]


def test_a_repeated_parameter_is_named(api):
    answer = api.get("/v1/users?limit=1&limit=2")

    assert answer.meta["warnings"] == [
        "limit is in the query more than once, and all but the first were ignored."
    ]


def test_a_shared_top_page_holds_only_the_warnings_of_each_request(api):
    top = api.board()
    api.score(ann=0.1)

    answers = [top.get(f"/standings?{query}") for query in ("a=1", "", "b=1", "b=1")]

    assert [each.meta.get("warnings") for each in answers] == [[unknown("a")], None, *[[unknown("b")]] * 2]
    assert answers[0].data == answers[1].data


def test_a_reply_that_is_not_json_has_its_warnings_in_a_short_header(api):
    path = f"{api.board().path}/periods/all-time/standings.csv"

    assert api.get(f"{path}?q%0D%0A%E2%82%AC=1").headers["Laurel-Warnings"] == unknown(r"q\r\n\u20ac")
    flood = "&".join(f"{number}{'€' * 100}=1" for number in range(30))
    assert len(api.get(f"{path}?{flood}").headers["Laurel-Warnings"]) == 1_000


def test_the_console_names_an_unknown_query_parameter(api):
    records = Console.of_new_staff(api).board().records("rank=1")

    assert ok(records)["warnings"] == [unknown("rank")]


def test_game_boards_name_unknown_fields_and_parameters(api):
    game = Game.of_owner(api)

    assert game.define(board(units="s"))["warnings"] == [
        "boards[].units is not a known field, and was ignored. Did you mean boards[].unit?"
    ]
    assert game.submit(entry("p", 1, overwrite=True))["warnings"] == [
        "entries[].overwrite is not a known field, and was ignored."
    ]
    assert game.read(around="p")["warnings"] == [unknown("around")]


def test_runs_name_unknown_fields_and_parameters(api, time):
    take_runs(api)
    ann = Player(api, "ann", time)

    assert ann.run(5, zzz=1)["warnings"] == ["zzz is not a known field, and was ignored."]
    for read in ("top", f"players/{ann.id}"):
        assert answered(ann.api.get(f"/v1/boards/all-time/{read}?q=1"))["warnings"] == [unknown("q")]
