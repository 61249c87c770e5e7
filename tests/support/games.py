"""The game-board contract as a test uses it."""

from urllib.parse import urlencode

PREFIX = "/api/integration/v1"
BOTH_SCOPES = ("LEADERBOARD_READ", "LEADERBOARD_WRITE")


def board(key="top", kind="SCORE", **more):
    return {"key": key, "kind": kind, **more}


def entry(player, value, board="top", **more):
    return {"board": board, "player": player, "value": value, **more}


def ok(answer):
    assert answer.status == 200, answer.text
    body = answer.json
    assert body.pop("ok") is True
    return body


class Game:
    def __init__(self, api):
        self.api = api

    @classmethod
    def of_owner(cls, api, owner="surf-server", scopes=BOTH_SCOPES):
        return cls(api.with_key(*scopes, owner=owner))

    def post(self, route, body):
        return self.api.post(f"{PREFIX}/leaderboard/{route}", body)

    def get(self, board="top", **query):
        return self.api.get(f"{PREFIX}/leaderboard/board?{urlencode({'board': board, **query})}")

    def define(self, *boards, **more):
        return ok(self.post("define", {"boards": boards, **more}))

    def submit(self, *entries, **more):
        return ok(self.post("submit", {"entries": entries, **more}))

    def read(self, board="top", **query):
        return ok(self.get(board, **query))

    def table(self, board="top", **query):
        """(rank, player, value) for each row."""
        return [(row["rank"], row["player"], row["value"]) for row in self.read(board, **query)["rows"]]

    def row(self, player, board="top", **query):
        return self.read(board, player=player, **query)["self"]
