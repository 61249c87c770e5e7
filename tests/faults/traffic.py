"""The writers and the corrector. They note what they were told, for the checker."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from itertools import count

from tests.faults.checker import PRIZES, Acknowledged, Board, Record

METRICS = ("points", "Coins")
GRACE_MINUTES = (("points", 0), ("points", 5), ("Coins", 0))
MEMBERS = 48
WRITERS = 4


class Traffic:
    def __init__(self, client, community, calendar):
        self.client, self._community, self._calendar = client, community, calendar
        self._ids, self._stopping, self._running = count(), threading.Event(), []
        users = [f"member-{number}" for number in range(MEMBERS)]
        client.send("PUT", "/v1/users", {"users": [{"username": user} for user in users]})
        field = {"field": "points", "name": "Points", "type": "numerical"}
        client.send("POST", f"/v1/communities/{community}/user-fields", field)
        today = calendar.now().date()
        self.record = Record(today, users, [self._board(today, *each) for each in GRACE_MINUTES])

    @contextmanager
    def running(self, seed):
        """On the way out, every request that was begun is sent until it is answered."""
        loops = [*[(self._write, 0.5)] * WRITERS, (self._correct_latest, 3)]
        with ThreadPoolExecutor(len(loops)) as threads:
            self._running = [
                threads.submit(self._repeat, *loop, random.Random(f"{seed}/{number}"))
                for number, loop in enumerate(loops)
            ]
            try:
                yield
            finally:
                self._stopping.set()
        self.raise_failure()

    def raise_failure(self):
        for loop in self._running:
            if loop.done():
                loop.result()

    def write_batch(self, scores, times=1):
        """Each score is a user, a metric, a value and when it occurred."""
        events = [
            {
                "id": next(self._ids),
                "user": user,
                "metric": metric,
                "value": value,
                "occurredAt": at.isoformat(),
            }
            for user, metric, value, at in scores
        ]
        replies = [self.client.post("/v1/events", {"events": events}) for _ in range(times)]
        assert all(reply["rejected"] == [] for reply in replies), replies
        for index, score in enumerate(scores):
            self._note(*score, [mark for mark in replies[0]["late"] if mark["index"] == index])

    def disqualify(self, board, day, user):
        out = self.record.disqualified.setdefault((board, day), [])
        body = {"reason": "Cheated", "disqualify": [user], "basedOnRevision": len(out) + 1}
        while (reply := self.client.send("POST", f"{board.path(day)}/corrections", body)).status != 201:
            assert reply.status == 409, reply
            if self.client.get(board.path(day))["revision"] > len(out) + 1:
                break  # An earlier try was stored, and its answer lost.
        out.append(user)

    def reclaim_overpayments(self):
        for board, day in self.record.disqualified:
            for payout in self.client.get(f"{board.path(day)}/payouts?state=overpaid"):
                self.client.send("POST", f"/v1/payouts/{payout['_id']}/reclaim")

    def _board(self, today, metric, grace):
        slug = f"{metric.lower()}-{grace}"
        prize = {"isRange": False, "prizeName": "Coins", "useRewardAsPrizeName": False, "customFields": []}
        definition = {
            "name": slug,
            "slug": slug,
            "rankingField": metric,
            "displayedColumns": ["user"],
            "startDate": str(today),
            "allowedRolesToRank": ["@all"],
            "allowedRolesToView": ["@all"],
            "isEnabled": True,
            "enableLeaderboardReset": True,
            "leaderboardResetFrequency": "daily",
            "graceMinutes": grace,
            "tiePolicy": "duplicate",
            "enablePrizePool": True,
            "prizes": [
                prize | {"position": n, "coins": float(coins), "xp": 0} for n, coins in PRIZES.items()
            ],
        }
        reply = self.client.send("POST", "/v1/leaderboards", definition)
        assert reply.status in (201, 409), reply
        return Board(self.client.get(f"/v1/leaderboards/{slug}")["_id"], metric, timedelta(minutes=grace))

    def _repeat(self, act, longest_pause, chance):
        while not self._stopping.wait(chance.uniform(0, longest_pause)):
            act(chance)

    def _write(self, chance):
        def score():
            occurred_at = self._calendar.now() - timedelta(seconds=chance.uniform(0, 2))
            return (
                chance.choice(self.record.users),
                chance.choice(METRICS),
                chance.randint(1, 10**6),
                occurred_at,
            )

        # Over 100 events are spread over the lanes, in several transactions.
        size = chance.choices((1, 6, 120), weights=(30, 68, 2))[0]
        if size == 1:
            self._write_undated(chance.choice(self.record.users), chance.randint(1, 10**6))
        else:
            self.write_batch([score() for _ in range(size)], times=chance.choices((1, 2), weights=(9, 1))[0])

    def _write_undated(self, user, value):
        path = f"/v1/communities/{self._community}/users/{user}/user-fields/points/histories"
        event = self.client.send(
            "POST", path, {"value": value}, {"Idempotency-Key": str(next(self._ids))}
        ).data
        self._note(user, "points", value, datetime.fromisoformat(event["occurredAt"]), event["late"])

    def _note(self, user, metric, value, occurred_at, marks):
        late_for = frozenset(mark["leaderboardId"] for mark in marks)
        self.record.events.append(
            Acknowledged(user, metric, value, occurred_at, self._calendar.now(), late_for)
        )

    def _correct_latest(self, chance):
        """The newest archive, so that corrections meet its payment."""
        board = chance.choice(self.record.boards)
        periods = self.client.get(f"{board.path()}?limit=10")
        period = next((each for each in periods if each["revision"] and each["entrants"] > len(PRIZES)), None)
        if period and period["revision"] < 4:
            day = date.fromisoformat(period["label"])
            winner = chance.choice(self.client.get(f"{board.path(day)}/standings?limit={len(PRIZES)}"))
            self.disqualify(board, day, winner["user"]["username"])
