from hypothesis import given
from hypothesis import strategies as st

from app.rules.lapses import NO_PLACE
from app.rules.numbers import Amount
from app.rules.places import free_placings
from app.rules.prizes import Prize, PrizeList, TiePolicy
from app.rules.ranks import Contender, placings, tie_sizes
from app.rules.rewards import Reward
from app.rules.scoring import Rule

PRIZES = tuple(
    Prize(first, last, "Prize", Reward(Amount.of(coins)))
    for first, last, coins in ((1, 1, 600), (2, 3, 60), (4, 4, 6))
)
fields = st.lists(
    st.tuples(st.integers(1, 4), st.booleans(), st.sampled_from([1, 1, 2, 3, 4, NO_PLACE])), max_size=9
)


def contenders_of(field):
    return [
        Contender((Amount.of(score), None), *rest)
        for score, *rest in sorted(field, key=lambda each: -each[0])
    ]


@given(fields)
def test_each_takes_the_first_free_place_that_they_may_have(field):
    contenders, free, expected = contenders_of(field), [1, 2, 3, 4], []
    for each in contenders:
        place = next((place for place in free if each.may_win and place >= each.best_place), None)
        free = [other for other in free if other != place]
        expected.append(place)

    placed = free_placings(Rule(), PrizeList(PRIZES), lambda: contenders)

    assert [award and award.place for _, award in placed] == expected


@given(fields)
def test_split_ties_never_give_more_than_the_prizes(field):
    prizes = PrizeList(PRIZES, TiePolicy.SPLIT)

    placed = free_placings(Rule(joint_ranks=True), prizes, lambda: contenders_of(field))

    assert not sum((award.reward for _, award in placed if award), Reward()).beyond(prizes.cost)


@given(fields, st.sampled_from(TiePolicy))
def test_without_a_lapse_nothing_changes(field, policy):
    contenders = [each._replace(best_place=1) for each in contenders_of(field)]
    rule, prizes = Rule(joint_ranks=policy is not TiePolicy.EARLIEST), PrizeList(PRIZES, policy)

    assert list(free_placings(rule, prizes, lambda: contenders)) == list(
        placings(rule, prizes, contenders, tie_sizes(contenders))
    )
