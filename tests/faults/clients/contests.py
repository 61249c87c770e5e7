"""A race for places in teams, and then a formula over revised events."""

from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

from tests.faults.clients.http import prize_row
from tests.faults.clients.short_contests import ShortContests

APPLICANTS = ["Red"] * 5 + ["Blue"] * 3
PLACES, TEAM_SIZE = 5, 3
FEWEST_TRADES = 2
COINS, TEAM_COINS = (100, 50), 7


class TeamContests(ShortContests):
    name, members = "profit", len(APPLICANTS)
    _revised = 0

    def rules(self, _contest, _chance):
        return {
            "rankingField": None,
            "measures": [
                {"name": "profit", "metric": "profit"},
                {"name": "trades", "metric": "profit", "aggregate": "count"},
            ],
            "scoreFormula": "profit / trades",
            "qualifyWhen": f"trades >= {FEWEST_TRADES}",
            "entry": {"mode": "join", "maxEntrants": PLACES},
            "teams": {"maxMembers": TEAM_SIZE, "prizes": [prize_row(1, coins=TEAM_COINS)]},
            "prizes": [prize_row(place, coins=coins) for place, coins in enumerate(COINS, 1)],
        }

    def play(self, contest, chance):
        contest.teams, contest.profits = {}, defaultdict(dict)
        self._race_for_places(contest)
        trades = [(user, f"{user}/{n}") for user in contest.members for n in range(chance.randint(1, 3))]
        revised = chance.sample(trades, self.members // 2)
        for batch, is_revision in ((trades, False), (revised, True)):
            events = [
                {"id": id, "user": user, "value": chance.randint(1, 10**9), "replace": is_revision}
                for user, id in batch
            ]
            self.score(events, times=2)
            for event in events:
                contest.profits[event["user"]][event["id"]] = event["value"]
        self._revised += len(revised)

    def check(self, contest):
        listed = {each["user"]["username"] for each in self.client.get(f"{contest.path}/entries")}
        if listed != contest.teams.keys():
            yield f"{contest.path} lists the entries {sorted(listed)}, but took {sorted(contest.teams)}."
        if len(contest.teams) != PLACES:
            yield f"{contest.path} let {len(contest.teams)} into {PLACES} places."
        if (largest := max(Counter(contest.teams.values()).values())) > TEAM_SIZE:
            yield f"{contest.path} let {largest} into a team of {TEAM_SIZE}."
        rows = self.client.get(f"{contest.period}/standings")
        held = [(row["user"]["username"], Fraction(row["score"]), row["qualified"]) for row in rows]
        right = [(user, score, _qualifies(contest, user)) for user, score in _scores(contest).items()]
        if held != right:
            yield f"{contest.path} holds {held}, but the events give {right}."
        held = [
            (row["team"]["name"], Fraction(row["score"]))
            for row in self.client.get(f"{contest.period}/teams")
        ]
        # Teams without a qualified member tie on 0, in any order.
        right = _team_scores(contest)
        if dict(held) != dict(right) or [score for _, score in held] != [score for _, score in right]:
            yield f"{contest.path} has the teams {held}, but the events give {right}."

    def coins_due(self, contest):
        qualified = [user for user in _scores(contest) if _qualifies(contest, user)]
        best_team, _ = _team_scores(contest)[0]
        of_team = Counter({user: TEAM_COINS for user in qualified if contest.teams[user] == best_team})
        return of_team + Counter(dict(zip(qualified, COINS, strict=False)))

    def figures(self):
        return {"team contests": len(self.contests), "  events revised": self._revised}

    def _race_for_places(self, contest):
        def enter(user, team):
            reply = self.client.post(f"{contest.path}/entries", {"entries": [{"user": user, "team": team}]})
            assert {each["code"] for each in reply["rejected"]} <= {"ENTRY_FULL", "TEAM_FULL"}, reply
            if not reply["rejected"]:
                contest.teams[user] = team

        with ThreadPoolExecutor(self.members) as threads:
            list(threads.map(enter, contest.members, APPLICANTS))


def _scores(contest):
    """Best first."""
    profits = {user: contest.profits[user].values() for user in contest.teams}
    exact = {user: Fraction(sum(each), len(each)) for user, each in profits.items()}
    return {user: round(exact[user], 9) for user in sorted(exact, key=exact.get, reverse=True)}


def _qualifies(contest, user):
    return len(contest.profits[user]) >= FEWEST_TRADES


def _team_scores(contest):
    totals = Counter()
    for user, score in _scores(contest).items():
        totals[contest.teams[user]] += score if _qualifies(contest, user) else 0
    return totals.most_common()
