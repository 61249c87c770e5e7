"""Whatever people do to a period, in whatever order, no credit goes against one of their decisions."""

from dataclasses import dataclass, field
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
from tests.support.databases import empty_database, restore_at

PERIOD = "/periods/all-time"
MEMBERS = ["ann", "bob", "cy"]
ADDRESS = [{"name": "Address", "isRequired": True}]
PRIZE_LISTS = [
    [prize(1, 100), prize(2, 50), prize(3, 25)],
    [prize(1, 100), prize(2, 50, prizeName="Silver")],
    [prize(1, 200, customFields=ADDRESS), prize(2, 100)],
    [prize(1, 0, prizeName="Phone", customFields=ADDRESS), prize(2, 0, prizeName="Mug"), prize(3, 25)],
]
a_member = st.sampled_from(MEMBERS)
a_prize_list = st.sampled_from(PRIZE_LISTS)


@dataclass
class Winner:
    id: str
    row: dict | None = None
    coins: int = 0
    things: set = field(default_factory=set)
    cancelled: list = field(default_factory=list)
    needs_approval: bool = False
    has_claimed: bool = False
    is_erased: bool = False

    @property
    def owed(self):
        coins = self.row["coins"] if self.row else 0
        return coins, {self.row["prizeName"]} if self.row and not coins else set()

    @property
    def is_short(self):
        coins, things = self.owed
        is_barred = self.is_erased or self.owed in self.cancelled or self.is_renamed_from_cancelled
        return (coins > self.coins or bool(things - self.things)) and not is_barred

    @property
    def is_renamed_from_cancelled(self):
        return self.owed[1] and self.row["position"] in self.cancelled

    @property
    def must_claim(self):
        return bool(self.row and self.row["customFields"]) and not self.has_claimed


class PayoutLife(RuleBasedStateMachine):
    def __init__(self, transport, new_path):
        super().__init__()
        self.transport, self.new_path = transport, new_path

    @initialize(rows=a_prize_list, held_by=st.sampled_from(["being disabled", "its setting", None]))
    def close(self, rows, held_by):
        empty_database()
        self.api = Api.of_new_community(self.transport)
        self.always_asks, self.asks = held_by == "its setting", bool(held_by)
        self.board = self.api.board(
            **paying(*rows), requirePrizeApproval=self.always_asks, isEnabled=held_by != "being disabled"
        )
        self.api.score(ann=30, bob=20, cy=10)
        self.winners = {user["username"]: Winner(user["_id"]) for user in self.api.get("/v1/users").data}
        self.board.post("/end")
        self.period = close_next_period(ObjectId(self.api.community), ObjectId(self.board.id))
        self.rows, self.disqualified, self.is_unsynced = rows, set(), True
        self.award()

    def award(self):
        ranked = [name for name in MEMBERS if name not in self.disqualified]
        rows = dict(zip(ranked, self.rows, strict=False))
        for name, winner in self.winners.items():
            owed, winner.row = winner.owed, rows.get(name)
            coins, things = winner.owed
            if winner.owed != owed and (coins > winner.coins or things - winner.things):
                swaps_a_thing = things - winner.things and winner.things - things
                winner.needs_approval |= bool(self.asks or winner.cancelled or swaps_a_thing)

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
            winner.cancelled += [winner.owed, winner.owed[1] and winner.row["position"]]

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
            coins, things = winner.owed
            is_over = winner.coins > coins or bool(winner.things - things)
            assert self.api.post(f"/v1/payouts/{payout['_id']}/reclaim").status == (200 if is_over else 409)
            winner.coins, winner.things = min(winner.coins, coins), winner.things & things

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
        for winner in self.winners.values():
            winner.needs_approval |= winner.is_short
        self.asks |= self.is_unsynced or any(winner.is_short for winner in self.winners.values())

    @rule()
    def pay(self):
        pay_period(self.period.community, self.period.id)
        self.is_unsynced = False
        for winner in self.winners.values():
            if winner.is_short and not winner.needs_approval and not winner.must_claim:
                winner.coins, winner.things = (
                    max(winner.coins, winner.owed[0]),
                    winner.things | winner.owed[1],
                )
        entries = self.api.get("/v1/wallet-entries").data
        for name, winner in self.winners.items():
            credited = (self.payout(winner) or {"credited": {"coins": 0}})["credited"]
            moved = sum(entry["coinsDelta"] for entry in entries if entry["user"]["_id"] == winner.id)
            assert (moved, credited["coins"]) == (winner.coins, winner.coins), name
            assert sorted(credited.get("items", [])) == sorted(winner.things), name

    def teardown(self):
        if hasattr(self, "period"):
            self.pay()
            self.approve()
            self.pay()
            assert self.api.problems() == []


def test_members_get_what_was_approved_and_claimed_and_nothing_that_was_cancelled(transport, time, tmp_path):
    paths = (tmp_path / f"{number}.backup" for number in count())
    run_state_machine_as_test(
        lambda: PayoutLife(transport, paths.__next__),
        settings=settings(max_examples=12, stateful_step_count=14, phases=[Phase.generate]),
    )
