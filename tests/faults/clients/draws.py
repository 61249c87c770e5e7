"""Lucky draws, checked as any member could check them, before and after a winner is disqualified."""

import hashlib
import hmac

from tests.faults.clients.short_contests import ShortContests

WINNERS, COINS = 2, 40
TICKET_PRICE = 100


class Draws(ShortContests):
    name, members = "deposit", 6

    def rules(self, _contest, _chance):
        draw = {"kind": "draw", "prizeName": "Draw", "coins": COINS, "winners": WINNERS}
        return {"awards": [draw | {"tickets": f"score / {TICKET_PRICE}"}]}

    def play(self, contest, chance):
        (draw,) = self.client.get(f"{contest.period}/draws")
        contest.promised, contest.first_seen, contest.out = draw, None, None
        contest.deposits = {user: chance.randint(TICKET_PRICE, 9 * TICKET_PRICE) for user in contest.members}
        self.enter_all(contest)
        self.score([{"id": user, "user": user, "value": value} for user, value in contest.deposits.items()])

    def follow(self, contest):
        if not contest.first_seen:
            contest.tickets = self.client.get(f"{contest.period}/draws/1/tickets?revision=1")
            contest.first_seen = self._draw(contest, 1)
            contest.out = contest.first_seen["winners"][0]["username"]
            self.client.disqualify(contest.period, contest.out, 1)
        payouts = self.client.get(f"{contest.period}/payouts")
        for payout in payouts:
            if payout["state"] == "overpaid":
                self.client.send("POST", f"/v1/payouts/{payout['_id']}/reclaim")
        return all(each["revision"] == 2 and each["state"] != "overpaid" for each in payouts)

    def check(self, contest):
        if contest.promised["seed"]:
            yield f"{contest.path} showed its seed while it was open."
        if self._draw(contest, 1) != contest.first_seen:
            yield f"The draw of {contest.path} has changed."
        order = self._order(contest)
        for revision, right in ((1, order), (2, [user for user in order if user != contest.out])):
            draw = self._draw(contest, revision)
            if hashlib.sha256(bytes.fromhex(draw["seed"])).hexdigest() != contest.promised["commitment"]:
                yield f"The seed of {contest.path} is not the one that was promised."
            if (held := {each["username"] for each in draw["winners"]}) != {*right[:WINNERS]}:
                yield f"{contest.path} drew {sorted(held)}, but its seed gives {right[:WINNERS]}."

    def coins_due(self, contest):
        return dict.fromkeys([user for user in self._order(contest) if user != contest.out][:WINNERS], COINS)

    def figures(self):
        return {"draws": len(self.contests)}

    def _draw(self, contest, revision):
        return self.client.get(f"{contest.period}/draws?revision={revision}")[0]

    def _order(self, contest):
        seed = bytes.fromhex(contest.first_seen["seed"])
        held = {each["memberId"]: each["userId"] for each in contest.tickets}
        ids = {
            each["user"]["username"]: held[each["user"]["_id"]]
            for each in self.client.get(f"{contest.path}/entries")
        }

        def lowest_ticket(user):
            numbers = range(1, contest.deposits[user] // TICKET_PRICE + 1)
            return min(hmac.digest(seed, f"{ids[user]}:{number}".encode(), "sha256") for number in numbers)

        return sorted(contest.members, key=lowest_ticket)
