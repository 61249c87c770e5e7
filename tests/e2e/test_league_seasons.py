"""Ten weeks of a league, with corrections and downtime, against a model of the test's own."""

import random
from collections import Counter

import pytest

from tests.support.api import paying, prize, run_jobs
from tests.support.contests import groups

TIERS, SIZE, UP, DOWN = ["Bronze", "Silver", "Gold"], 5, 2, 2
MEMBERS = [f"m{number}" for number in range(14)]


class Model:
    def __init__(self):
        self.scores, self.seats, self.disqualified = [], [], []

    def tables(self, week):
        tables = {}
        for member in sorted(self.seats[week], key=self.scores[week].get, reverse=True):
            if member not in self.disqualified[week]:
                tables.setdefault(self.seats[week][member], []).append(member)
        return tables

    def tier(self, member, week):
        tier = 0
        for earlier in range(week):
            for (played_in, _), table in self.tables(earlier).items():
                if member in table[:UP] and played_in < 2:
                    tier = min(tier + 1, 2)
                elif member in table[UP:][-DOWN:] and played_in > 0:
                    tier = max(tier - 1, 0)
        return tier

    def seat(self, week):
        for member in (each for each in self.scores[week] if each not in self.seats[week]):
            tier = self.tier(member, week)
            self.seats[week][member] = (
                tier,
                sum(each[0] == tier for each in self.seats[week].values()) // SIZE + 1,
            )

    def groups(self, week):
        return {f"{TIERS[tier]} {number}": table for (tier, number), table in self.tables(week).items()}


@pytest.mark.parametrize("seed", [1, 2])
def test_groups_moves_and_prizes_agree_with_a_naive_model(api, time, seed):
    chance, model = random.Random(seed), Model()
    time.set("2026-10-05T12:00:00Z")
    board = api.board(
        startDate="2026-10-05",
        enableLeaderboardReset=True,
        leaderboardResetFrequency="weekly",
        groups={"size": SIZE, "tiers": TIERS, "promote": UP, "demote": DOWN},
        **paying(*(prize(1, 10**number, tier=tier) for number, tier in enumerate(TIERS))),
    )
    labels, closed = [f"2026-W{41 + week}" for week in range(10)], 0

    def catch_up(week):
        nonlocal closed
        run_jobs()
        for each in range(closed, min(week + 1, len(model.seats))):
            model.seat(each)
        closed = week

    for week in range(10):
        for each, empty in ((model.scores, {}), (model.seats, {}), (model.disqualified, set())):
            each.append(empty)
        is_down = week in (3, 4) or chance.random() < 0.2
        for member, score in zip(chance.sample(MEMBERS, 11), chance.sample(range(1, 99), 11), strict=True):
            if not is_down and chance.random() < 0.3:
                catch_up(week)
            if closed and chance.random() < 0.1:
                past = chance.randrange(closed)
                cheat = chance.choice(list(model.scores[past]))
                model.disqualified[past].add(cheat)
                assert board.correct(labels[past], disqualify=[cheat]).status == 201
            api.score(**{member: score})
            model.scores[week][member] = score
            if closed == week:
                model.seat(week)
        time.advance(days=7)
    catch_up(10)

    assert [groups(board, label) for label in labels] == [model.groups(week) for week in range(10)]
    owed = Counter()
    for week, label in enumerate(labels):
        owed.update({table[0]: 10**tier for (tier, _), table in model.tables(week).items()})
        owed.subtract({name: payout["coins"] for name, payout in board.payouts(label).items()})
    assert (set(owed.values()), api.problems()) == ({0}, [])
