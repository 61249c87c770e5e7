from functools import partial

from app.actions.communities.staff import disable_staff, find_staff, set_password
from tests.support.api import Api
from tests.support.console import Console, log_in, ok, refusal
from tests.support.racing import at_once

UNIFORM = {"code": "authentication_failed", "message": "authentication failed"}
READS = ["/me", "/audit", "/leaderboards", "/leaderboards/points/records", "/leaderboards/points/periods"]
WRITES = [
    ("POST", "/leaderboards", {"id": "other"}),
    ("POST", "/leaderboards/points/records", {"user_id": "u-1", "score": 99}),
    ("DELETE", "/leaderboards/points/records/u-1", None),
    ("DELETE", "/leaderboards/points", None),
]
ROUTES = [*(("GET", path, None) for path in READS), *WRITES]


def test_a_login_gives_a_token_of_its_role_for_an_hour(api, time):
    for role in ("admin", "viewer"):
        username = Console.of_new_staff(api, role).username
        answer = log_in(api, username)
        console = Console(api.using(ok(answer)["token"]))

        assert answer.json == {"token": console.api.token, "role": role, "expires_in_sec": 3600}
        assert '"expires_in_sec":3600}' in answer.text
        time.advance(minutes=55)
        assert ok(console.get("/me")) == {"username": username, "role": role}
        time.advance(minutes=5)
        assert console.get("/me").json == UNIFORM


def test_passwords_are_stored_as_argon2_hashes(console):
    assert find_staff(console.username).password_hash.startswith("$argon2id$")


def test_a_failed_login_does_not_say_what_was_wrong(api, console):
    for username, password in [(console.username, "wrong password"), ("nobody", "x"), ("", ""), ("\0", "\0")]:
        answer = log_in(api, username, password)
        assert (answer.status, answer.json) == (401, UNIFORM)


def test_a_login_body_is_strict(api):
    bodies = [{}, {"username": "a"}, {"username": {"$ne": ""}, "password": "x"}, b"{"]
    for body in [*bodies, {"username": "a", "password": "b", "role": "admin"}]:
        assert refusal(api.post("/console/v1/login", body)) == (400, "invalid_request")


def test_five_failures_shut_out_that_username_alone_for_five_minutes(api, console, time):
    other = Console.of_new_staff(api).username

    assert [log_in(api, console.username, "guess").status for _ in range(6)] == [401] * 5 + [429]
    locked = log_in(api, console.username)
    assert refusal(locked) == (429, "rate_limited")
    assert 0 < int(locked.headers["Retry-After"]) <= 300
    assert log_in(api, other).status == 200
    time.advance(seconds=300)
    assert log_in(api, console.username).status == 200


def test_parallel_guesses_get_five_answers_and_parallel_right_logins_all_succeed(api, console):
    right = at_once(*[partial(log_in, api, console.username)] * 16)
    wrong = at_once(*[partial(log_in, api, console.username, "guess")] * 16)

    assert [answer.status for answer in right] == [200] * 16
    assert sorted(answer.status for answer in wrong) == [401] * 5 + [429] * 11


def test_a_new_password_or_a_disabled_login_ends_its_sessions(api, console):
    set_password(api.actor, find_staff(console.username), "another password")
    assert console.get("/me").status == log_in(api, console.username).status == 401

    again = Console(api.using(ok(log_in(api, console.username, "another password"))["token"]))
    disable_staff(api.actor, find_staff(console.username))
    assert again.get("/me").status == log_in(api, console.username, "another password").status == 401


def test_every_route_answers_the_uniform_401_to_anything_but_a_staff_token(api, console):
    board = console.board("points")
    board.submit("u-1", 1)
    api.user("ann")

    for token in (None, "nonsense", console.api.token + "0", api.token, api.as_member("ann").token):
        for route in ROUTES:
            answer = Console(api.using(token)).send(*route)
            assert (answer.status, answer.json) == (401, UNIFORM), route
    assert board.table() == [(1, "u-1", 1)]


def test_a_viewer_reads_everything_and_changes_nothing(api, console):
    console.board("points").submit("u-1", 1)
    viewer, logged = Console.of_new_staff(api, "viewer"), console.audit()

    assert [viewer.get(path).status for path in READS] == [200] * len(READS)
    assert {refusal(viewer.send(*write)) for write in WRITES} == {(403, "forbidden")}
    assert viewer.at("points").table() == [(1, "u-1", 1)]
    assert console.audit() == logged


def test_checks_run_in_the_order_401_403_400_404(api, console):
    stranger, viewer = Console(api.as_guest()), Console.of_new_staff(api, "viewer")

    for bad in (b"{", {"user_id": "", "score": 1}, b" " * 70_000):
        assert [each.at("missing").post(bad).status for each in (stranger, viewer, console)] == [
            401,
            403,
            400,
        ]
    assert console.at("missing").post({"user_id": "u", "score": 1}).status == 404


def test_another_communitys_board_answers_as_an_unknown_one(transport, console):
    console.board("points").submit("u-1", 1)
    other = Console.of_new_staff(Api.of_new_community(transport))

    assert other.boards() == other.audit() == []
    assert {refusal(other.send(*route)) for route in ROUTES if "points" in route[1]} == {(404, "not_found")}
    other.board("points").submit("u-1", 50)
    assert console.at("points").table() == [(1, "u-1", 1)]


def test_unknown_routes_and_methods_keep_the_consoles_error_shape(console):
    assert refusal(console.get("/nothing")) == (404, "not_found")
    assert refusal(console.send("PUT", "/leaderboards")) == (405, "method_not_allowed")


def test_the_rate_limit_keeps_the_consoles_error_shape(console, configure):
    configure(rate_limit="2/minute")
    *allowed, refused = (console.get("/me") for _ in range(3))

    assert [answer.status for answer in allowed] == [200, 200]
    assert refusal(refused) == (429, "rate_limited")
    assert int(refused.headers["Retry-After"]) > 0
