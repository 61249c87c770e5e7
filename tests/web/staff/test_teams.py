"""Teams, divisions and leagues: setting them up, moving members, browsing and explaining."""

import re

from tests.support.api import paying, prize, run_jobs
from tests.support.contests import enter, league, team_table
from tests.support.staff import board_page, explanation_page

NEW = "/staff/campaigns/new"
NAMED = {"name": "Cup", "slug": "cup", "metric": "points"}
TEAM_CASH = {"team_prize_first": "1", "team_prize_cash": "100", "team_prize_currency": "eur"}
LEAGUE = {
    "grouping": "league",
    "divisions_size": "30",
    "divisions_tiers": "Low\r\nHigh",
    "divisions_promote": "7",
}


def saved(api):
    return api.get("/v1/leaderboards/cup").data


def test_a_campaign_goes_from_teams_to_divisions_to_a_league_and_back_to_plain(api, admin):
    page = admin.get(NEW).submit(**NAMED, **TEAM_CASH, grouping="teams", teams_best="2", teams_payout="split")

    teams = saved(api)["teams"]
    assert (teams["best"], teams["payout"]) == (2, "split")
    assert teams["prizes"][0]["cash"] == {"amount": 100, "currency": "EUR"}
    assert "A team's score is the total of its best 2 scores." in page.text
    assert "Prizes each period 100.00 EUR" in page.text

    tiered = {"prize_first": ["1", "1"], "prize_coins": ["50", "10"]}
    page = page.follow("/edit").submit(
        grouping="divisions", divisions_names="Pro\r\nAmateur", prize_tier=["Pro", "Amateur"], **tiered
    )
    assert (saved(api).get("teams"), saved(api)["groups"]) == (None, {"names": ["Pro", "Amateur"]})
    assert "Prizes each period 60 coins" in page.text

    page = page.follow("/edit").submit(**LEAGUE, prize_tier=["High", "Low"])
    assert saved(api)["groups"] == {"size": 30, "tiers": ["Low", "High"], "promote": 7}
    assert "Each Low group 10 coins Each High group 50 coins" in page.text
    assert "The top 7 of a group go up, and nobody goes down." in page.text

    page.follow("/edit").submit(grouping="", prize_tier=["", ""], prize_first=["1", "2"])
    assert saved(api).get("groups") is None


def test_teams_or_tiers_that_cannot_work_are_marked_at_their_input(api, admin):
    teams, form = {"grouping": "teams"}, admin.get(NEW)
    for typed, name, words in (
        (teams | {"teams_best": "6", "teams_max_members": "5"}, "teams_best", "cannot be more than"),
        (teams | TEAM_CASH | {"team_prize_currency": "euro"}, "team_prize_currency", "is no currency"),
        (teams | TEAM_CASH | {"team_prize_cash": "0.001"}, "team_prize_cash", "finer than"),
        ({"grouping": "divisions"}, "divisions_names", "Name the divisions"),
        (LEAGUE | {"divisions_size": "5"}, "divisions_size", "less than the 7 who would go up"),
        (LEAGUE | {"frequency": ""}, "divisions_tiers", "resets"),
        (LEAGUE | {"prize_first": "1", "prize_coins": "5", "prize_tier": "Top"}, "prize_tier", "Low, High"),
    ):
        page = form.submit(**NAMED, **typed)
        assert re.findall(r'name="(\w+)"[^>]*aria-invalid="true"', page.html) == [name]
        assert words in page.errors[-1]
    assert api.get("/v1/leaderboards").data == []


def test_members_and_teams_can_be_offered_cash_goods_and_vouchers(api, admin):
    api.post("/v1/voucher-pools", {"name": "gifts", "codes": ["A1"]})
    cells = {"first": "1", "cash": "12.50", "currency": "EUR", "item": "Mug", "pool": "gifts"}
    typed = {f"{noun}_{cell}": text for noun in ("prize", "team_prize") for cell, text in cells.items()}
    form = admin.get(NEW)

    refused = form.submit(**NAMED, **typed | {"team_prize_pool": "gfits"}, grouping="teams")
    assert re.findall(r'name="(\w+)"[^>]*aria-invalid="true"', refused.html) == ["team_prize_pool"]
    refused.submit(team_prize_pool="gifts")

    for (row,) in (saved(api)["prizes"], saved(api)["teams"]["prizes"]):
        assert (row["cash"]["amount"], row["item"], row["voucherPool"]) == (12.5, "Mug", "gifts")


def test_two_edits_of_the_teams_conflict_once_and_an_edit_of_something_else_keeps_them(api, admin):
    board = api.board(teams={})
    form = admin.get(board_page(board, "/edit"))
    board.edit(teams={"best": 3})

    form.submit(name="Renamed")
    refused = form.submit(teams_max_members="9")
    assert "Someone else has changed the teams or groups" in refused.text
    assert board.get().data["teams"]["best"] == 3
    refused.submit()
    assert board.get().data["teams"]["maxMembers"] == 9


def test_staff_fill_teams_move_a_member_and_see_what_each_contributed(api, admin):
    teams = {"aggregate": "average", "best": 2, "maxMembers": 3, "prizes": [prize(1, 90)], "payout": "split"}
    board = api.board(teams=teams, enablePrizePool=True)
    entries = admin.get(board_page(board, "/entries"))
    entries.submit(members="ann\r\nbob\r\ncy", new_team="Red", creates_members="on")
    entries = entries.submit(members="dee", new_team="<Blue>", creates_members="on")
    api.score(ann=30, bob=10, dee=15)
    ann, dee = (api.get(f"/v1/users/{name}").data["_id"] for name in ("ann", "dee"))

    assert "All 3 places in this team are taken" in entries.submit(f"/{dee}/move", team="red").text
    page = admin.get(board_page(board))
    assert "1 Red 3 members 20 Prize 1 90 coins 2 <Blue> 1 member 15" in page.text
    assert "1 ann Red 30" in page.text
    assert "1 Red 20 90 coins" in page.follow("/edit").text
    red = page.follow("/teams?team=" + board.get("/teams").data[0]["team"]["_id"])
    assert "ann 30 Explain bob 10 Explain cy No score Not counted" in red.text
    assert "3 entries in Red" in admin.get(board_page(board, "/entries?team=red")).text

    assert "ann is now in <Blue>." in entries.submit(f"/{ann}/move", team="<Blue>").text
    assert team_table(board) == [(1, "<Blue>", 22.5, 2), (2, "Red", 5, 2)]
    board.finish()
    story = admin.get(explanation_page(board, "dee")).text
    assert "The team of dee won a prize" in story
    assert "finished 1st with 22.5: the average of its best 2 scores. That won 90 coins, split among" in story
    assert "No prize goes to that place." in admin.get(explanation_page(board, "cy")).text


def test_a_league_is_browsed_by_tier_and_group_and_says_who_moved(api, admin, time):
    board = api.board(**league(2), **paying(prize(1, 10, tier="Bronze"), prize(1, 99, tier="Silver")))
    for user, score in (("ann", 9), ("bob", 4), ("cy", 7)):
        api.score(**{user: score})
    run_jobs()
    assert "1 cy Bronze 2 7 Prize 1 10 coins" in admin.get(board_page(board, "/edit")).text
    unsaved = admin.get(f"{NEW}?copy={board.id}").text
    assert ("2 cy 7" in unsaved, "All are ranked as one group here." in unsaved) == (True, True)
    time.advance(days=1, minutes=10)
    run_jobs()
    api.score(ann=1, bob=2)
    run_jobs()

    page = admin.get(board_page(board))
    assert re.search("Silver 1 1 ann Going up 1 .* Bronze 1 1 bob Going up 2", page.text)
    groups = page.follow(board.get("/periods").data[0]["_id"] + "/groups")
    assert "Silver 1 1 ranked ann 1 Bronze 1 1 ranked bob 2" in groups.text
    assert "bob" not in groups.follow("tier=2").text
    last = board.periods()[0][0]
    second = admin.get(board_page(board, f"/periods/{last}?group=Bronze 2")).text
    assert ("1 cy Promoted 7" in second, "ann" in second.split()) == (True, False)
    assert "They were promoted to Silver." in admin.get(explanation_page(board, "ann", last)).text
    story = admin.get(explanation_page(board, "bob", last)).text
    assert "They stayed in Bronze. The last place that goes up is 1st, and their score is 5 from it." in story


def test_a_correction_of_one_division_s_prize_leaves_the_other_its_own(api, admin):
    prizes = paying(prize(1, 50, tier="Pro"), prize(1, 10, tier="Amateur"))
    board = api.board(groups={"names": ["Pro", "Amateur"]}, **prizes)
    enter(board, "ann", group="Pro")
    admin.get(board_page(board, "/entries")).submit(members="bob", division="Amateur", creates_members="on")
    api.score(ann=1, bob=2)
    board.finish()

    form = admin.get(board_page(board, "/periods/all-time")).follow("/correct")
    form.submit(reason="Raised", prize_coins=["50", "20"], step="preview").submit(step="confirm")
    run_jobs()

    assert api.coins("ann", "bob") == [50, 20]


def test_a_member_s_own_prize_is_told_apart_from_their_team_s(api, admin):
    board = api.board(teams={"prizes": [prize(1, 90)]}, **paying(1))
    enter(board, "ann", team="Red")
    api.score(ann=5)
    board.finish()

    story = admin.get(explanation_page(board, "ann")).text
    assert "The prize for 1st place gives them 1 coin." in story
    assert "That won 90 coins, for each of its members" in story
