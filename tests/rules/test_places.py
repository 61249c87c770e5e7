from hypothesis import given
from hypothesis import strategies as st

from app.rules.numbers import Amount
from app.rules.places import free_placings
from app.rules.prizes import Prize, PrizeList, TiePolicy
from app.rules.ranks import Contender
from app.rules.rewards import Reward
from app.rules.scoring import Rule

ROWS = ((1, 1, 6000, "a"), (2, 3, 600, "b"), (4, 4, 60, None), (5, 5, 6, "a"))
PRIZES = tuple(
    Prize(first, last, "Prize", Reward(Amount.of(coins)), when=when) for first, last, coins, when in ROWS
)
fields = st.lists(
    st.tuples(st.integers(1, 4), st.booleans(), st.integers(1, 3), st.frozensets(st.sampled_from("ab"))),
    max_size=9,
).map(lambda field: [Contender((score,), *rest) for score, *rest in sorted(field, key=lambda e: -e[0])])


def coins(policy, contenders):
    rule = Rule(joint_ranks=policy is not TiePolicy.EARLIEST)
    placed = free_placings(rule, PrizeList(PRIZES, policy), lambda: contenders)
    return [int(str(award.reward.coins)) if award else 0 for _, award in placed]


def tie(*unmet):
    return [Contender((1,), True, 1, frozenset(each)) for each in unmet]


@given(fields)
def test_each_prize_in_turn_goes_to_the_best_who_meets_its_condition_and_has_none(contenders):
    expected = [0] * len(contenders)
    for first, last, worth, when in ROWS:
        for place in range(first, last + 1):
            for at, each in enumerate(contenders):
                if each.may_win and not expected[at] and when not in each.unmet and each.best_place <= place:
                    expected[at] = worth
                    break

    assert coins(TiePolicy.EARLIEST, contenders) == expected


@given(fields)
def test_a_split_gives_no_more_than_the_prizes_and_nothing_of_one_whose_condition_is_unmet(contenders):
    won = coins(TiePolicy.SPLIT, contenders)

    assert sum(won) <= 7266
    for each, part in zip(contenders, won, strict=True):
        assert part <= max(worth for _, _, worth, when in ROWS if when not in each.unmet)


def test_those_of_a_tie_share_only_the_places_that_all_of_them_may_have():
    assert coins(TiePolicy.SPLIT, tie("", "a", "")) == [3300, 600, 3300]
    assert coins(TiePolicy.SPLIT, [*tie("", "b"), Contender((0,), True)]) == [3030, 3030, 600]
    assert coins(TiePolicy.DUPLICATE, tie("", "", "", "a")) == [6000, 6000, 6000, 600]
