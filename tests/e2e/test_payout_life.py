"""Whatever people do to a period, in whatever order, no credit goes against one of their decisions."""

import hmac
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count

from bson import ObjectId
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from app.actions.payouts.payment import pay_period
from app.actions.periods.close import close_next_period
from app.maintenance.backup import back_up
from app.storage.clock import clock
from tests.support.api import Api, paying, prize
from tests.support.databases import confirm_free_codes, empty_database, restore_at
from tests.support.prizes import cash_prize, fill, usd

PERIOD = "/periods/all-time"
SCORES = {"ann": 30, "bob": 20, "cy": 10}
MEMBERS = list(SCORES)
ADDRESS = [{"name": "Address", "isRequired": True}]
PRIZE_LISTS = [
    [prize(1, 100), prize(2, 50), prize(3, 25)],
    [prize(1, 100), prize(2, 50, prizeName="Silver")],
    [prize(1, 200, customFields=ADDRESS), prize(2, 100)],
    [prize(1, 0, prizeName="Phone", customFields=ADDRESS), prize(2, 0, prizeName="Mug"), prize(3, 25)],
    [cash_prize(1, 5, coins=100, item="Cap"), cash_prize(2, 2, customFields=ADDRESS)],
    [prize(1, 0, voucherPool="Shop"), prize(2, 0, item="Cap"), cash_prize(3, 9, voucherPool="Shop")],
]
AWARD_LISTS = [
    [],
    [{"kind": "share", "prizeName": "Pool", "coins": 100, "cash": usd(1)}],
    [{"kind": "threshold", "prizeName": "Rebate", "times": "floor(score / 15)", "voucherPool": "Shop"}],
    [{"kind": "draw", "prizeName": "Draw", "item": "Bike", "customFields": ADDRESS}],
]
a_member = st.sampled_from(MEMBERS)
a_prize_list = st.sampled_from(PRIZE_LISTS)
BY_HAND = ("cents", "Cap", "Bike")


def reward_of(row):
    cents = int(row["cash"]["amount"] * 100) if "cash" in row else 0
    things = [row[key] for key in ("item", "voucherPool") if key in row]
    return +Counter(things, coins=row.get("coins", 0), cents=cents)


def shares(pool, weights):
    due = {name: Fraction(pool * weight, sum(weights.values())) for name, weight in weights.items()}
    lucky = sorted(due, key=lambda name: -(due[name] % 1))[: pool - sum(map(int, due.values()))]
    return {name: int(each) + (name in lucky) for name, each in due.items()}


def beyond_coins(counts):
    return counts.keys() - {"coins"}


@dataclass
class Winner:
    id: str
    place: int | None = None
    reward: Counter = field(default_factory=Counter)
    named: Counter = field(default_factory=Counter)
    needs_no_claim: Counter = field(default_factory=Counter)
    asks_address: bool = False
    given: Counter = field(default_factory=Counter)
    cancelled: list = field(default_factory=list)
    needs_approval: bool = False
    has_claimed: bool = False
    is_erased: bool = False

    @property
    def owed(self):
        return self.reward + self.named

    @property
    def is_short(self):
        is_cancelled = any(
            reward == self.reward and (named == self.named or place == self.place)
            for reward, named, place in self.cancelled
        )
        return bool(self.owed - self.given) and not (self.is_erased or is_cancelled)

    @property
    def must_claim(self):
        return self.asks_address and not self.has_claimed

    @property
    def due(self):
        if not self.is_short or self.needs_approval:
            return Counter()
        if self.must_claim:
            short = self.needs_no_claim - self.given
            return Counter({name: due for name, due in short.items() if name not in BY_HAND})
        return self.owed - self.given

    def win(self, row, reward):
        named = Counter([] if reward_of(row) else [row["prizeName"]])
        self.reward += reward
        self.named += named
        self.needs_no_claim += Counter() if row.get("customFields") else reward + named
        self.asks_address |= bool(row.get("customFields"))


class PayoutLife(RuleBasedStateMachine):
    def __init__(self, transport, new_path):
        super().__init__()
        self.transport, self.new_path = transport, new_path

    @initialize(
        rows=a_prize_list,
        awards=st.sampled_from(AWARD_LISTS),
        held_by=st.sampled_from(["being disabled", "its setting", None]),
    )
    def close(self, rows, awards, held_by):
        empty_database()
        self.api = Api.of_new_community(self.transport)
        fill(self.api, *(f"CODE-{number}" for number in range(99)))
        self.awards, self.references, self.holders = awards, count(), {}
        self.always_asks, self.asks = held_by == "its setting", bool(held_by)
        self.board = self.api.board(
            **paying(*rows),
            awards=awards,
            requirePrizeApproval=self.always_asks,
            isEnabled=held_by != "being disabled",
        )
        self.api.score(**SCORES)
        self.winners = {user["username"]: Winner(user["_id"]) for user in self.api.get("/v1/users").data}
        self.board.post("/end")
        self.period = close_next_period(ObjectId(self.api.community), ObjectId(self.board.id))
        self.rows, self.disqualified, self.is_unsynced = rows, set(), True
        self.award()

    def award(self):
        before = {name: (winner.owed, winner.place, winner.is_short) for name, winner in self.winners.items()}
        ranked = {name: score for name, score in SCORES.items() if name not in self.disqualified}
        for name, winner in self.winners.items():
            winner.place = list(ranked).index(name) if name in ranked else None
            winner.reward, winner.named, winner.asks_address = Counter(), Counter(), False
            winner.needs_no_claim = Counter()
        for name, row in zip(ranked, self.rows, strict=False):
            self.winners[name].win(row, reward_of(row))
        for row in self.awards if ranked else ():
            for name, reward in self.awarded_by(row, ranked).items():
                self.winners[name].win(row, reward)
        for name, winner in self.winners.items():
            owed, place, was_short = before[name]
            short, over = winner.owed - winner.given, winner.given - winner.owed
            if short and (winner.owed != owed or (winner.is_short and not was_short)):
                has_moved = bool(owed) and place != winner.place
                may_replace = beyond_coins(over) or (over and beyond_coins(short) and not has_moved)
                winner.needs_approval |= bool(self.asks or winner.cancelled or may_replace)

    def awarded_by(self, row, ranked):
        if row["kind"] == "share":
            parts = {unit: shares(pool, ranked) for unit, pool in reward_of(row).items()}
            return {name: Counter({unit: parts[unit][name] for unit in parts}) for name in ranked}
        if row["kind"] == "threshold":
            return {name: Counter(Shop=score // 15) for name, score in ranked.items()}
        seed = bytes.fromhex(self.board.get(f"{PERIOD}/draws").data[0]["seed"])
        ids = {each["memberId"]: each["userId"] for each in self.board.get(f"{PERIOD}/draws/1/tickets").data}
        tickets = {
            name: hmac.digest(seed, f"{ids[self.winners[name].id]}:1".encode(), "sha256") for name in ranked
        }
        return {min(tickets, key=tickets.get): reward_of(row)}

    def payout(self, winner):
        payouts = self.board.get(f"{PERIOD}/payouts").data
        return next((each for each in payouts if each["user"]["_id"] == winner.id), None)

    def correct(self, **correction):
        assert self.board.correct(**correction).status == 201
        self.asks |= self.always_asks
        self.is_unsynced = False
        self.award()

    @rule(name=a_member)
    def disqualify_or_reinstate(self, name):
        self.disqualified ^= {name}
        self.correct(**{"disqualify" if name in self.disqualified else "reinstate": [self.winners[name].id]})

    @rule(rows=a_prize_list)
    def change_prizes(self, rows):
        self.rows = rows
        self.correct(prizes=rows)

    @rule()
    def approve(self):
        assert self.board.post(f"{PERIOD}/approve").status == 200
        self.asks = self.is_unsynced = False
        for winner in self.winners.values():
            winner.needs_approval &= not winner.is_short

    @rule(name=st.none() | a_member)
    def cancel(self, name):
        chosen = [self.winners[name]] if name else self.winners.values()
        unpaid = [winner for winner in chosen if winner.is_short]
        users = {"users": [self.winners[name].id]} if name else {}
        reply = self.board.post(f"{PERIOD}/cancel", {"reason": "Cheated", **users})
        assert reply.data["cancelled"] == len(unpaid)
        self.asks |= bool(unpaid and not name)
        self.is_unsynced = False
        for winner in unpaid:
            winner.cancelled.append((winner.reward, winner.named, winner.place))

    @precondition(lambda self: not self.is_unsynced)
    @rule(name=a_member)
    def claim(self, name):
        if (winner := self.winners[name]).must_claim and winner.is_short:
            claim = {"fields": {"Address": "1 High Street"}}
            assert self.api.post(f"/v1/payouts/{self.payout(winner)['_id']}/claim", claim).status == 200
            winner.has_claimed = True

    @precondition(lambda self: not self.is_unsynced)
    @rule(name=a_member)
    def reclaim(self, name):
        if payout := self.payout(winner := self.winners[name]):
            is_over = winner.given - winner.owed
            assert self.api.post(f"/v1/payouts/{payout['_id']}/reclaim").status == (200 if is_over else 409)
            winner.given &= winner.owed

    @precondition(lambda self: not self.is_unsynced)
    @rule()
    def deliver(self):
        for winner in self.winners.values():
            if payout := self.payout(winner):
                is_ready = winner.due and set(winner.due) <= set(BY_HAND)
                receipt = {"reference": f"TR-{next(self.references)}"}
                reply = self.api.post(f"/v1/payouts/{payout['_id']}/deliver", receipt)
                assert reply.status == (200 if is_ready else 409)
                winner.given += winner.due if is_ready else Counter()

    @rule(name=a_member)
    def erase(self, name):
        if not (winner := self.winners[name]).is_erased:
            assert self.api.delete(f"/v1/users/{name}").status == 200
            winner.is_erased = True

    @rule()
    def restore(self):
        back_up(path := self.new_path(), lambda _: None)
        empty_database()
        restore_at(path, clock.now())
        confirm_free_codes()
        for winner in self.winners.values():
            winner.needs_approval |= winner.is_short
        self.asks = self.always_asks = True

    @rule()
    def pay(self):
        pay_period(self.period.community, self.period.id)
        self.is_unsynced = False
        for winner in self.winners.values():
            winner.given += Counter({name: due for name, due in winner.due.items() if name not in BY_HAND})
        entries = self.api.get("/v1/wallet-entries").data
        for name, winner in self.winners.items():
            payout = self.payout(winner) or {"credited": {"coins": 0}, "vouchers": []}
            credited, codes = (
                payout["credited"],
                [each["code"] for each in payout["vouchers"] if each["code"]],
            )
            cents = sum(int(each["amount"] * 100) for each in credited.get("cash", []))
            moved = sum(entry["coinsDelta"] for entry in entries if entry["user"]["_id"] == winner.id)
            held = Counter(credited.get("items", []), coins=credited["coins"], cents=cents, Shop=len(codes))
            assert (moved, held) == (winner.given["coins"], winner.given), name
            assert all(self.holders.setdefault(code, name) == name for code in codes), (
                "A code went out twice."
            )

    def teardown(self):
        if hasattr(self, "period"):
            self.pay()
            self.approve()
            self.pay()
            self.deliver()
            self.pay()
            assert self.api.problems() == []


def test_members_get_what_was_approved_and_claimed_and_nothing_that_was_cancelled(transport, time, tmp_path):
    paths = (tmp_path / f"{number}.backup" for number in count())
    run_state_machine_as_test(
        lambda: PayoutLife(transport, paths.__next__),
        settings=settings(max_examples=12, stateful_step_count=14, phases=[Phase.generate]),
    )
