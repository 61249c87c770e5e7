"""Random scores, prize rows, tie policies and corrections, against a model of who is owed what."""

from collections import Counter
from itertools import groupby

from bson import ObjectId
from hypothesis import given, settings
from hypothesis import strategies as st

from app.actions.payouts.payment import pay_period
from app.actions.periods.close import close_next_period
from tests.support.api import Api, paying, prize

MEMBERS = ["ann", "bob", "cy", "di", "ed"]
CURRENCIES = ("coins", "xp")


@st.composite
def prize_rows(draw):
    rows, last = [], 0
    for _ in range(draw(st.integers(1, 3))):
        first = last + draw(st.sampled_from([1, 1, 2]))
        last = first + draw(st.integers(0, 1))
        rows.append(
            prize((first, last), draw(st.sampled_from([100, 25, 7, 0])), draw(st.sampled_from([0, 11])))
        )
    return rows


some_members = st.lists(st.sampled_from(MEMBERS), min_size=1, max_size=2)
a_correction = st.one_of(
    st.fixed_dictionaries({"disqualify": some_members}),
    st.fixed_dictionaries({"reinstate": some_members}),
    st.fixed_dictionaries({"prizes": prize_rows()}),
)
in_between = st.lists(st.sampled_from(["pay", "approve", "reclaim"]), max_size=3)


def modelled(scores, rows, policy):
    """What each member is owed in each currency. All scored at one instant, so the older member is first."""

    def worth(place, currency):
        return sum(row[currency] for row in rows if row["positionFrom"] <= place <= row["positionTo"])

    owed, place = Counter(), 1
    in_order = sorted(filter(scores.get, scores), key=lambda member: -scores[member])
    for _, members in groupby(in_order, str if policy == "earliest" else scores.get):
        tie = list(members)
        for currency in CURRENCIES:
            if policy == "split":
                for unit in range(sum(worth(place + step, currency) for step in range(len(tie)))):
                    owed[tie[unit % len(tie)], currency] += 1
            else:
                owed.update({(member, currency): worth(place, currency) for member in tie})
        place += len(tie)
    return owed


class Period:
    """An archived period, and what can be done to it between two corrections."""

    def __init__(self, board):
        self.board, self.api = board, board.api
        board.post("/end")
        self.stored = close_next_period(ObjectId(self.api.community), ObjectId(board.id))

    def pay(self):
        pay_period(self.stored.community, self.stored.id)

    def approve(self):
        assert self.board.post("/periods/all-time/approve").status == 200

    def reclaim(self):
        for payout in self.board.get("/periods/all-time/payouts?state=overpaid").data:
            assert self.api.post(f"/v1/payouts/{payout['_id']}/reclaim").status == 200

    def wallets(self):
        """Checked against their entries and against the payouts."""
        users, entries = self.api.get("/v1/users").data, self.api.get("/v1/wallet-entries").data
        payouts = self.board.payouts()
        held, moved, credited = Counter(), Counter(), Counter()
        for currency in CURRENCIES:
            held.update({(user["username"], currency): user[currency] for user in users})
            credited.update({(name, currency): each["credited"][currency] for name, each in payouts.items()})
            for entry in entries:
                moved[entry["user"]["username"], currency] += entry[f"{currency}Delta"]
        assert held == moved == credited
        return held


@settings(max_examples=15)
@given(
    scores=st.fixed_dictionaries(dict.fromkeys(MEMBERS, st.sampled_from([5, 8, 2, 0]))),
    rows=prize_rows(),
    policy=st.sampled_from(["split", "duplicate", "earliest"]),
    needs_approval=st.booleans(),
    steps=st.lists(st.tuples(in_between, a_correction), min_size=2, max_size=4),
)
def test_wallets_equal_their_credits_and_never_exceed_what_a_revision_owed(
    transport, time, scores, rows, policy, needs_approval, steps
):
    api = Api.of_new_community(transport)
    board = api.board(**paying(*rows), tiePolicy=policy, requirePrizeApproval=needs_approval)
    api.score(at="2026-10-01T09:00:00Z", **scores)
    period, standing = Period(board), dict(scores)
    owed = most_owed = modelled(standing, rows, policy)

    for actions, correction in steps:
        for action in ("pay", *actions):
            getattr(period, action)()
        assert period.wallets() <= most_owed
        assert board.correct(**correction).status == 201
        standing |= dict.fromkeys(correction.get("disqualify", []), 0)
        standing |= {member: scores[member] for member in correction.get("reinstate", [])}
        rows = correction.get("prizes", rows)
        owed = modelled(standing, rows, policy)
        most_owed = most_owed | owed

    period.approve()
    period.pay()
    assert owed <= period.wallets() <= most_owed
    period.reclaim()
    assert period.wallets() == owed
    assert api.problems() == []
