from functools import partial

from app.rules.instants import to_millis
from tests.support.games import Game, board, entry
from tests.support.racing import at_once

DEFINE = {"boards": [board("new")]}
SUBMIT = {"entries": [entry("p", 1)]}


def seconds(time):
    return to_millis(time.now()) // 1000


def test_a_ts_more_than_five_minutes_off_is_a_400_that_stores_nothing(game, time):
    game.define(board())

    for ts in (seconds(time) - 302, seconds(time) + 360, seconds(time) * 1000, 1735689600, 0):
        answers = [
            game.post("define", DEFINE | {"ts": ts}),
            game.post("define", {"boards": [board()], "ts": ts}),
            game.post("submit", SUBMIT | {"ts": ts}),
            game.get(ts=ts),
        ]
        assert {(answer.status, answer.json["error"][:12]) for answer in answers} == {(400, "ts is more t")}
    assert (game.table(), game.get("new").status) == ([], 404)
    for off in (-240, 299):
        assert game.submit(entry("p", 1), ts=seconds(time) + off)["accepted"] == 1


def test_a_nonce_is_good_once_in_five_minutes_on_any_route(game, time):
    game.define(board(), nonce="first")
    game.define(board(), nonce="second")
    game.submit(entry("p", 5), nonce="third")

    time.advance(minutes=4)
    for nonce in ("first", "second", "third"):
        for route, body in {"define": DEFINE, "submit": SUBMIT | {"overwrite": True}}.items():
            answer = game.post(route, body | {"nonce": nonce})
            assert (answer.status, answer.json["error"][:22]) == (400, "nonce was used already")
    assert (game.table(), game.get("new").status) == ([(1, "p", 5)], 404)
    time.advance(seconds=62)
    assert game.submit(entry("p", 6), nonce="third")["improved"] == 1


def test_a_request_dated_ahead_can_never_be_replayed(game, time):
    game.define(board())
    request = SUBMIT | {"ts": seconds(time) + 290, "nonce": "once"}
    assert game.post("submit", request).status == 200

    for _ in range(11):
        time.advance(minutes=1)
        assert game.post("submit", request).status == 400


def test_a_request_that_failed_keeps_its_nonce(game):
    game.define(board())

    assert game.post("submit", {"entries": [], "nonce": "n"}).status == 400
    assert game.post("submit", SUBMIT | {"ts": 1, "nonce": "n"}).status == 400
    assert game.submit(entry("p", 1), nonce="n")["accepted"] == 1


def test_each_key_has_nonces_of_its_own(api, game):
    game.define(board(), nonce="1")

    assert Game.of_owner(api).submit(entry("p", 1), nonce="1")["accepted"] == 1


def test_of_sixteen_requests_with_one_nonce_exactly_one_counts(game):
    game.define(board())
    bodies = [
        ("submit", SUBMIT),
        ("define", DEFINE),
        ("define", {"boards": [board()]}),
        ("submit", SUBMIT),
    ] * 4

    answers = at_once(*(partial(game.post, route, body | {"nonce": "n"}) for route, body in bodies))

    assert sorted(answer.status for answer in answers) == [200] + [400] * 15


def test_a_replay_fails_none_of_the_requests_that_arrive_with_it(game):
    game.define(board(), nonce="used")
    bodies = [{"entries": [entry(f"p{n}", n)], "nonce": "used" if n % 2 else f"new-{n}"} for n in range(16)]

    answers = at_once(*(partial(game.post, "submit", body) for body in bodies))

    assert [answer.status for answer in answers] == [200, 400] * 8
    assert [value for _, _, value in game.table()] == list(range(14, -1, -2))
