"""Tie-breaks, finishes and disqualification, against a naive calculation from all the events."""

from fractions import Fraction
from math import inf

from hypothesis import given
from hypothesis import strategies as st

from app.rules.calendar import Cron
from app.rules.instants import EPOCH
from app.rules.measures import Action, Aggregate, Measure, Move
from app.rules.numbers import Amount
from app.rules.order import sort_key, tie_bounds
from app.rules.prizes import TiePolicy
from app.rules.scoring import Ranked, Rule, Scorecard, fold, history
from app.rules.teams import Progress, TeamAggregate, Teammate, TeamRules, rank_teams
from app.rules.tie_breaks import RankOrder, TieBreak
from app.rules.timeline import Terms

MEASURES = (
    Measure("total", "a"),
    Measure("games", "a", Aggregate.COUNT),
    Measure("top", "b", Aggregate.MAX),
)
orders = st.sampled_from(RankOrder)
tie_breaks = st.one_of(
    st.builds(TieBreak, by=st.sampled_from(["games", "top", "top / games", "b"]), order=orders),
    st.builds(TieBreak, by=st.none(), countback=st.sampled_from(["total", "top"]), order=orders),
)
events = st.lists(st.tuples(st.integers(1, 4), st.sampled_from("aab"), st.integers(-2, 3)), max_size=5)
fields = st.dictionaries(st.sampled_from("uvwxyz"), events, min_size=2)
targets = st.none() | st.integers(-2, 4)


def moves_of(sent):
    return [
        Move((at, n), metric, Action.ADD, Amount.of(value)) for n, (at, metric, value) in enumerate(sent, 1)
    ]


def as_they_arrive(scoring, moves):
    score = None
    for count, move in enumerate(moves, 1):
        card = Scorecard(scoring, score)
        score = card.score if card.add_in_place(move) else fold(scoring, sorted(moves[:count]))
    return score


def total_by(sent, instant):
    values = [value for at, metric, value in sent if metric == "a" and at <= instant]
    return sum(values) if values else None


def naive_result(sent, breaks, sign, target):
    """Sorts best first. None for one who is disqualified."""
    a, b = ([value for _, metric, value in sent if metric == wanted] for wanted in "ab")
    if len(a) > 3 or (b and max(b) == 3):
        return None
    top = [max(b)] if b else []
    by = {
        "games": [len(a)],
        "top": top,
        "b": [sum(b)],
        "top / games": [Fraction(*top, len(a))] if a and b else [],
    }
    totals = {at: total_by(sent, at) for at in range(1, 5)}
    finishes = [
        at for at, so_far in totals.items() if None not in (target, so_far) and sign * (so_far - target) <= 0
    ]
    result = [min(finishes, default=inf), sign * sum(a)]
    for each in breaks:
        numbers = by[each.by] if each.by else {"total": a, "top": b}[each.countback]
        result.append([*sorted(number if each.is_lowest else -number for number in numbers), inf])
    return result


@given(fields, st.lists(tie_breaks, min_size=1, max_size=3), st.booleans(), targets)
def test_the_order_is_the_naive_one_however_events_arrive(field, breaks, is_lowest, target):
    finish_at = None if target is None else Amount.of(target)
    rule = Rule(is_lowest, False, True, Ranked.ANY, tie_breaks=tuple(breaks), finish_at=finish_at)
    terms = Terms(Cron(EPOCH), "total", rule, measures=MEASURES, disqualify_when="games > 3 or top = 3")
    scores = {who: as_they_arrive(terms.scoring, moves_of(sent)) for who, sent in field.items() if sent}
    keys = {who: key for who, score in scores.items() if (key := sort_key(rule, who, score))}
    results = {who: naive_result(field[who], breaks, 1 if is_lowest else -1, target) for who in scores}

    assert sorted(keys, key=keys.get) == sorted(filter(results.get, results), key=lambda w: (results[w], w))
    for one in keys:
        low, high = tie_bounds(rule, scores[one])
        for other, key in keys.items():
            is_tied = results[one] == results[other]
            assert (low <= key < high, scores[one].result == scores[other].result) == (is_tied, is_tied)


@given(
    fields, st.sampled_from(TeamAggregate), st.none() | st.integers(1, 3), st.booleans(), st.integers(-3, 5)
)
def test_a_team_finishes_when_its_score_first_stood_at_the_target(field, aggregate, best, is_lowest, target):
    rule, target = Rule(is_lowest, ranked=Ranked.ANY), Amount.of(target)
    scoring = Terms(Cron(EPOCH), "a", rule).scoring
    moves = {
        who: sorted(each for each in moves_of(sent) if each.metric == "a") for who, sent in field.items()
    }

    def team_by(instant, finish_at=None):
        scores = {
            who: fold(scoring, [each for each in moves[who] if each.moment[0] <= instant]) for who in moves
        }
        members = [Teammate(who, score, True, who != "u") for who, score in scores.items()]
        rules = TeamRules(aggregate, best, finish_at=finish_at)
        return next(iter(rank_teams(rules, rule, TiePolicy.EARLIEST, {"red": members}, 3, progress)), None)

    def progress(entrants):
        return [
            Progress(at, who, score.value) for who in entrants for at, score in history(scoring, moves[who])
        ]

    def is_there(instant):
        if (row := team_by(instant)) is None or row.missing:
            return False
        counted, in_the_end = (sum(each.counts for each in r.contributions) for r in (row, team_by(4)))
        is_whole = not is_lowest or aggregate is TeamAggregate.AVERAGE or counted == in_the_end
        return is_whole and (row.score <= target if is_lowest else row.score >= target)

    instants = sorted({each.moment[0] for own in moves.values() for each in own})
    row = team_by(4, target)

    assert (row and row.finished) == next(filter(is_there, instants), None)
