"""Signed runs. Each counts once, a retry gets the first answer, and each week's best is paid once."""

import json
import time
from base64 import b64encode
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from itertools import count

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.faults.clients.http import prize_row

PLAYERS = [f"runner-{number}" for number in range(12)]
PRIZE = 10


class Runs:
    def __init__(self, client, calendar):
        self._client, self._calendar, self._key = client, calendar, Ed25519PrivateKey.generate()
        settings = {
            "maxPointsPerSecond": 10**15,
            "runsPerMinute": 10**6,
            "prizes": [prize_row(1, coins=PRIZE)],
        }
        client.send("PUT", "/v1/run-settings", settings)
        client.send("PUT", "/v1/users", {"users": [{"username": player} for player in PLAYERS]})
        # Scores only rise, so that the loss of a player's latest run shows.
        self._scores, self._bests, self._changed_answers = count(1), defaultdict(dict), []
        self._acknowledged = 0
        self.loops = [(self.play, 2)]

    def play(self, chance):
        player, score = chance.choice(PLAYERS), next(self._scores)
        public_key = b64encode(self._key.public_key().public_bytes_raw()).decode()
        send = self._sender(player)
        issued = send(
            "POST", "/v1/run-tickets", send("POST", "/v1/installs", {"publicKey": public_key}).body
        ).body
        ended_at = datetime.fromisoformat(issued["issuedAt"]) + timedelta(milliseconds=1)
        claims = {"runId": f"run-{score}", "durationMs": 1, "score": score}
        summary = json.dumps(claims)
        run = claims | {
            "endedAt": ended_at.isoformat(),
            "ticket": issued["ticket"],
            "summary": summary,
            "signature": b64encode(self._key.sign(summary.encode())).decode(),
        }
        # A node whose clock is behind finds that the run has not ended yet.
        while (first := send("POST", "/v1/runs", run).body).get("code") == "TIME_OUT_OF_BOUNDS" or first.get(
            "ranksPending"
        ):
            time.sleep(0.2)
        if first.get("code") == "TICKET_EXPIRED":
            return
        self._bests["all-time"][player] = score
        if first["weekly"]["status"] != "late":
            self._bests[_week(ended_at)][player] = score
        self._acknowledged += 1
        if (again := send("POST", "/v1/runs", run).body) != first:
            self._changed_answers.append(f"run-{score} was answered {first}, and then {again}.")

    def settle(self):
        return False

    def findings(self):
        yield from self._changed_answers
        send, due = self._sender(PLAYERS[0]), Counter()
        for board, bests in self._bests.items():
            order = sorted(bests, key=bests.get, reverse=True)
            right = [(rank, player, bests[player]) for rank, player in enumerate(order, 1)]
            held = [
                (row["rank"], row["name"], row["best"])
                for row in send("GET", f"/v1/boards/{board}/page").body["rows"]
            ]
            if held != right:
                yield f"The run board {board} holds {held}, but the runs give {right}."
            if board not in ("all-time", _week(self._calendar.now())):
                due[order[0]] += PRIZE
        for player in PLAYERS:
            if (coins := self._client.get(f"/v1/users/{player}")["coins"]) != due[player]:
                yield f"The wallet of {player} holds {coins}, but is due {due[player]}."

    def figures(self):
        return {"runs acknowledged": self._acknowledged}

    def _sender(self, player):
        """Tokens expire as the days skip by."""
        own = self._client.as_member(player)

        def send(*request):
            nonlocal own
            while (reply := own.send(*request)).status == 401:
                own = self._client.as_member(player)
            return reply

        return send


def _week(instant):
    return f"weekly-{instant:%G-W%V}"
