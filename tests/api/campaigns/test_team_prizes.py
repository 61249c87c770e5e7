"""A team's prize acts like anyone's."""

import pytest

from app.rules.numbers import Amount
from app.rules.prizes import Prize, TiePolicy
from app.rules.rewards import Reward
from app.rules.scoring import Rule, Score
from app.rules.teams import Teammate, TeamRules, rank_teams
from tests.support.api import paying, prize, run_jobs
from tests.support.contests import enter, team_table
from tests.support.public_board import reasons, rows, visit

LOWEST = {"rankOrder": "lowest"}


def contest(api, teams=None, **settings):
    board = api.board(
        **{"enablePrizePool": True} | settings, teams={"prizes": [prize(1, 100)]} | (teams or {})
    )
    enter(board, "a", "b", team="Red")
    enter(board, "c", "d", team="Blue")
    return board


def test_a_team_in_which_nobody_can_win_keeps_its_rank_and_passes_the_prize_on(api):
    excluded = [api.user(name)["_id"] for name in "ab"]
    board = contest(api, excludedFromPrizes={"users": excluded})
    api.score(a=50, c=1)

    board.finish()

    assert team_table(board, "all-time") == [(1, "Red", 50, 2), (2, "Blue", 1, 2)]
    assert (api.coins(*"abcd"), api.problems()) == ([0, 0, 100, 100], [])


def test_an_unqualified_members_score_does_not_win_for_a_teammate(api):
    board = contest(api, qualifyWhen="score <= 20")
    api.score(a=500, b=1, c=5, d=5)

    board.finish()

    assert team_table(board, "all-time") == [(1, "Blue", 10, 2), (2, "Red", 1, 2)]
    assert (api.coins(*"abcd"), api.problems()) == ([0, 0, 100, 100], [])
    team = board.get("/periods/all-time/explain/b").data["team"]
    assert [(each["score"], each["counts"]) for each in team["contributions"]] == [(1, True), (500, False)]


def test_not_qualifying_hides_no_loss(api):
    board = contest(api, qualifyWhen="score > 0")
    api.score(a=-8, b=10, c=5)

    assert team_table(board) == [(1, "Blue", 5, 2), (2, "Red", 2, 2)]


@pytest.mark.parametrize(
    ("teams", "settings", "scores"),
    [
        ({}, {}, {"a": 10}),
        ({"best": 2}, {}, {"a": 10}),
        ({}, {"qualifyWhen": "score >= 5"}, {"a": 10, "b": 1}),
        ({}, {"tiePolicy": "duplicate"}, {"a": 25}),
    ],
)
def test_where_the_lowest_sum_wins_a_team_that_lacks_a_finisher_ranks_after(api, teams, settings, scores):
    board = contest(api, teams, **LOWEST, **settings)
    api.score(**scores, c=12, d=13)

    board.finish()

    ranked = board.get("/periods/all-time/teams").data
    assert [(row["rank"], row["team"]["name"], row["missingScores"]) for row in ranked] == [
        (1, "Blue", 0),
        (2, "Red", 1),
    ]
    assert (api.coins(*"abcd"), api.problems()) == ([0, 0, 100, 100], [])
    assert "Scores missing: 1" in rows(visit(api.as_member("c"), board, "?view=teams"))[1]


def test_where_the_lowest_sum_wins_a_team_gains_nothing_by_being_smaller(api):
    board = contest(api, **LOWEST)
    enter(board, "solo", team="Solo")
    api.score(a=15, b=1, c=12, d=13, solo=20)
    board.finish()
    assert team_table(board, "all-time") == [(1, "Red", 16, 2), (2, "Blue", 25, 2), (3, "Solo", 20, 1)]

    board.correct(disqualify=["b"])
    run_jobs()

    assert team_table(board, "all-time") == [(1, "Blue", 25, 2), (2, "Red", 15, 1), (3, "Solo", 20, 1)]
    assert api.problems() == []


def test_a_team_lacks_no_finisher_if_it_has_as_many_as_count(api):
    board = contest(api, {"best": 1}, **LOWEST)
    api.score(a=10, c=12, d=13)

    assert team_table(board) == [(1, "Red", 10, 2), (2, "Blue", 12, 2)]


def test_a_team_prize_shows_as_cancelled_once_every_members_payout_is(api):
    board = contest(api, **paying(7), requirePrizeApproval=True)
    api.score(a=5, c=1)
    board.finish()

    def cancel(user):
        assert board.post("/periods/all-time/cancel", {"users": [user], "reason": "Cheated"}).status == 200
        run_jobs()
        best = board.get("/periods/all-time/teams").data[0]
        return [best[name] and best[name]["coins"] for name in ("prize", "cancelledPrize")]

    assert (cancel("b"), cancel("a")) == ([100, None], [None, 100])
    assert "was cancelled" in board.get("/periods/all-time/explain/b").data["summary"]
    assert board.get("/periods/all-time/teams.csv").text.splitlines()[1].endswith(",Red,5,2,")
    assert rows(visit(api.as_member("c"), board, "?view=teams"))[0] == "1 Red 2 5"
    assert "Cancelled: Prize 1" in reasons(api.as_member("b"), board)


@pytest.mark.parametrize(
    ("rule", "red"),
    [
        (Rule(), [(50, False, True)]),
        (Rule(), [(50, False, False), (1, True, True)]),
        (Rule(lower_is_better=True), [(5, True, True), (None, True, True)]),
    ],
)
def test_a_result_of_format_2_recounts_by_its_own_rules(rule, red):
    def members(*each):
        return [
            Teammate(str(n), value and Score(Amount.parse(str(value))), *flags)
            for n, (value, *flags) in enumerate(each)
        ]

    rules = TeamRules(prizes=(Prize(1, 1, "Cup", Reward(coins=Amount.parse("1"))),))
    teams = {"red": members(*red), "blue": members((4, True, True), (6, True, True))}

    def winners(format):
        return [row.team for row in rank_teams(rules, rule, TiePolicy.SPLIT, teams, format) if row.award]

    assert (winners(2), winners(3)) == (["red"], ["blue"])
