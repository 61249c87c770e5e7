"""Members report scores, which are reviewed after the contest's end. Each accepted report must count once."""

from collections import Counter

from tests.faults.clients.http import prize_row
from tests.faults.clients.short_contests import ShortContests

COINS, REPORTS_EACH, TOKENS_TRIED = 7, 2, 5


class SelfReports(ShortContests):
    name, members = "miles", 3

    def __init__(self, client, community, calendar):
        super().__init__(client, community, calendar)
        self._field = f"/v1/communities/{community}/user-fields/{self.name}"

    def rules(self, _contest, _chance):
        return {"prizes": [prize_row(1, coins=COINS)]}

    def play(self, contest, chance):
        self.enter_all(contest)
        review = {"selfReport": {"review": chance.choice(["before", "after"])}}
        assert self.client.send("PATCH", self._field, review).status == 200
        contest.verdicts, contest.scores, contest.was_early = {}, Counter(), False
        for user in contest.members:
            for number in range(REPORTS_EACH):
                sent = {"id": number, "metric": self.name, "value": chance.randint(1, 10**9)}
                is_accepted = not number or chance.random() < 0.5
                contest.verdicts[self._report(user, sent)] = is_accepted
                contest.scores[user] += sent["value"] * is_accepted

    def _report(self, user, sent):
        """Days pass in seconds here, so a token may expire on the way. A site then fetches another."""
        for _ in range(TOKENS_TRIED):
            reply = self.client.as_member(user).send("POST", "/v1/self-reports", sent)
            if reply.status != 401:
                break
        return reply.data["_id"]

    def settle(self):
        for contest in [each for each in self.contests if each.has_ended and each.verdicts]:
            contest.was_early = bool(self.client.get(contest.period)["revision"])
            for report, is_accepted in contest.verdicts.items():
                verdict = ("accept",) if is_accepted else ("reject", {"reason": "No proof"})
                self.client.post(f"/v1/self-reports/{report}/{verdict[0]}", *verdict[1:])
            contest.verdicts = {}
        return super().settle()

    def follow(self, contest):
        return not contest.verdicts

    def check(self, contest):
        if contest.was_early:
            yield f"{contest.path} closed before its reports were reviewed."
        rows = self.client.every(f"{contest.period}/standings")
        if (held := {row["user"]["username"]: row["score"] for row in rows}) != contest.scores:
            yield f"{contest.path} holds {held}, but the accepted reports give {dict(contest.scores)}."

    def coins_due(self, contest):
        return {max(contest.scores, key=contest.scores.get): COINS}

    def figures(self):
        return {"self-reports reviewed": len(self.contests) * self.members * REPORTS_EACH}
