from hypothesis import given
from hypothesis import strategies as st

from app.rules.numbers import Amount
from app.rules.scoring import Action, Move, Rule, can_append, fold

rules = st.builds(Rule, lower_is_better=st.booleans(), stops_at_64_bits=st.booleans())
amounts = st.sampled_from([-(2**63), -2, 0, 1, 2, 2**63 - 1]).map(Amount.of)
payloads = st.none() | st.fixed_dictionaries({"note": st.integers(0, 9)})


def histories(actions=tuple(Action)):
    steps = st.lists(st.tuples(st.sampled_from(actions), amounts, amounts, payloads), min_size=1, max_size=8)
    return steps.map(lambda each: [Move((number, number), *step) for number, step in enumerate(each, 1)])


@given(rules, histories())
def test_folding_one_move_at_a_time_gives_what_folding_all_at_once_does(rule, moves):
    score = None
    for move in moves:
        score = fold(rule, [move], score)

    assert score == fold(rule, moves)


@given(rules, histories([Action.BEST]))
def test_best_keeps_the_first_of_the_best_pairs_and_counts_every_try(rule, moves):
    best = (min if rule.lower_is_better else max)(moves, key=lambda move: (move.value, move.second))

    score = fold(rule, moves)

    assert (score.value, score.second, score.count) == (best.value, best.second, len(moves))
    assert best.payload in (None, score.payload)


@given(rules, histories(), st.integers(0, 7))
def test_a_removal_forgets_all_that_came_before(rule, moves, place):
    removal = Move((place, place), Action.REMOVE, None)

    assert fold(rule, [*moves[:place], removal, *moves[place:]]) == fold(rule, moves[place:])


@given(rules, histories([Action.ADD, Action.SUBTRACT, Action.OVERWRITE, Action.BEST]), st.data())
def test_a_move_that_arrives_out_of_order_is_appended_only_where_order_cannot_matter(rule, moves, data):
    straggler = data.draw(st.sampled_from(moves))
    others = fold(rule, [move for move in moves if move is not straggler])

    if can_append(rule, others, straggler):
        assert fold(rule, [straggler], others) == fold(rule, moves)
