from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from app.rules.claims import ClaimField
from app.rules.numbers import ZERO, Amount
from app.rules.prizes import Prize, PrizeList, TiePolicy
from app.rules.ranks import Contender, placings, tie_sizes
from app.rules.rewards import Reward
from app.rules.scoring import Rule


def coins(number):
    return Reward(Amount.of(Decimal(number)))


def prizes(policy, *amounts):
    rows = (Prize(place, place, f"Prize {place}", coins(amount)) for place, amount in enumerate(amounts, 1))
    return PrizeList(tuple(rows), TiePolicy(policy))


def placed(prize_list, scores, excluded=()):
    """(rank, coins) for scores that are in rank order. `excluded` are positions, from 0."""
    contenders = [Contender((score, ZERO), position not in excluded) for position, score in enumerate(scores)]
    rule = Rule(joint_ranks=prize_list.tie_policy is not TiePolicy.EARLIEST)
    found = placings(rule, prize_list, contenders, tie_sizes(contenders))
    return [(rank, award and str(award.reward.coins)) for rank, award in found]


def test_a_tie_for_the_last_prize_shares_it_or_repeats_it():
    assert placed(prizes("split", 100, 10), [9, 5, 5, 5, 1]) == [
        (1, "100"),
        (2, "4"),
        (2, "3"),
        (2, "3"),
        (5, None),
    ]
    assert placed(prizes("duplicate", 100, 10), [9, 5, 5, 1]) == [(1, "100"), (2, "10"), (2, "10"), (4, None)]


def test_a_split_of_fractions_is_exact_to_the_last_place():
    assert [share for _, share in placed(prizes("split", "0.1"), [5, 5, 5])] == [
        "0.033333334",
        "0.033333333",
        "0.033333333",
    ]


def test_a_share_of_nothing_is_no_prize():
    assert placed(prizes("split", 2), [5, 5, 5]) == [(1, "1"), (1, "1"), (1, None)]


def test_someone_excluded_keeps_their_rank_and_takes_no_share():
    assert placed(prizes("split", 100, 50, 10), [9, 9, 9, 1], excluded=[1]) == [
        (1, "75"),
        (1, None),
        (1, "75"),
        (4, "10"),
    ]


def test_those_who_share_prizes_are_asked_what_any_of_them_asks():
    gold = Prize(1, 1, "Gold", coins(10), claim_fields=(ClaimField("size"),))
    silver = Prize(2, 2, "Silver", coins(4), claim_fields=(ClaimField("size", True), ClaimField("city")))

    award = PrizeList((silver, gold), TiePolicy.SPLIT).award(1, tied=2)

    assert (award.name, award.claim_fields) == ("Gold", silver.claim_fields)


def test_a_prize_named_by_its_reward_is_named_by_what_is_won():
    row = Prize(1, 1, "Gold", Reward(Amount.of(2), Amount.of(30)), named_by_reward=True)

    assert PrizeList((row,), TiePolicy.SPLIT).award(1, tied=2).name == "1 coin and 15 XP"


@given(st.lists(st.decimals(0, 1000, places=1), max_size=6), st.lists(st.integers(1, 4), max_size=9))
def test_a_split_pays_exactly_what_the_places_taken_are_worth(amounts, scores):
    shares = placed(prizes("split", *amounts), sorted(scores, reverse=True))

    assert sum(Decimal(share or 0) for _, share in shares) == sum(amounts[: len(scores)])
