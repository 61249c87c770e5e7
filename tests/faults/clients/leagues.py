"""A daily league. Who meets whom depends on timing, so its groups are read, and the rest is checked."""

from collections import Counter, defaultdict
from datetime import timedelta
from itertools import count

from tests.faults.clients.http import prize_row

TIERS = ["Bronze", "Silver", "Gold"]
SIZE = 3
MEMBERS = [f"walker-{number}" for number in range(10)]
PRIZE = 5
PATH = "/v1/leaderboards/league"


class League:
    def __init__(self, client, community, calendar):
        self._client, self._calendar, self._first_day = client, calendar, calendar.now().date()
        client.send("PUT", "/v1/users", {"users": [{"username": user} for user in MEMBERS]})
        field = {"field": "steps", "name": "Steps", "type": "numerical"}
        client.send("POST", f"/v1/communities/{community}/user-fields", field)
        settings = {
            "rankingField": "steps",
            "enableLeaderboardReset": True,
            "leaderboardResetFrequency": "daily",
            "graceMinutes": 0,
            "groups": {"size": SIZE, "tiers": TIERS, "promote": 1, "demote": 1},
            "enablePrizePool": True,
            "prizes": [prize_row(1, coins=PRIZE)],
        }
        client.board("league", self._first_day, settings)
        self._ids, self._scores, self._seen_in = count(), defaultdict(Counter), defaultdict(set)
        self._moves = 0
        self.loops = [(self.walk, 3)]

    def walk(self, chance, walkers=5):
        now = self._calendar.now()
        common = {"metric": "steps", "occurredAt": now.isoformat()}
        events = [
            common | {"id": next(self._ids), "user": user, "value": chance.randint(1, 10**12)}
            for user in chance.sample(MEMBERS, walkers)
        ]
        reply = self._client.post("/v1/events", {"events": events})
        assert reply["rejected"] == [], reply
        late = {mark["index"] for mark in reply["late"]}
        for index, event in enumerate(events):
            if index not in late:
                self._scores[now.date()][event["user"]] += event["value"]
        # A node whose clock is behind may not know this day yet.
        for row in self._client.send("GET", _standings(now.date())).body.get("data") or ():
            self._seen_in[now.date(), row["user"]["username"]].add(row["group"]["_id"])

    def settle(self):
        return False

    def findings(self):
        tiers, due = dict.fromkeys(MEMBERS, 0), Counter()
        for number in range((self._calendar.now().date() - self._first_day).days):
            day, groups = self._first_day + timedelta(days=number), defaultdict(list)
            rows = self._client.get(_standings(day))
            for row in rows:
                groups[row["group"]["_id"]].append(row["user"]["username"])
            yield from self._row_findings(day, rows, groups, tiers)
            yield from _size_findings(day, groups, tiers)
            tier_of = {group: tiers[users[0]] for group, users in groups.items()}
            for group, users in groups.items():
                first, *others = sorted(users, key=self._scores[day].__getitem__, reverse=True)
                is_held = len(users) * 2 < SIZE and list(tier_of.values()).count(tier_of[group]) > 1
                due[first] += 0 if is_held else PRIZE
                self._move(tiers, first, 1)
                if others:
                    self._move(tiers, others[-1], -1)
        for user in MEMBERS:
            if (coins := self._client.get(f"/v1/users/{user}")["coins"]) != due[user]:
                yield f"The wallet of {user} holds {coins}, but is due {due[user]}."

    def figures(self):
        return {"days played in the league": len(self._scores), "  changes of tier": self._moves}

    def _move(self, tiers, user, step):
        if 0 <= tiers[user] + step < len(TIERS):
            tiers[user] += step
            self._moves += 1

    def _row_findings(self, day, rows, groups, tiers):
        scores = self._scores.get(day, Counter())
        if (held := sorted((row["user"]["username"], row["score"]) for row in rows)) != sorted(
            scores.items()
        ):
            yield f"The league of {day} holds {held}, but the events give {sorted(scores.items())}."
        for row in rows:
            user, group = row["user"]["username"], row["group"]
            if group["tier"] != TIERS[tiers[user]]:
                yield f"On {day} {user} played in {group['tier']}, but had earned {TIERS[tiers[user]]}."
            if self._seen_in[day, user] - {group["_id"]}:
                yield f"On {day} {user} was moved from one group to another."
            if row["rank"] != 1 + sum(scores[other] > scores[user] for other in groups[group["_id"]]):
                yield f"On {day} {user} has the wrong rank, {row['rank']}."


def _standings(day):
    return f"{PATH}/periods/{day}/standings?limit=100"


def _size_findings(day, groups, tiers):
    for tier, name in enumerate(TIERS):
        sizes = sorted(len(users) for users in groups.values() if tiers[users[0]] == tier)
        if any(size > SIZE for size in sizes) or any(size < SIZE for size in sizes[1:]):
            yield f"On {day} {name} has groups of {sizes}, though each is filled to {SIZE} before the next."
