"""Real credentials and objects for the fuzzer, which would otherwise meet little but 401 and 404."""

from itertools import count

from jobs import build, close, imports, pay
from jobs.pool import perform_all
from jobs.tasks import Result, due_tasks
from tests.support.access import code_for, sign_up
from tests.support.api import definition, paying, prize
from tests.support.console import PASSWORD, Console
from tests.support.contests import waiting_request
from tests.support.games import Game, board, entry
from tests.support.prizes import act
from tests.support.runs import UNBOUNDED, Player, take_runs
from tests.support.self_reports import REPORTS, allow_reports, report_with_photo

PLAYERS_PATHS = ("/v1/installs", "/v1/run-tickets", "/v1/boards/")
FILE = b"user,metric,value,occurredAt\nbob,points,1,2026-10-01T09:00Z"


def run_jobs_but_deliveries():
    """No fuzzed address is ever called."""
    for job in (imports.JOB, close.JOB, pay.JOB, build.JOB):
        assert Result.FAILED not in perform_all(job, due_tasks(job))


class World:
    def __init__(self, api, time):
        self._api, self._numbers = api, count(1)
        hook = {"url": "http://127.0.0.1/never-called", "events": ["period.closed"]}
        self._webhook = api.post("/v1/webhooks", hook).data["_id"]
        api.score(ann=30, bob=20, cy=10, leaver=1)
        api.post("/v1/roles", {"name": "spare"})
        api.post("/v1/tags", {"name": "spare"})
        api.field("spare")
        self._ended = api.board(**paying(100, 50), teams={}, awards=[{"kind": "draw", "prizeName": "Mug"}])
        unclaimed = api.board(
            **paying(
                prize(1, 50, customFields=[{"name": "size", "isRequired": True}]), prize(2, 0, item="Mug")
            )
        )
        api.post("/v1/voucher-pools", {"name": "spare", "codes": ["CODE-1"]})
        self._live = api.board(**paying(10), teams={}, allowedTimeFilters=["daily"])
        self._live.post("/entries", {"entries": [{"user": "cy"}]})
        self._requests = {verdict: waiting_request(api, "ann") for verdict in ("accept", "reject")}
        self._door = api.board(entry={"signUp": "approval"})
        for name in ("dee", "eve"):
            sign_up(self._door, name, f"{name}@example.com")
        self._sign_ups = dict(zip(("accept", "reject"), self._door.get("/sign-ups").data, strict=True))
        api.field("laps")
        allow_reports(api, "laps")
        self._reports = {
            each: report_with_photo(api, "ann", metric="laps") for each in ("accept", "reject", "photo")
        }
        self._ended.post("/end")
        unclaimed.post("/end")
        (sent := api.board(**paying(prize((1, 2), 0, item="Cap")))).post("/end")
        run_jobs_but_deliveries()
        self._ended.correct(disqualify=["ann"])
        self._overpaid, self._unclaimed = (each.payouts()["ann"]["_id"] for each in (self._ended, unclaimed))
        self._unsent = unclaimed.payouts()["bob"]["_id"]
        self._sent = {
            "reference": act(sent, "ann", "deliver").data,
            "undeliver": act(sent, "bob", "deliver").data,
        }
        self._console, self._game = Console.of_new_staff(api), Game.of_owner(api)
        self._console.board("top").submit("ann", 1)
        self._game.define(board("top"))
        self._game.submit(entry("ann", 1))
        take_runs(api)
        self._player = Player(api, "runner", time)
        self._player.run(5, runId="first")
        self._checked, self._imported = (
            api.post(f"/v1/imports?dryRun={each}", FILE).data["_id"] for each in ("true", "false")
        )
        api.put("/v1/import-mappings/spare", {})
        run_jobs_but_deliveries()
        self._event = api.get("/v1/events").data[0]["_id"]
        self._delivery = api.get(f"/v1/webhooks/{self._webhook}/deliveries").data[0]["_id"]

    def token(self, path):
        if path.startswith("/console"):
            return self._console.api.token
        if path.startswith("/api/integration"):
            return self._game.api.token
        if path.startswith(("/v1/users/me/", "/v1/sessions/")) or path == REPORTS:
            return self._api.as_member("ann").token
        is_players = path == "/v1/runs" or path.startswith(PLAYERS_PATHS)
        return (self._player.api if is_players else self._api).token

    def names(self, method, path):
        """What exists, by the name of the parameter or field that may refer to it."""
        boards = (
            self._ended if "/periods/" in path else self._door if "/sign-ups" in path else self._live
        ).id
        payouts = {"reclaim": self._overpaid, "deliver": self._unsent}
        payouts |= {route: payout["_id"] for route, payout in self._sent.items()}
        return {
            "id": "top" if "/console" in path else self._webhook if "/webhooks" in path else boards,
            "communityId": self._api.community,
            "user": "leaver" if method == "DELETE" else "runner" if "/runs/" in path else "bob",
            **({"user": "cy"} if "/entries/" in path else {}),
            "referrer": "ann",
            "referee": "cy",
            "field": "spare" if method == "DELETE" else "points",
            "metric": "points",
            "period": "all-time",
            "draw": "1",
            "payoutId": payouts.get(path.rpartition("/")[2], self._unclaimed),
            **({"state": "awaiting-delivery"} if path == "/v1/payouts" else {}),
            "importId": self._imported if path.endswith("void") else self._checked,
            "eventId": self._event,
            "requestId": self._requests.get(path.rpartition("/")[2]),
            "signUpId": self._sign_ups.get(path.rpartition("/")[2], {}).get("_id"),
            "reportId": self._reports.get(path.rpartition("/")[2]),
            "deliveryId": self._delivery,
            **({"name": "spare"} if method == "DELETE" or "/{name}" in path else {}),
            "user_id": "ann",
            "board": "top",
            "boardId": "all-time",
            "playerId": self._player.id,
            "installId": self._player.install,
            "runId": "first",
        }

    def valid_body(self, method, path):
        """For fuzzed fields to be laid over."""
        name, reason = f"name{next(self._numbers)}", {"reason": "Found in a review"}
        if path == "/v1/runs":
            return self._player.play(7)
        if path.endswith("/users") and method == "PUT":
            return {"users": [{"username": name}]}
        if path.endswith("/leaderboards"):
            return {"id": name} if "/console" in path else definition(**paying(5))
        if path == "/v1/sessions":
            return {"code": code_for(self._api, "ann")}
        by_last_word = {
            "sign-ups": {"displayName": name, "email": f"{name}@example.com"},
            "sign-in": {"communityId": self._api.community, "email": f"{name}@example.com"},
            "users": {"username": name},
            "roles": {"name": name},
            "tags": {"name": name},
            "user-fields": {"field": name, "name": name, "type": "numerical"},
            "histories": {"value": 1},
            "events": {"events": [{"user": "bob", "metric": "points", "value": 1}]},
            "entries": {"entries": [{"user": "bob"}]},
            "referrals": {"referrer": "ann", "referee": "cy"},
            "voucher-pools": {"name": name, "codes": [name]},
            "confirm": {"codes": [name]},
            "accept": reason if "/periods/" in path else {},
            "reject": reason if path.startswith(REPORTS) else {},
            "self-reports": {"metric": "laps", "value": 1},
            "from-period": {"leaderboard": self._ended.id, "period": "all-time", "top": 1},
            "reference": {"delivery": self._sent["reference"]["step"], "reference": name},
            "undeliver": reason | {"delivery": self._sent["undeliver"]["step"]},
            "imports": FILE,
            "void": reason,
            "cancel": reason,
            "corrections": reason,
            "claim": {"fields": {"size": "L"}},
            "webhooks": {"url": "http://127.0.0.1/never-called", "events": ["payout.paid"]},
            "login": {"username": self._console.username, "password": PASSWORD},
            "records": {"user_id": "ann", "score": 1},
            "define": {"boards": [board("top")]},
            "submit": {"entries": [entry("ann", 2)]},
            "installs": {"publicKey": self._player.public_key},
            "run-tickets": {"installId": self._player.install},
            "run-settings": UNBOUNDED,
            "friends": {"friends": ["ann"]},
            "verdict": {"user": "runner", "accepted": True},
        }
        return by_last_word.get(path.rpartition("/")[2], {})
