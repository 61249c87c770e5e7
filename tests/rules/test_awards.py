from fractions import Fraction
from functools import partial

from hypothesis import given
from hypothesis import strategies as st

from app.rules.awards import stake_in, stake_totals, won
from app.rules.cash import Cash
from app.rules.formulas import exact
from app.rules.numbers import SCALE, Amount
from app.rules.prizes import AwardKind, AwardRule, Prize, PrizeList, TiePolicy
from app.rules.rewards import Reward

SEED = bytes(range(32))


def cash(units, currency):
    one = Cash.of(Amount(0), currency)
    return (one.worth(units * one.unit),)


def given_out(rule, stakes, seed=None):
    held = [(f"m{position}", stake) for position, stake in enumerate(stakes)]
    tally = stake_totals(rule, partial(iter, held), seed)
    return [won(rule, tally, position, *each) for position, each in enumerate(held)]


pools = st.builds(
    Reward,
    coins=st.integers(0, 10**6).map(Amount.of),
    xp=st.integers(0, 10**12).map(Amount),
    cash=st.builds(cash, st.integers(1, 10**9), st.sampled_from(["USD", "JPY", "KWD"])),
)
weights = st.lists(st.integers(0, 5) | st.integers(0, 10**30), min_size=1, max_size=40).filter(any)


@given(pools, weights)
def test_shares_add_up_to_their_pool_and_the_largest_remainders_then_the_best_ranks_round_up(pool, stakes):
    shares = [each or Reward() for each in given_out(AwardRule(AwardKind.SHARE, "Pool", pool), stakes)]

    assert sum(shares, Reward()) == pool
    assert all(each.amount % each.unit == 0 for share in shares for each in share.cash)
    due = [Fraction(pool.coins // SCALE * stake, sum(stakes)) for stake in stakes]
    first = sorted(range(len(due)), key=lambda at: -(due[at] % 1))[: int(sum(each % 1 for each in due))]
    assert [each.coins for each in shares] == [
        Amount.of(int(each) + (at in first)) for at, each in enumerate(due)
    ]


@given(st.lists(st.tuples(pools, st.booleans()), min_size=1, max_size=5), st.integers(1, 9))
def test_a_split_gives_out_exactly_the_rewards_of_its_places(rows, tied):
    things = Reward(goods=(("Phone", 1),), vouchers=(("Shop", 1),))
    rewards = [pool + things if has_things else pool for pool, has_things in rows]
    prizes = PrizeList(tuple(Prize(at, at, "", each) for at, each in enumerate(rewards, 1)), TiePolicy.SPLIT)

    awards = [award for index in range(tied) if (award := prizes.award(1, tied, index))]

    assert sum((award.owed for award in awards), Reward()) == sum(rewards[:tied], Reward())


@given(st.lists(st.integers(0, 4), min_size=2, max_size=20), st.integers(1, 5), st.data())
def test_taking_one_member_out_of_a_draw_moves_no_other_winner(tickets, winners, data):
    rule = AwardRule(AwardKind.DRAW, "Phone", Reward(), winners=winners)
    out = data.draw(st.integers(0, len(tickets) - 1))

    before, after = (
        {at for at, each in enumerate(given_out(rule, held, SEED)) if each is not None}
        for held in (tickets, [*tickets[:out], 0, *tickets[out + 1 :]])
    )

    assert len(before) == min(winners, sum(map(bool, tickets)))
    assert before - {out} <= after


def test_a_threshold_rounds_cash_and_things_down_and_one_who_gets_nothing_takes_no_place():
    reward = Reward(cash=cash(1, "USD"), goods=(("Pin", 1),))
    rule = AwardRule(AwardKind.THRESHOLD, "Rebate", reward, stake="score / 10", winners=2)
    stakes = [stake_in(rule, {"score": exact(Amount.of(score))}) for score in (5, 25, -5, 10, 10)]

    assert given_out(rule, stakes) == [None, reward * 2, None, reward, None]


def test_a_threshold_has_a_bound_only_with_a_limit_and_a_fixed_multiple():
    rule = partial(AwardRule, AwardKind.THRESHOLD, "Bonus", Reward(Amount.of(10)))

    assert rule(stake="2", winners=5).cost == Reward(Amount.of(100))
    assert [each.cost for each in (rule(), rule(stake="score", winners=5))] == [None, None]
