"""Tie-breaks, disqualifying and finishes, through the API and the pages. The first are worked examples."""

import pytest

from tests.support.api import definition, paying, prize, run_jobs
from tests.support.contests import enter, measured, team_table
from tests.support.public_board import visit, words
from tests.support.staff import Visitor, board_page, explanation_page

TRIES = {"name": "tries", "metric": "points", "aggregate": "count"}
BEST = {"name": "best", "metric": "points", "aggregate": "max"}


def send(api, user, *values, metric="points", day=None):
    when = {"occurredAt": f"2026-10-{day:02}T01:00:00Z"} if day else {}
    sent = api.events(*({"user": user, "metric": metric, "value": value, **when} for value in values))
    assert sent["rejected"] == []


def names(board, period=None, query=""):
    return [name for _, name, _ in board.table(period, query)]


def why(board, user):
    return board.get(f"/periods/all-time/explain/{user}").data


def own_page(board, user, query="?view=why"):
    return words(visit(board.api.as_member(user), board, query).text)


def staff_text(board, user=None):
    return Visitor.on_staff(board.api).get(explanation_page(board, user) if user else board_page(board)).text


def closes_as_it_stands(board):
    live = board.table()
    board.finish()
    assert board.table("all-time") == live
    assert board.api.problems() == []


def shooters(api, **settings):
    """Level on 12. Each has wins, kills a game and a mean place."""
    for metric in ("wins", "kills", "placed"):
        api.field(metric)
    board = api.board(
        measures=[
            {"name": "wins", "metric": "wins"},
            {"name": "kills", "metric": "kills"},
            {"name": "games", "metric": "placed", "aggregate": "count"},
            {"name": "mean_place", "metric": "placed", "aggregate": "average"},
        ],
        tieBreaks=[{"by": "wins"}, {"by": "kills / games"}, {"by": "mean_place", "order": "lowest"}],
        **settings,
    )
    played = {"b": (0, 2, (11, 12)), "d": (0, 2, (9, 10)), "c": (0, 4, (15, 15)), "a": (1, 2, (1, 30))}
    for user, (wins, kills, places) in played.items():
        send(api, user, 12)
        send(api, user, wins, metric="wins")
        send(api, user, kills, metric="kills")
        send(api, user, *places, metric="placed")
    return board


def test_tie_breaks_decide_in_turn(api):
    board = shooters(api, tiePolicy="split", allowedTimeFilters=["daily"])

    assert board.table() == [(1, "a", 12), (2, "c", 12), (3, "d", 12), (4, "b", 12)]
    assert names(board, query="timeFilter=daily") == list("acdb")
    assert [(each["decidedBy"], each["won"], each["tieBreak"]) for each in why(board, "d")["ties"]] == [
        (
            "tieBreaks",
            won,
            {"index": index, "by": by, "countback": None, "nthBest": 1, "own": own, "theirs": theirs},
        )
        for won, index, by, own, theirs in (
            (False, 1, "kills / games", 1, 2),
            (True, 2, "mean_place", 9.5, 11.5),
        )
    ]
    assert "on the tie-break, mean_place: 11.5 against their 9.5" in staff_text(board, "d")
    assert "Then the lower Mean place is ahead." in own_page(board, "d", "")
    header, first, *_ = board.get("/periods/all-time/standings.csv").text.splitlines()
    assert ("tieBreak,tieBreak2,tieBreak3" in header, ",12,1,1,15.5," in first) == (True, True)
    closes_as_it_stands(board)


def test_members_are_told_the_tie_breaks_up_to_the_first_that_is_hidden(api):
    board = shooters(api, displayedColumns=["user", "wins", "mean_place"])
    as_c = board.seen_by(api.as_member("c"))

    ties = as_c.get("/periods/all-time/explain/me").data["ties"]

    assert [(each["decidedBy"], "tieBreak" in each) for each in ties] == [
        ("tieBreaks", True),
        ("hidden", False),
    ]
    assert "Wins breaks the tie. You have 0, and they have 1." in own_page(board, "c")


def test_the_first_team_to_the_target_wins(api, time):
    board = api.board(teams={"finishAt": 1000, "prizes": [prize(1, 50)]}, enablePrizePool=True)
    enter(board, "ann", "bob", team="Blue")
    enter(board, "cy", team="Red")
    enter(board, "dee", team="Green")
    time.advance(days=10)
    for user, value, day in (
        ("cy", 1500, 9),
        ("ann", 600, 2),
        ("ann", 100, 10),
        ("bob", 400, 3),
        ("dee", 999, 2),
    ):
        send(api, user, value, day=day)

    assert [row[:3] for row in team_table(board)] == [(1, "Blue", 1100), (2, "Red", 1500), (3, "Green", 999)]
    assert [row.get("finishedAt", "")[:10] for row in board.get("/teams").data] == [
        "2026-10-03",
        "2026-10-09",
        "",
    ]
    assert "It reached the target of 1000 at 2026-10-03" in why(board, "bob")["summary"]
    assert "It reached the target of 1,000 on" in own_page(board, "bob")
    assert "It reached the target of 1,000 at" in staff_text(board, "bob")
    assert "Teams that reach 1,000 come first" in own_page(board, "bob", "")
    closes_as_it_stands(board)
    assert api.coins("ann", "bob", "cy") == [50, 50, 0]
    assert "finishedAt" in board.get("/periods/all-time/teams.csv").text

    board.correct(disqualify=["bob"])
    assert [row[1] for row in team_table(board, "all-time")] == ["Red", "Green", "Blue"]


def test_members_who_reach_the_target_come_first_in_that_order(api, time):
    board = api.board(finishAt=100, **paying(10))
    time.advance(days=10)
    for user, value, day in (("cy", 99, 2), ("bob", 500, 6), ("ann", 100, 7), ("ann", -20, 8)):
        send(api, user, value, day=day)
    assert board.table() == [(1, "bob", 500), (2, "ann", 80), (3, "cy", 99)]
    assert "You have not reached the target of 100" in own_page(board, "cy")
    assert "more to draw level" not in own_page(board, "cy", "")
    assert "Finished" in own_page(board, "cy", "")
    assert "reached the target, which goes before any score" in staff_text(board, "ann")

    send(api, "cy", 1, day=3)

    assert names(board) == ["cy", "bob", "ann"]
    assert why(board, "cy")["finishedAt"] == board.rows()[0]["finishedAt"] == "2026-10-03T01:00:00.000Z"
    assert "You reached the target of 100 on" in own_page(board, "cy")
    closes_as_it_stands(board)


def test_those_who_finish_at_different_times_do_not_tie(api, time):
    board = api.board(finishAt=5, tiePolicy="split", **paying(10))
    api.score(ann=5, bob=5)
    time.advance(seconds=1)
    api.score(cy=5)

    assert board.table() == [(1, "ann", 5), (1, "bob", 5), (3, "cy", 5)]
    assert why(board, "cy")["ties"][0]["decidedBy"] == "finishAt"
    assert "Whoever reached the target first is ahead." in own_page(board, "cy")
    closes_as_it_stands(board)
    assert api.coins("ann", "bob", "cy") == [5, 5, 0]


def test_countback_goes_down_the_events_until_they_differ(api):
    board = api.board(**measured(), tieBreaks=[{"countback": "m"}])
    send(api, "ann", 2, 5, 2)
    send(api, "bob", 1, 3, 5)
    send(api, "cy", 3, 6)

    assert names(board) == ["cy", "bob", "ann"]
    tie_break = why(board, "ann")["ties"][0]["tieBreak"]
    assert (tie_break["nthBest"], tie_break["own"], tie_break["theirs"]) == (2, 2, 3)
    assert "at result 2 from the best. You have 2, and they have 3." in own_page(board, "ann")
    assert "by the 2nd best result in m: 3 against their 2" in staff_text(board, "ann")
    closes_as_it_stands(board)


def test_a_team_finishes_by_the_points_that_its_places_give_and_countback_is_told_by_place(api, time):
    races = measured(round={"field": "race", "order": "lowest"}, each="pick(place, 12, 10)")
    board = api.board(**races, teams={"finishAt": 12}, tieBreaks=[{"countback": "m"}])
    enter(board, "ann", team="Red")
    enter(board, "bob", team="Blue")
    for user, race, seconds in (("bob", 1, 70), ("ann", 1, 60), ("bob", 2, 65)):
        time.advance(minutes=1)
        api.events({"user": user, "value": seconds, "fields": {"race": race}})

    assert [row[1:3] for row in team_table(board)] == [("Red", 12), ("Blue", 22)]
    assert "countback on m, from the best place in a round on" in staff_text(board)
    assert "The best place in a round wins" in words(visit(api.as_member("ann"), board).text)
    closes_as_it_stands(board)


def test_one_who_is_disqualified_leaves_the_ranking_and_their_team_until_the_cause_is_voided(api):
    teams = {"aggregate": "average", "prizes": [prize(1, 50)]}
    board = api.board(
        measures=[TRIES, BEST], disqualifyWhen="tries > 3 or best > 90", teams=teams, **paying(7)
    )
    enter(board, "ann", "bob", team="Red")
    send(api, "ann", 10, 95)
    send(api, "bob", 20)

    assert (names(board), team_table(board)) == (["bob"], [(1, "Red", 20, 1)])
    told = why(board, "ann")
    assert told["disqualifiedBy"] == ["Your best is 95, and above 90 disqualifies."]
    assert (told["rank"], told["eligibility"]["ranked"], "That has been so since" in told["summary"]) == (
        None,
        False,
        True,
    )
    assert "You do not count for a team." in own_page(board, "ann", "")
    for query in ("?view=members", "?view=why"):
        assert "Best: you have 95, and more than 90 disqualifies." in own_page(board, "ann", query)
    assert "What disqualifies you Tries: more than 3 Best: more than 90" in own_page(board, "bob", "")
    assert "That has been so since" in staff_text(board, "ann")
    assert "A member is disqualified when tries > 3 or best > 90" in staff_text(board)
    closes_as_it_stands(board)
    assert api.coins("ann", "bob") == [0, 57]

    forged = next(each for each in api.get("/v1/events?user=ann&metric=points").data if each["value"] == 95)
    api.post(f"/v1/events/{forged['_id']}/void", {"reason": "A typing mistake"})
    board.correct()
    assert (names(board, "all-time"), team_table(board, "all-time")) == (["bob", "ann"], [(1, "Red", 15, 2)])


def test_the_rules_hold_within_divisions_and_an_edit_applies_them_to_the_open_period(api):
    board = api.board(measures=[TRIES], groups={"names": ["Pro", "Am"]}, tiePolicy="split")
    enter(board, "ann", "bob", "cy", group="Pro")
    enter(board, "dee", group="Am")
    for user, values in {"ann": (2, 2), "bob": (4,), "cy": (99,), "dee": (4,)}.items():
        send(api, user, *values)

    board.edit(tieBreaks=[{"by": "tries", "order": "lowest"}], disqualifyWhen="score > 50")
    run_jobs()

    assert board.table(query="group=Pro") == [(1, "bob", 4), (2, "ann", 4)]
    closes_as_it_stands(board)


def test_the_short_form_is_a_list_of_one_and_either_takes_the_other_s_place(api):
    board = api.board(tieBreakField="XP")
    api.score(ann=5, bob=5)
    send(api, "bob", 3, metric="XP")
    rows = board.rows()

    read = board.edit(tieBreaks=[{"by": "XP"}]).data
    run_jobs()

    assert ("tieBreakField" in read, read["tieBreaks"], board.rows()) == (False, [{"by": "XP"}], rows)
    assert api.patch(board.path, read).status == 200
    assert "tieBreaks" not in board.edit(tieBreakField="XP").data


@pytest.mark.parametrize(
    ("settings", "detail"),
    [
        ({"tieBreaks": [{}]}, "Give either tieBreaks[0].by or tieBreaks[0].countback."),
        ({"tieBreaks": [{"by": "tries", "countback": "tries"}]}, "Give either tieBreaks[0].by"),
        ({"tieBreaks": [{"countback": "XP"}]}, "tieBreaks[0].countback must be the name of a measure."),
        ({"tieBreaks": [{"by": "XP"}, {"by": "2 * trys"}]}, "tieBreaks[1].by cannot be read at character 5"),
        ({"tieBreaks": [{"by": "trys"}]}, "Invalid tieBreaks[0].by value: trys."),
        ({"tieBreaks": [{"by": "points"}]}, "tieBreaks[0].by is the score"),
        ({"tieBreaks": [{"by": "1"}]}, "tieBreaks[0].by uses no measure"),
        ({"tieBreaks": [{"by": "XP"}] * 2}, "tieBreaks[1].by repeats"),
        ({"tieBreaks": [{"by": "XP"}] * 9}, "tieBreaks must hold 0 to 8 items."),
        ({"tieBreaks": [{"by": "XP", "ordre": "lowest"}]}, "tieBreaks[0].ordre is not a known field."),
        ({"tieBreaks": [{"by": "tries"}], "tieBreakField": "XP"}, "cannot both be given"),
        ({"disqualifyWhen": "rank > 3"}, "disqualifyWhen cannot be read at character 1"),
        ({"disqualifyWhen": "1"}, "disqualifyWhen uses no measure"),
        ({"finishAt": "soon"}, "finishAt must be a number."),
    ],
)
def test_a_bad_rule_is_refused_by_its_place(api, settings, detail):
    answer = api.post("/v1/leaderboards", definition(measures=[TRIES], **settings))

    assert (answer.status, detail in answer.text) == (400, True), answer.text


def test_staff_set_them_in_the_form(api):
    board = api.board(measures=[TRIES])
    page = Visitor.on_staff(api).get(board_page(board, "/edit"))
    rules = {
        "tie_break_origin": "",
        "tie_break_countback": "",
        "tie_break_order": "lowest",
        "finish_at": "100",
    }

    page = page.submit(**rules, tie_break_by="2 * trys", disqualify_when="tries > 5")
    assert (page.status, 'name="tie_break_by" aria-invalid="true"' in page.html) == (400, True)
    page.submit(tie_break_by="tries")

    read = board.get("").data
    assert (read["tieBreaks"], read["finishAt"]) == ([{"by": "tries", "order": "lowest"}], 100)
    assert read["disqualifyWhen"] == "tries > 5"


@pytest.mark.parametrize("policy", ["earliest", "split"])
def test_those_who_have_not_finished_stay_in_their_division(api, policy):
    board = api.board(finishAt=10, groups={"names": ["Pro", "Am"]}, tiePolicy=policy, **paying(5, 3))
    enter(board, "ann", "bob", group="Pro")
    enter(board, "cy", "dee", group="Am")
    api.score(ann=10, bob=5, cy=4, dee=3)

    assert board.table(query="group=Pro") == [(1, "ann", 10), (2, "bob", 5)]
    assert board.table(query="group=Am") == [(1, "cy", 4), (2, "dee", 3)]
    closes_as_it_stands(board)
