"""Writers and a corrector on three daily boards, whose days end under them."""

from datetime import date, datetime, timedelta
from itertools import count

from tests.faults.clients import daily_checker
from tests.faults.clients.daily_checker import PRIZES, Acknowledged, Board, Record
from tests.faults.clients.http import prize_row

METRICS = ("points", "Coins")
GRACE_MINUTES = (("points", 0), ("points", 5), ("Coins", 0))
MEMBERS = 48
WRITERS = 4


class DailyBoards:
    def __init__(self, client, community, calendar):
        self.client, self._community, self._calendar = client, community, calendar
        self._ids = count()
        self.loops = [*[(self._write, 1)] * WRITERS, (self._correct_latest, 3)]
        users = [f"member-{number}" for number in range(MEMBERS)]
        client.send("PUT", "/v1/users", {"users": [{"username": user} for user in users]})
        field = {"field": "points", "name": "Points", "type": "numerical"}
        client.send("POST", f"/v1/communities/{community}/user-fields", field)
        today = calendar.now().date()
        self.record = Record(today, users, [self._board(today, *each) for each in GRACE_MINUTES])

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
        self.client.disqualify(board.path(day), user, len(out) + 1)
        out.append(user)

    def settle(self):
        overpaid = [
            payout
            for board, day in self.record.disqualified
            for payout in self.client.get(f"{board.path(day)}/payouts?state=overpaid")
        ]
        return 200 in [
            self.client.send("POST", f"/v1/payouts/{each['_id']}/reclaim").status for each in overpaid
        ]

    def findings(self):
        return daily_checker.findings(self.client, self.record, self._calendar.now().date())

    def figures(self):
        return {
            "events acknowledged": len(self.record.events),
            "  told that they were late": sum(bool(event.late_for) for event in self.record.events),
            "corrections": sum(map(len, self.record.disqualified.values())),
        }

    def _board(self, today, metric, grace):
        settings = {
            "rankingField": metric,
            "enableLeaderboardReset": True,
            "leaderboardResetFrequency": "daily",
            "graceMinutes": grace,
            "tiePolicy": "duplicate",
            "enablePrizePool": True,
            "prizes": [prize_row(position, coins=float(coins)) for position, coins in PRIZES.items()],
        }
        return Board(
            self.client.board(f"{metric.lower()}-{grace}", today, settings), metric, timedelta(minutes=grace)
        )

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
