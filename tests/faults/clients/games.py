"""Entries on a game board, sent until they are answered. Each player's best must stand, at its rank."""

from collections import Counter

PREFIX = "/api/integration/v1/leaderboard"
# So many that most entries are a player's best, and would be missed.
PLAYERS = 3_000


class GameEntries:
    def __init__(self, client):
        self._client, self._sent = client, []
        reply = client.send("POST", f"{PREFIX}/define", {"boards": [{"key": "lap", "kind": "TIME"}]})
        assert reply.status == 200, reply
        self.loops = [(self.submit, 1.5)]

    def submit(self, chance):
        laps = [(f"player-{chance.randrange(PLAYERS)}", chance.randint(30, 500)) for _ in range(3)]
        entries = [{"board": "lap", "player": player, "value": value} for player, value in laps]
        reply = self._client.send("POST", f"{PREFIX}/submit", {"entries": entries})
        assert reply.body.get("accepted") == len(laps), reply
        self._sent += laps

    def settle(self):
        return False

    def findings(self):
        rows = []
        while page := self._client.send("GET", f"{PREFIX}/board?board=lap&limit=100&offset={len(rows)}").body[
            "rows"
        ]:
            rows += page
        best = dict(sorted(self._sent, key=lambda lap: -lap[1]))
        values = sorted(best.values())
        held = Counter((row["player"], row["rank"], row["value"]) for row in rows)
        right = Counter((player, values.index(value) + 1, value) for player, value in best.items())
        if held != right:
            yield f"The game board holds {list(held - right)}, but the entries give {list(right - held)}."

    def figures(self):
        return {"game entries acknowledged": len(self._sent)}
