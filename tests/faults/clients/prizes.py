"""Cash and vouchers that must be claimed in time, from a pool that keeps running out."""

from collections import Counter
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from tests.faults.clients.daily_checker import GREATEST_SKEW
from tests.faults.clients.http import Reply, prize_row
from tests.faults.clients.short_contests import ShortContests

DOLLARS = (Decimal("500.25"), Decimal("200"), Decimal("10.5"))
COINS = (30, 20, 10)
TIME_TO_CLAIM = timedelta(days=3)
POOL = "Shop"
CODES_AT_ONCE = 2
UNCLAIMED = ("lapse", "pass-down")


class Claim(NamedTuple):
    user: str
    sent_at: datetime
    answered_at: datetime
    reply: Reply


class ClaimedPrizes(ShortContests):
    name, members = "sales", 5

    def __init__(self, *arguments, outages):
        super().__init__(*arguments)
        self._outages, self._codes = outages, []
        self._fill_pool()

    def rules(self, contest, _chance):
        contest.unclaimed = UNCLAIMED[len(self.contests) % len(UNCLAIMED)]
        each = {"voucherPool": POOL, "customFields": [{"name": "IBAN", "isRequired": True}]}
        return {
            "claimWithinMinutes": TIME_TO_CLAIM // timedelta(minutes=1),
            "unclaimedPrizes": contest.unclaimed,
            "prizes": [
                prize_row(place, coins=coins, cash={"amount": float(dollars), "currency": "USD"}, **each)
                for place, (coins, dollars) in enumerate(zip(COINS, DOLLARS, strict=True), 1)
            ],
        }

    def play(self, contest, chance):
        """The members finish in their own order. One winner waits until only an outage can save them."""
        contest.claimed, contest.claims, contest.sent = set(), [], Counter()
        contest.latecomer = chance.choice(contest.members[: len(COINS)])
        self.enter_all(contest)
        self.score([{"id": user, "user": user, "value": 100 - n} for n, user in enumerate(contest.members)])

    def follow(self, contest):
        revision = self.client.get(contest.period)["revision"]
        payouts = self._payouts(contest)
        for user, payout in payouts.items():
            if payout["state"] == "awaiting-claim" and user != contest.latecomer:
                self._claim(contest, user, payout)
            elif payout["state"] == "awaiting-delivery":
                self._deliver(contest, user, payout)
        if any(each["awaitsVouchers"] for each in payouts.values()):
            self._fill_pool()
        late = None if contest.latecomer in contest.claimed else payouts.get(contest.latecomer)
        if late and self.calendar.now() > _awarded_at(late) + TIME_TO_CLAIM + GREATEST_SKEW:
            self._claim(contest, contest.latecomer, late)
        lapsed = sum(each["state"] == "cancelled" for each in payouts.values())
        places = len(COINS) + (lapsed if contest.unclaimed == "pass-down" else 0)
        return len(payouts) >= min(places, self.members) and all(
            each["state"] in ("paid", "cancelled", "overpaid") and each["revision"] == revision
            for each in payouts.values()
        )

    def check(self, contest):
        places, payouts = _places(contest), self._payouts(contest)
        for user in contest.members:
            dollars = DOLLARS[places[user]] if user in places else 0
            if contest.sent[user] != dollars:
                yield f"Staff were told to send {user} ${contest.sent[user]}, but ${dollars} is due."
            if len(codes := _codes(payouts[user]) if user in payouts else []) != (user in places):
                yield f"{user} holds the codes {codes}, but is due {int(user in places)}."
        for user, payout in payouts.items():
            yield from self._check_deadline(user, payout, contest.claims)

    def coins_due(self, contest):
        return {user: COINS[place] for user, place in _places(contest).items()}

    def findings(self):
        yield from super().findings()
        payouts = [payout for contest in self.contests for payout in self._payouts(contest).values()]
        given = Counter(code for payout in payouts for code in _codes(payout))
        yield from (f"The code {code} was given too often." for code in given - Counter(self._codes))
        (pool,) = self.client.get("/v1/voucher-pools")
        held, right = (pool["issued"], pool["available"]), (given.total(), len(self._codes) - given.total())
        if held != right:
            yield f"The pool counts {held} codes as issued and left, but there are {right}."

    def figures(self):
        return {
            "contests for cash and vouchers": len(self.contests),
            "  prizes claimed": sum(len(each.claimed) for each in self.contests),
            "  dollars sent": sum(each.sent.total() for each in self.contests),
        }

    def _payouts(self, contest):
        return {each["user"]["username"]: each for each in self.client.get(f"{contest.period}/payouts")}

    def _fill_pool(self):
        codes = [f"CODE-{len(self._codes) + number}" for number in range(CODES_AT_ONCE)]
        self.client.post("/v1/voucher-pools", {"name": POOL, "codes": codes})
        self._codes += codes

    def _check_deadline(self, user, payout, claims):
        """Only at the end of the round is every outage known."""
        earliest, latest = self._outages.deadline(_awarded_at(payout), TIME_TO_CLAIM)
        if (lapsed_at := _first_at(payout, "cancelled")) and lapsed_at < earliest:
            yield f"The prize of {user} lapsed before its deadline."
        for _, sent_at, answered_at, reply in (each for each in claims if each.user == user):
            if reply.status == 200:
                if sent_at > latest:
                    yield f"The claim of {user} was taken after its deadline."
            elif reply.code != "PAYOUT_NOT_CLAIMABLE" or answered_at < earliest:
                yield f"The claim of {user} came in time, and was answered {reply}."

    def _claim(self, contest, user, payout):
        sent_at, path = self.calendar.now(), f"/v1/payouts/{payout['_id']}/claim"
        while (
            reply := self.client.send("POST", path, {"fields": {"IBAN": user}})
        ).code == "REVISION_CONFLICT":
            pass
        contest.claims.append(Claim(user, sent_at, self.calendar.now(), reply))
        if reply.status == 200:
            contest.claimed.add(user)

    def _deliver(self, contest, user, payout):
        path = f"/v1/payouts/{payout['_id']}"
        receipt = {"reference": f"{user}/{contest.sent[user]}", "revision": payout["revision"]}
        reply = self.client.send("POST", f"{path}/deliver", receipt)
        assert reply.status in (200, 409), reply
        # A correction may have come between a try that was stored and its retry.
        references = (
            [] if reply.status == 200 else [each["reference"] for each in self.client.get(path)["history"]]
        )
        if reply.status == 200 or receipt["reference"] in references:
            contest.sent[user] += sum(each["amount"] for each in payout["toDeliver"]["cash"])


def _places(contest):
    """Of those who are due a prize, from 0."""
    in_line = [user for user in contest.members if contest.unclaimed == "lapse" or user in contest.claimed]
    return {user: place for place, user in enumerate(in_line[: len(COINS)]) if user in contest.claimed}


def _codes(payout):
    return [each["code"] for each in payout["vouchers"] if each.get("code")]


def _awarded_at(payout):
    return _first_at(payout, "awaiting-claim")


def _first_at(payout, state):
    return next(
        (datetime.fromisoformat(each["at"]) for each in payout["history"] if each["state"] == state), None
    )
