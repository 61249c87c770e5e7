"""Contests that are held one after another, each with members of its own, and ended by hand."""

from collections import Counter
from datetime import timedelta

from tests.faults.clients.daily_checker import GREATEST_SKEW


class Contest:
    """Each kind adds what it has to remember."""

    def __init__(self, slug, members):
        self.path, self.members = f"/v1/leaderboards/{slug}", members
        self.period = f"{self.path}/periods/all-time"
        self.may_end_at, self.has_ended, self.is_over = None, False, False


class ShortContests:
    """A subclass gives a contest its `rules`, fills it in `play`, and has `check` and `coins_due`."""

    name: str
    members: int
    LONGEST_PAUSE = 16

    def __init__(self, client, community, calendar):
        self.client, self.calendar, self.contests = client, calendar, []
        field = {"field": self.name, "name": self.name, "type": "numerical"}
        client.send("POST", f"/v1/communities/{community}/user-fields", field)
        self.loops = [(self.hold_one, self.LONGEST_PAUSE), (lambda _: self.settle(), 3)]

    def hold_one(self, chance):
        slug = f"{self.name}-{len(self.contests)}"
        contest = Contest(slug, [f"{slug}-{number}" for number in range(self.members)])
        self.client.send("PUT", "/v1/users", {"users": [{"username": user} for user in contest.members]})
        rules = {"rankingField": self.name, "entry": {"mode": "join"}, "enablePrizePool": True}
        rules = {name: value for name, value in (rules | self.rules(contest, chance)).items() if value}
        self.client.board(slug, self.calendar.now().date() - timedelta(days=1), rules)
        self.play(contest, chance)
        # Or a node whose clock is behind would end it before its entries were made.
        contest.may_end_at = self.calendar.now() + GREATEST_SKEW
        self.contests.append(contest)

    def settle(self):
        going_on = [each for each in self.contests if not each.is_over]
        for contest in going_on:
            if contest.has_ended:
                contest.is_over = self.client.get(contest.period)["revision"] and self.follow(contest)
            elif contest.may_end_at < self.calendar.now():
                assert self.client.send("POST", f"{contest.path}/end").status in (200, 409)
                contest.has_ended = True
        return bool(going_on)

    def follow(self, _contest):
        """Called again and again once it is archived, until it returns true."""
        return True

    def findings(self):
        won = Counter()
        for entry in self.client.wallet_entries():
            won[entry["user"]["username"]] += entry["coinsDelta"]
        for contest in self.contests:
            yield from self.check(contest)
            due = Counter(self.coins_due(contest))
            for user in contest.members:
                if won[user] != due[user]:
                    yield f"The wallet of {user} got {won[user]}, but is due {due[user]}."

    def enter_all(self, contest):
        entries = [{"user": user} for user in contest.members]
        assert self.client.post(f"{contest.path}/entries", {"entries": entries})["rejected"] == []

    def score(self, events, times=1):
        common = {"metric": self.name, "occurredAt": (self.calendar.now() - timedelta(minutes=1)).isoformat()}
        for _ in range(times):
            reply = self.client.post("/v1/events", {"events": [common | each for each in events]})
            assert reply["rejected"] == [], reply
