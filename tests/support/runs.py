"""The runs contract as a test uses it. `Player` works over either transport, so benchmarks can use it too."""

from base64 import b64encode
from contextlib import contextmanager
from datetime import timedelta
from itertools import count

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from app.rules.exact_json import to_json
from app.rules.instants import iso
from app.standings.rows import StandingDocument
from app.storage.connection import database
from tests.support.time_travel import at

# Settings under which a run of one millisecond can have any score, as often as it likes.
UNBOUNDED = {"maxPointsPerSecond": 10**15, "runsPerMinute": 10**6}

_numbers = count(1)


def take_runs(api, **settings):
    return api.put("/v1/run-settings", UNBOUNDED | settings).data


def signed_run(key, issued, score, duration_ms=1, **fields):
    """The body of a run. `issued` is the reply that gave its ticket; it ends as early as that allows."""
    ended_at = iso(at(issued["issuedAt"]) + timedelta(milliseconds=duration_ms))
    claims = {"runId": fields.get("runId", f"r-{next(_numbers)}"), "durationMs": duration_ms, "score": score}
    summary = fields.get("summary", to_json(claims))
    signature = b64encode(key.sign(summary.encode())).decode()
    evidence = {"endedAt": ended_at, "ticket": issued["ticket"], "summary": summary, "signature": signature}
    return claims | evidence | fields


def answered(answer, status=200):
    assert answer.status == status, answer.text
    return answer.json


def refusal(answer):
    assert set(answer.json) == {"code", "message"}, answer.text
    return answer.status, answer.json["code"]


class Player:
    """A new member with a token and one install. With `time`, the clock moves on while they play."""

    def __init__(self, operator, name, time=None):
        self.name, self.id, self._time = name, operator.user(name)["id"], time
        self._operator = operator
        self.sign_in()
        self.key = Ed25519PrivateKey.generate()
        self.public_key = b64encode(self.key.public_key().public_bytes_raw()).decode()
        self.install = answered(self.api.post("/v1/installs", {"publicKey": self.public_key}), 201)[
            "installId"
        ]

    def sign_in(self):
        self.api = self._operator.as_member(self.name)

    def ticket(self):
        return answered(self.api.post("/v1/run-tickets", {"installId": self.install}), 201)

    def play(self, score, duration_ms=1, **fields):
        """The body of a run that has just ended."""
        body = signed_run(self.key, self.ticket(), score, duration_ms, **fields)
        if self._time:
            self._time.advance(milliseconds=duration_ms + 10)
        return body

    def send(self, body):
        return self.api.post("/v1/runs", body)

    def run(self, score, duration_ms=1, **fields):
        return answered(self.send(self.play(score, duration_ms, **fields)))

    def rows(self, board, read="page"):
        """(rank, name, best) for each row, and the status too if it is not `accepted`."""
        reply = answered(self.api.get(f"/v1/boards/{board}/{read}"))
        return [
            (row["rank"], row["name"], row["best"], *({row["status"]} - {"accepted"}))
            for row in reply.get("rows", [reply])
        ]

    def verdict(self, run_id, accepted, **more):
        return self._operator.post(
            f"/v1/runs/{run_id}/verdict", {"user": self.name, "accepted": accepted} | more
        )


@contextmanager
def standings_unwritable():
    """The database refuses every new standing, which fails the board step of a run."""
    name = StandingDocument.collection().name
    database().command("collMod", name, validator={"never": {"$exists": True}})
    try:
        yield
    finally:
        database().command("collMod", name, validator={})
