from hypothesis import given
from hypothesis import strategies as st

from app.rules.calendar import Cron
from app.rules.instants import EPOCH
from app.rules.measures import Action, Aggregate, Measure, Move
from app.rules.numbers import Amount
from app.rules.scoring import Rule, Scorecard, Scoring, fold
from app.rules.timeline import Terms

OWN = "board:own"
rules = st.builds(Rule, lower_is_better=st.booleans(), stops_at_64_bits=st.booleans())
scorings = rules.map(lambda rule: Terms(Cron(EPOCH), OWN, rule).scoring)
amounts = st.sampled_from([-(2**63), -2, 0, 1, 2, 2**63 - 1]).map(Amount.of)
payloads = st.none() | st.fixed_dictionaries({"note": st.integers(0, 9)})


def histories(actions=tuple(Action), amounts=amounts, payloads=payloads, metrics=(OWN,)):
    step = st.tuples(st.sampled_from(metrics), st.sampled_from(actions), amounts, amounts, payloads)
    steps = st.lists(step, min_size=1, max_size=8)
    return steps.map(lambda each: [Move((number, number), *step) for number, step in enumerate(each, 1)])


@given(scorings, histories())
def test_folding_one_move_at_a_time_gives_what_folding_all_at_once_does(scoring, moves):
    score = None
    for move in moves:
        card = Scorecard(scoring, score)
        card.add(move)
        score = card.score

    assert score == fold(scoring, moves)


@given(scorings, histories([Action.BEST]))
def test_best_keeps_the_first_of_the_best_pairs_and_counts_every_try(scoring, moves):
    best = (min if scoring.rule.lower_is_better else max)(moves, key=lambda move: (move.value, move.second))

    score = fold(scoring, moves)

    assert (score.value, score.second, score.count) == (best.value, best.second, len(moves))
    assert best.payload in (None, score.payload)


@given(scorings, histories(), st.integers(0, 7))
def test_a_removal_forgets_all_that_came_before(scoring, moves, place):
    removal = Move((place, place), OWN, Action.REMOVE, Amount(0))

    assert fold(scoring, [*moves[:place], removal, *moves[place:]]) == fold(scoring, moves[place:])


def check_straggler(scoring, moves, data):
    straggler = data.draw(st.sampled_from(moves))
    card = Scorecard(scoring, fold(scoring, [move for move in moves if move is not straggler]))

    if card.add_in_place(straggler):
        assert card.score == fold(scoring, moves)


@given(scorings, histories([Action.ADD, Action.SUBTRACT, Action.OVERWRITE, Action.BEST]), st.data())
def test_a_move_that_arrives_out_of_order_is_appended_only_where_order_cannot_matter(scoring, moves, data):
    check_straggler(scoring, moves, data)


@given(
    st.tuples(st.sampled_from(Aggregate), st.sampled_from(Aggregate), st.sampled_from(["a", "b"])),
    st.sampled_from(["x + y", "x * y", "min(x, 3) + y", "x / y", "x"]),
    histories([Action.ADD, Action.ADD, Action.SUBTRACT], st.integers(0, 3).map(Amount.of), st.none(), "ab"),
    st.data(),
)
def test_so_is_one_that_feeds_a_formula(kinds, formula, moves, data):
    measures = [Measure("x", "a", kinds[0]), Measure("y", kinds[2], kinds[1]), Measure("z", "b")]

    check_straggler(Scoring(Rule(), formula, measures=measures), moves, data)


def test_a_formula_is_reached_when_it_last_changed_and_not_when_its_measures_did():
    scoring = Scoring(Rule(), "min(lessons, 2)", measures=[Measure("lessons", "a", Aggregate.COUNT)])

    score = fold(scoring, [Move((at, at), "a", Action.ADD, Amount.of(1)) for at in (10, 20, 30)])

    assert (score.value, score.reached) == (Amount.of(2), 20)


def test_a_backdated_sum_is_added_to_a_formula_without_the_other_events():
    scoring = Scoring(Rule(), "2 * x", measures=[Measure("x", "a")])
    card = Scorecard(scoring, fold(scoring, [Move((20, 1), "a", Action.ADD, Amount.of(1))]))

    assert card.add_in_place(Move((10, 2), "a", Action.ADD, Amount.of(2)))
    assert (card.score.value, card.score.reached) == (Amount.of(6), 20)
