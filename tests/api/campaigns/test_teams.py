from collections import Counter
from functools import partial

import pytest

from tests.support.api import DAILY, definition, paying, prize, run_jobs
from tests.support.contests import enter, measured, refusals, team_table
from tests.support.racing import at_once


def with_teams(api, *prizes, **teams):
    board = api.board(enablePrizePool=True, teams={"prizes": paying(*prizes)["prizes"]} | teams)
    enter(board, "a", "b", team="Red")
    enter(board, "c", team="Blue")
    return board


def test_a_step_challenge_goes_by_the_average_of_capped_days(api):
    board = api.board(**measured(dailyCap=30_000), teams={"aggregate": "average"})
    enter(board, "a", "b", team="Red")
    enter(board, "c", team="blue ")
    api.score(a=20_000, b=10_000, c=19_000)
    api.score(a=15_000)
    expected = [(1, "Red", 20_000, 2), (2, "blue", 19_000, 1)]
    assert team_table(board) == expected

    board.finish()

    assert (team_table(board, "all-time"), api.problems()) == (expected, [])
    team = board.get("/periods/all-time/explain/b").data["team"]
    assert [(each["user"]["username"], each["score"]) for each in team["contributions"]] == [
        ("a", 30_000),
        ("b", 10_000),
    ]
    assert board.get("/periods/all-time/teams.csv").text.splitlines()[1].endswith(",Red,20000,2,")
    assert board.get("/periods/all-time/standings.csv").text.splitlines()[1].endswith(",Red")


@pytest.mark.parametrize(
    ("teams", "settings", "red"),
    [
        ({}, {}, 4),
        ({"aggregate": "average"}, {}, 1),
        ({"best": 3}, {}, 6),
        ({"aggregate": "average"}, {"rankOrder": "lowest"}, 2),
        ({"best": 1}, {"rankOrder": "lowest"}, -2),
    ],
)
def test_a_member_without_a_score_counts_as_0_except_where_the_lowest_wins(api, teams, settings, red):
    board = api.board(teams=teams, **settings)
    enter(board, "a", "b", "c", "d", team="Red")
    api.score(a=6, b=-2)

    assert team_table(board) == [(1, "Red", red, 4)]


def test_each_member_gets_the_teams_prize_beside_their_own_even_without_a_score(api):
    board = with_teams(api, 100, 10)
    board.edit(**paying(7))
    api.score(a=5, c=1)
    preview = board.get("/prize-preview").data["total"]["coins"]

    board.finish()

    assert (api.coins("a", "b", "c"), preview) == ([107, 100, 10], 217)
    assert (board.table("all-time"), board.payouts()["b"]["rank"]) == ([(1, "a", 5), (2, "c", 1)], None)
    assert "It won Prize 1 (100 coins)" in board.get("/periods/all-time/explain/b").data["summary"]
    board.correct(disqualify=["a"])
    run_jobs()
    assert team_table(board, "all-time") == [(1, "Blue", 1, 1), (2, "Red", 0, 1)]
    assert (board.states(), api.coins("c"), api.problems()) == (
        {"a": "overpaid", "b": "overpaid", "c": "paid"},
        [107],
        [],
    )


def test_a_split_adds_up_and_a_team_that_is_too_small_keeps_its_rank_and_wins_nothing(api):
    board = with_teams(api, 101, payout="split", minMembers=2)
    api.score(a=1, b=2, c=50)

    board.finish()

    assert [row[:2] for row in team_table(board)] == [(1, "Blue"), (2, "Red")]
    assert (api.coins("a", "b", "c"), api.problems()) == ([50, 51, 0], [])


def test_a_moved_member_takes_the_open_periods_score_along_and_cannot_move_themselves(api, time):
    board = api.board(**DAILY, teams={})
    enter(board, "a", team="Blue")
    enter(board, "a", team="Red")

    def join(team):
        own = board.seen_by(api.as_member("a"))
        return refusals(own.post("/entries", {"entries": [{"user": "me", "team": team}]}).data)

    assert join("Green") == join("Red") == []
    api.score(a=5)
    time.advance(days=1)
    api.score(a=3)
    assert join("Blue") == ["ALREADY_SCORED"]
    api.as_member("a").delete(f"{board.path}/entries/me")
    assert join("Blue") == ["ALREADY_SCORED"]

    enter(board, "a", team="Blue")
    run_jobs()

    assert (team_table(board, "2026-10-01"), team_table(board)) == ([(1, "Red", 5, 1)], [(1, "Blue", 3, 1)])


def test_a_team_never_passes_its_limit_and_an_erasure_frees_a_place(api):
    board = api.board(teams={"maxMembers": 5})

    replies = at_once(*(partial(enter, board, f"a{n}", f"b{n}", team="Red") for n in range(8)))

    assert Counter(code for reply in replies for code in refusals(reply)) == {"TEAM_FULL": 11}
    api.delete(f"/v1/users/{board.get('/entries?team=red').data[0]['user']['_id']}")
    assert refusals(enter(board, "x", "y", team="Red")) == ["TEAM_FULL"]
    assert team_table(board) == [(1, "Red", 0, 5)]


def test_blurring_and_masks_hold_for_teams_and_teammates(api):
    board = with_teams(api)
    enter(board, "dora", "edna", team="Green")
    board.edit(
        topRankOnly=True, topRankLimit=1, userInformationDisplay=[{"field": "username", "display": "partial"}]
    )
    api.score(a=9, b=1, c=5, dora=1, edna=2)

    seen = board.seen_by(api.as_member("dora")).get("/teams").data
    teammates = {
        name: board.seen_by(api.as_member(name))
        .get("/periods/all-time/explain/me")
        .data["team"]["contributions"]
        for name in ("b", "dora")
    }

    assert [row.get("score") for row in seen] == [10, None, 3]
    assert [each["user"]["username"] for each in teammates["b"]] == ["***", "b"]
    assert teammates["dora"][0] == {"user": None, "score": None, "counts": True}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"teams": {}, "groups": {"size": 5}}, "teams and groups cannot go together"),
        (
            {"teams": {"minMembers": 3, "maxMembers": 2}},
            "teams.minMembers cannot be more than teams.maxMembers",
        ),
        ({"teams": {"prizes": [prize(1, 5), prize(1, 6)]}}, "teams.prizes[0] and teams.prizes[1] overlap"),
    ],
)
def test_team_rules_that_cannot_work_are_named(api, settings, words):
    assert words in api.post("/v1/leaderboards", definition(**settings)).detail


def test_a_correction_replaces_the_teams_prizes_and_later_ones_keep_them(api):
    board = api.board(enablePrizePool=True, teams={"prizes": [prize(1, 10)]})
    enter(board, "a", team="Red")
    enter(board, "b", team="Blue")
    api.score(a=2, b=1)
    board.finish()

    assert "teamPrizes[1] overlap" in board.correct(teamPrizes=[prize(1, 1), prize(1, 2)]).detail
    assert board.correct(teamPrizes=[prize(1, 100), prize(2, 50)]).data["changeCount"] == 2
    assert board.correct().data["changeCount"] == 0
    run_jobs()

    assert (api.coins("a", "b"), api.problems()) == ([100, 50], [])
    assert board.get("/periods/all-time/teams?revision=1").data[0]["prize"]["coins"] == 10


def test_a_correction_refuses_team_prizes_for_a_period_without_teams(api):
    board = api.board()
    board.finish()

    assert "had no teams" in board.correct(teamPrizes=[prize(1, 1)]).detail


def test_a_null_team_takes_a_member_out_so_that_two_can_swap_between_full_teams(api):
    board = api.board(teams={"maxMembers": 1})
    enter(board, "a", team="Red")
    enter(board, "b", team="Blue")
    api.score(a=5, b=3)
    swap = [{"user": "a", "team": None}, {"user": "b", "team": "Red"}, {"user": "a", "team": "Blue"}]

    assert refusals(board.post("/entries", {"entries": swap}).data) == []
    assert team_table(board) == [(1, "Blue", 5, 1), (2, "Red", 3, 1)]

    own = board.seen_by(api.as_member("b")).post("/entries", {"entries": [{"user": "me", "team": None}]})
    assert refusals(own.data) == ["ALREADY_SCORED"]
    assert (enter(board, "a")["changed"], enter(board, "b", team=None)["changed"]) == (0, 1)
    assert (team_table(board), api.problems()) == ([(1, "Blue", 5, 1)], [])


def test_characters_that_do_not_show_make_no_team_name_and_no_second_team(api):
    board = api.board(teams={"aggregate": "sum"})
    for name in ("\u200b", "\u200d \u2060", "\u3164\ufe0f"):
        (refusal,) = enter(board, "a", team=name)["rejected"]
        assert refusal["detail"] == "team must hold a character that can be seen."

    enter(board, "a", team="Red")
    enter(board, "b", team="Red\u200b")

    assert team_table(board) == [(1, "Red", 0, 2)]
