from hypothesis import given
from hypothesis import strategies as st

from app.rules.numbers import Amount
from app.rules.order import sort_key, tie_bounds
from app.rules.scoring import Ranked, Rule, Score

numbers = st.sampled_from([0, 1, -1, 9, 10, -9, -10]) | st.integers(-(10**40), 10**40)
scores = st.builds(Score, numbers.map(Amount), numbers.map(Amount), st.sampled_from([0, 9, 10, 10**12]))
entrants = st.dictionaries(st.text("a:;é", min_size=1, max_size=3), scores, min_size=2)
rules = st.builds(Rule, st.booleans(), st.booleans(), ranked=st.just(Ranked.ANY))


@given(rules, entrants)
def test_keys_sort_by_score_then_second_score_then_time_then_entrant(rule, entrants):
    def plainly(entrant):
        score, sign = entrants[entrant], 1 if rule.lower_is_better else -1
        return sign * score.value, sign * score.second, score.reached * rule.earliest_wins_ties, entrant

    by_key = sorted(entrants, key=lambda entrant: sort_key(rule, entrant, entrants[entrant]).encode())

    assert by_key == sorted(entrants, key=plainly)


@given(rules, entrants)
def test_the_bounds_of_a_tie_hold_exactly_those_with_its_result(rule, entrants):
    tied = next(iter(entrants.values()))
    low, high = tie_bounds(rule, tied)

    for entrant, score in entrants.items():
        has_result = (score.value, score.second) == (tied.value, tied.second)
        assert (low <= sort_key(rule, entrant, score) < high) == has_result


def test_a_score_that_the_rule_does_not_rank_has_no_key():
    def ranked(kind):
        return [value for value in (-1, 0, 1) if sort_key(Rule(ranked=kind), "ann", Score(Amount.of(value)))]

    assert [ranked(kind) for kind in (Ranked.ANY, Ranked.NON_ZERO, Ranked.POSITIVE)] == [
        [-1, 0, 1],
        [-1, 1],
        [1],
    ]
