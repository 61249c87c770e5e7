"""Who may call what, the shape of refusals, and the description."""

from openapi_spec_validator import validate

from app.http.limits import DEEPEST_NESTING, LARGEST_BODY
from tests.support.api import Api
from tests.support.runs import Player, refusal, take_runs

FOR_PLAYERS = [
    *(("POST", f"/v1/{path}") for path in ("installs", "run-tickets", "runs")),
    *(
        ("GET", f"/v1/boards/all-time/{read}")
        for read in ("top", "me/around", "me/friends", "players/1", "page")
    ),
]
FOR_KEYS = [
    ("PUT", "/v1/run-settings"),
    ("GET", "/v1/run-settings"),
    ("PUT", "/v1/users/ann/friends"),
    ("GET", "/v1/undecided-runs"),
    ("POST", "/v1/runs/r/verdict"),
]


def test_players_need_a_member_token_and_operators_a_key_with_runs(api, players, time):
    take_runs(api)
    (ann,) = players("ann")
    other_key = api.with_key("leaderboard", "payouts")

    for route in FOR_PLAYERS:
        assert [refusal(each.send(*route))[0] for each in (api.as_guest(), api.using("x"), api)] == [
            401,
            401,
            403,
        ]
    for route in FOR_KEYS:
        assert [each.send(*route).refusal[0] for each in (api.as_guest(), ann.api, other_key)] == [
            401,
            403,
            403,
        ]
    assert api.with_key("runs").get("/v1/run-settings").status == 200
    time.advance(days=1)
    assert refusal(ann.api.get("/v1/boards/all-time/top"))[0] == 401


def test_another_community_sees_and_decides_nothing(api, players, transport):
    weekly = take_runs(api, externalValidator=True)["weeklyLeaderboardId"]
    (ann,) = players("ann")
    ann.run(1, runId="accepted")
    ann.verdict("accepted", True)
    ann.run(2, runId="r")
    assert ann.rows("all-time", "top") == [(1, "ann", 1)]
    other = Api.of_new_community(transport)
    take_runs(other)
    namesake = Player(other, "ann")

    assert namesake.rows("all-time", "top") == other.get("/v1/undecided-runs").data == []
    assert refusal(namesake.api.post("/v1/run-tickets", {"installId": ann.install}))[0] == 422
    assert namesake.verdict("r", True).status == other.get(f"/v1/leaderboards/{weekly}/periods").status == 404
    assert api.get("/v1/undecided-runs").meta["total"] == 1


def test_every_refusal_has_the_contracts_shape(api, players, configure):
    take_runs(api)
    (ann,) = players("ann")
    nested = b'{"summary":' + b"[" * DEEPEST_NESTING + b"]" * DEEPEST_NESTING + b"}"

    for body in (b"{", b"[]", b"\xff", nested):
        assert refusal(ann.send(body)) == (400, "VALIDATION_FAILED")
    assert refusal(ann.send(b" " * (LARGEST_BODY + 1))) == (413, "BODY_TOO_LARGE")
    for path in ("/v1/boards", "/v1/boards/all-time/bottom", "/v1/runs/r", "/v1/installs/1"):
        assert refusal(ann.api.get(path)) == (404, "NOT_FOUND")
    for route in (("PUT", "/v1/runs"), ("GET", "/v1/run-tickets"), ("POST", "/v1/boards/all-time/top")):
        assert refusal(ann.api.send(*route)) == (405, "METHOD_NOT_ALLOWED")
    assert api.get("/v1/runs/r/verdict").refusal == (405, "METHOD_NOT_ALLOWED")
    assert api.post("/v1/runs/r/verdict", {"user": "ann"}).refusal == (400, "VALIDATION_FAILED")

    configure(rate_limit="1/hour")
    ann.sign_in()
    ann.rows("all-time")
    limited = ann.api.get("/v1/boards/all-time/top")
    assert (refusal(limited), "Retry-After" in limited.headers) == ((429, "RATE_LIMITED"), True)


def test_the_description_is_valid_and_holds_every_route(transport):
    description = transport.send("GET", "/v1/runs/openapi.json").json

    validate(description)
    operations = [
        (path, method)
        for path, item in description["paths"].items()
        for method in item
        if method != "parameters"
    ]
    assert len(operations) == len(FOR_PLAYERS + FOR_KEYS)
    refused = description["paths"]["/v1/runs"]["post"]["responses"]["422"]
    assert refused["content"]["application/json"]["schema"] == {"$ref": "#/components/schemas/Refusal"}
