import pytest

from app.rules.instants import to_millis
from tests.support.api import Api
from tests.support.console import Console
from tests.support.games import BOTH_SCOPES, PREFIX, Game, board, entry, ok

UNAUTHORIZED = {"error": "Unauthorized."}


def statuses(game):
    """Of defining, submitting, reading and asking who one is."""
    answers = [
        game.post("define", {"boards": [board()]}),
        game.post("submit", {"entries": [entry("p", 1)]}),
        game.get(),
        game.api.get(f"{PREFIX}/me"),
    ]
    assert all(answer.json == UNAUTHORIZED for answer in answers if answer.status in (401, 403))
    return [answer.status for answer in answers]


def test_the_token_comes_as_a_bearer_or_in_its_own_header(api, time):
    token = Game.of_owner(api, scopes=["LEADERBOARD_READ", "leaderboard"]).api.token

    for headers in ({"Authorization": f"Bearer {token}"}, {"X-TMC-Integration": token}):
        me = ok(api.as_guest().get(f"{PREFIX}/me", headers=headers))
        assert len(me.pop("integrationId")) == 24
        assert me == {
            "ownerId": "surf-server",
            "scopes": ["LEADERBOARD_READ"],
            "target": {"kind": "app", "id": "surf-server"},
            "rateLimit": 60_000,
            "serverTime": pytest.approx(to_millis(time.now()) // 1000, abs=60),
        }


def test_a_missing_or_unknown_token_is_a_401(api, game):
    for token in (None, "nonsense", game.api.token + "0"):
        assert statuses(Game(api.using(token))) == [401] * 4


def test_a_credential_that_names_no_owner_is_refused(api):
    api.user("ann")

    for caller in (api, api.with_key(*BOTH_SCOPES), api.as_member("ann"), Console.of_new_staff(api).api):
        assert statuses(Game(caller)) == [403] * 4


def test_reading_and_writing_are_separate_scopes(api):
    assert statuses(Game.of_owner(api, scopes=["LEADERBOARD_WRITE"])) == [200, 200, 403, 200]
    assert statuses(Game.of_owner(api, scopes=["LEADERBOARD_READ"])) == [403, 403, 200, 200]
    assert statuses(Game.of_owner(api, scopes=["leaderboard"])) == [403, 403, 403, 200]


def test_the_token_alone_decides_whose_boards_these_are(transport, api, game):
    game.define(board())
    game.submit(entry("mine", 5))

    for other in (Game.of_owner(api, "another-server"), Game.of_owner(Api.of_new_community(transport))):
        assert other.get(owner="surf-server").status == 404
        assert other.submit(entry("theirs", 9), owner="surf-server")["accepted"] == 0
        assert other.define(board(kind="TIME")) == {"created": 1, "updated": 0}
        other.submit(entry("theirs", 9))
        assert other.table() == [(1, "theirs", 9)]
    assert game.table() == Game.of_owner(api).table() == [(1, "mine", 5)]


def test_a_player_is_never_a_member(api, game):
    member, campaign = api.user("ann", displayname="Ann Member"), api.board(rankingField="XP")
    game.define(board())

    game.submit(entry("ann", 7, userId=member["_id"]), entry(member["_id"], 5), entry("stranger", 3))

    assert [(row["player"], row["name"]) for row in game.read()["rows"]] == [
        ("ann", ""),
        (member["_id"], ""),
        ("stranger", ""),
    ]
    assert api.get("/v1/users").data == [member]
    assert api.get("/v1/events").data == api.get("/v1/events?user=ann").data == campaign.rows() == []
    assert api.delete("/v1/users/ann").status == 200
    assert (len(game.table()), api.problems()) == (3, [])


def test_unknown_routes_methods_and_limits_keep_the_contracts_error_shape(game, configure):
    deep = b'{"entries": [{"meta": ' + b"[" * 5_000 + b"]" * 5_000 + b"}]}"
    answers = [
        game.api.get(f"{PREFIX}/nothing"),
        game.api.get(f"{PREFIX}/leaderboard/submit"),
        game.post("submit", b"{"),
        game.post("submit", deep),
        game.post("submit", b" " * 3_000_000),
    ]
    configure(rate_limit="1/minute")
    limited = Game.of_owner(game.api)
    answers += [limited.get(), limited.get()]

    assert [answer.status for answer in answers] == [404, 405, 400, 400, 413, 404, 429]
    assert all(list(answer.json) == ["error"] for answer in answers)
    assert int(answers[-1].headers["Retry-After"]) > 0
