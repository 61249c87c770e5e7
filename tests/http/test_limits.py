"""Input past a limit is refused in the shape of the contract that it was sent to, and nothing is stored."""

from typing import NamedTuple

import pytest

from app.http.limits import DEEPEST_NESTING, LARGEST_BODY
from app.ledger.events import EventDocument
from tests.support.console import Console
from tests.support.games import Game, board, entry
from tests.support.runs import Player, take_runs


class Route(NamedTuple):
    api: object
    path: str
    shape: set
    words: str
    """The key of the sentence in a refusal."""
    largest_body: int = LARGEST_BODY
    too_large: int = 413

    def refusal(self, body):
        answer = self.api.post(self.path, body)
        assert set(answer.json) - {"issues"} == self.shape
        return answer.status, answer.json[self.words]


@pytest.fixture
def routes(api):
    console, game = Console.of_new_staff(api), Game.of_owner(api)
    console.board("top")
    game.define(board("top"))
    take_runs(api)
    yield {
        "campaigns": Route(api, "/v1/events", {"meta", "status", "message", "detail"}, "detail"),
        "console": Route(
            console.api, "/console/v1/leaderboards/top/records", {"code", "message"}, "message", 65_536, 400
        ),
        "games": Route(game.api, "/api/integration/v1/leaderboard/submit", {"error"}, "error"),
        "runs": Route(Player(api, "runner").api, "/v1/runs", {"code", "message"}, "message"),
    }
    assert EventDocument.how_many() == 0


def nested(levels):
    return b'{"a":' * levels + b"1" + b"}" * levels


def test_body_is_read_up_to_its_limits_of_size_and_depth_and_no_further(routes):
    too_deep = (400, f"The body is nested more than {DEEPEST_NESTING} levels deep.")

    for route in routes.values():
        too_large = (route.too_large, f"The body is larger than the limit of {route.largest_body} bytes.")
        assert route.refusal(b"{}".ljust(route.largest_body + 1)) == too_large
        assert "is required" in route.refusal(b"{}".ljust(route.largest_body))[1]
        assert route.refusal(nested(DEEPEST_NESTING + 1)) == too_deep
        assert route.refusal(nested(10_000)) == too_deep
        assert "is required" in route.refusal(nested(DEEPEST_NESTING))[1]
        assert route.refusal(b'{"score": 1e999999999999999999999}')[0] == 400


def test_chunked_body_past_the_limit_is_refused_and_not_cut_short(api, transport):
    def status_of(size):
        return (
            transport.app.test_client()
            .post(
                "/v1/events",
                data=b'{"events": []}'.ljust(size),
                headers={"Authorization": f"Bearer {api.token}", "Transfer-Encoding": "chunked"},
                environ_overrides={"wsgi.input_terminated": True},
            )
            .status_code
        )

    assert [status_of(LARGEST_BODY - 1), status_of(LARGEST_BODY + 1)] == [200, 413]


def test_list_past_its_limit_is_refused_whole(routes):
    events = [{"user": "runner", "metric": "points", "value": 1}] * 1_001
    friends = routes["campaigns"].api.put("/v1/users/runner/friends", {"friends": ["runner"] * 1_001})

    assert routes["campaigns"].refusal({"events": events}) == (400, "events must hold 0 to 1000 items.")
    assert routes["games"].refusal({"entries": [entry("a", 1)] * 51}) == (
        400,
        "entries must hold 1 to 50 items.",
    )
    assert (friends.status, friends.detail) == (400, "friends must hold 0 to 1000 items.")


def test_every_list_in_a_request_has_a_stated_limit(transport):
    def lists(schema, components, path):
        if isinstance(schema, dict):
            if "$ref" in schema:
                yield from lists(components[schema["$ref"].rpartition("/")[2]], components, path)
            # A free-form value is bounded by its size instead.
            if "array" in schema.get("type", ()) and "x-maxBytes" not in schema:
                yield path, "maxItems" in schema
        steps = schema.items() if isinstance(schema, dict) else enumerate(schema)
        for step, inner in steps:
            if isinstance(inner, dict | list):
                yield from lists(inner, components, f"{path} {step}")

    found = dict(
        each
        for description in transport.descriptions
        for path, operations in description["paths"].items()
        for method, operation in operations.items()
        if "requestBody" in operation
        for each in lists(operation["requestBody"], description["components"]["schemas"], f"{method} {path}")
    )

    assert len(found) > 50
    assert [path for path, is_limited in found.items() if not is_limited] == []


def test_each_credential_has_a_rate_of_its_own_and_is_told_when_to_return(routes, configure, time):
    time.advance(minutes=2)
    configure(rate_limit="2/minute")

    for route in routes.values():
        assert [route.refusal({})[0] == 429 for _ in range(3)] == [False, False, True]
        assert 0 < int(route.api.post(route.path, {}).headers["Retry-After"]) <= 60
    time.advance(minutes=1)
    assert all(route.refusal({})[0] != 429 for route in routes.values())
