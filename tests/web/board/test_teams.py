import re
from html import unescape

from tests.support.api import DAILY, paying, prize, run_jobs
from tests.support.contests import enter, league, team_table
from tests.support.public_board import act, advice, open_to_guests, part, pinned, reasons, rows, visit, words


def test_a_member_picks_a_team_until_they_score_and_sees_it_among_the_teams(api):
    teams = {"aggregate": "average", "maxMembers": 2, "minMembers": 2, "prizes": [prize(1, 50)]}
    board = api.board(teams=teams, **paying(10))
    enter(board, "bob", "cat", team="Blue")
    enter(board, "dan", team="<Red>")
    api.user("ann")
    ann = api.as_member("ann")

    assert re.findall('<option value="([^"]+)"', visit(ann, board).text) == ["&lt;Red&gt;", "Blue"]
    assert "That team is full." in act(ann, board, "join", team="blue").text
    assert act(ann, board, "join", team=" ").status == 400
    assert [act(ann, board, "join", new_team=name).status for name in ("Green", "<red>")] == [204, 204]
    api.score(ann=30, bob=8, cat=4, dan=10)
    assert act(ann, board, "join", team="Green").status == 202
    assert "You can start only one team." in act(ann, board, "join", new_team="Pink").text

    table = visit(ann, board, "?view=teams")
    assert team_table(board)[0] == (1, "<Red>", 20, 2)
    assert rows(table) == ["1 <Red> Your team 2 Prize 1 20", "2 Blue 2 6"]
    assert pinned(table) == "1 <Red> Your team 20 Prize 1"
    assert reasons(ann, board).endswith(
        "ranks 1st with a score of 20. The prize for that place is Prize 1. "
        "Each member of the team gets the prize. ann: 30 dan: 10"
    )


def test_a_member_sees_that_their_request_waits_and_can_take_it_back(api, time):
    board = api.board(teams={}, **DAILY)
    enter(board, "bob", team="<Red>")
    api.score(bob=5, ann=1)
    ann, bob = map(api.as_member, ("ann", "bob"))

    def request_of(member):
        return part(visit(member, board), '<form id="request"[^>]*>', "</p>")

    assert (act(ann, board, "join", team="<red>").status, act(bob, board, "withdraw").status) == (202, 202)
    assert request_of(ann).startswith(
        "You have asked to join <Red>. Scoring has begun, so this waits for the organisers. "
        "Unless they decide sooner, it takes effect on 2 Oct"
    )
    assert 'id="join"' not in visit(ann, board).text
    assert request_of(bob).startswith("You have asked to withdraw.")
    assert (act(bob, board, "cancel-request").status, request_of(bob)) == (204, None)
    assert team_table(board) == [(1, "<Red>", 5, 1)]

    time.advance(days=1)
    ann = api.as_member("ann")
    assert act(ann, board, "cancel-request").status == 204
    assert (request_of(ann), "Your team is <Red>." in words(visit(ann, board).text)) == (None, True)


def test_a_share_of_a_team_s_prize_is_not_shown_as_won_by_the_member_s_own_place(api):
    board = api.board(teams={"prizes": [prize(1, 50)]}, enablePrizePool=True)
    enter(board, "ann", "cat", team="Red")
    enter(board, "bob", team="Blue")
    api.score(ann=30, bob=20, cat=10)
    board.finish()

    page = visit(api.as_member("cat"), board, "?view=members")

    assert rows(page) == [
        "1 ann Prize 1, with the team 30",
        "2 bob 20",
        "3 cat You Prize 1, with the team 10",
    ]
    assert "Your team's 1st place" in words(page.text)
    assert "3rd place" not in words(page.text)


def test_blurring_and_masks_hold_among_teams_and_teammates(api):
    masks = [{"field": "name", "display": "partial"}]
    board = api.board(teams={}, topRankOnly=True, topRankLimit=1, userInformationDisplay=masks)
    enter(board, "leader", "teammate", "viewer", team="Red")
    enter(board, "rival", team="Secret")
    api.score(leader=900, teammate=876, viewer=1, rival=765, loner=2)
    viewer = api.as_member("viewer")

    assert rows(visit(viewer, board, "?view=teams")) == ["1 Red Your team 3 1,777", "2 Hidden"]
    assert reasons(viewer, board).endswith("le***: 900 viewer: 1 Hidden teammates: 1")
    for who in (viewer, api.as_member("loner")):
        for query in ("", "?view=members", "?view=teams", "?view=why"):
            text = visit(who, board, query).text.partition("<body>")[2]
            assert not re.search(r"leader<|teammate\b|Secret|\b(876|765)\b", text)


def test_a_member_of_a_league_sees_their_own_group_its_zones_and_last_periods_result(api, time):
    board = open_to_guests(api, **league(3, promoteWhen="score >= 5"), **paying(prize(1, 10, tier="Silver")))
    first = {"ann": 9, "bob": 8, "cat": 7, "dan": 9, "eve": 4}
    for name, score in first.items():
        api.score(**{name: score})
    eve = visit(api.as_member("eve"), board)
    assert rows(eve) == ["1 dan Promotion zone 9", "2 eve You 4"]
    assert advice(eve) == (
        "As things stand, you stay in Bronze. You are 5 behind the last place that goes up. "
        "Going up also takes score >= 5."
    )

    time.advance(days=1)
    run_jobs()
    ann = api.as_member("ann")
    assert (
        pinned(visit(ann, board))
        == "Your tier is Silver. You get your group when you first score in this period."
    )
    api.score(ann=1, dan=3, bob=2)

    now = visit(ann, board)
    assert rows(now) == ["1 dan Prize 1 3", "2 ann You Relegation zone 1"]
    assert advice(now).startswith(
        "Score 2 more to draw level for Prize 1. As things stand, you go down to Bronze."
    )
    assert advice(now).endswith("Last period you finished 1st in Bronze 1. You went up to Silver.")
    assert rows(visit(ann, board, "?period=2026-10-01"))[0] == "1 ann You Promoted 9"
    assert rows(visit(api.as_guest(), board)) == ["1 dan Prize 1 3", "2 ann Relegation zone 1"]
    *_, bronze = re.findall(r'href="(\?group=\w+)"', visit(ann, board, "?view=groups").text)
    other = visit(ann, board, unescape(bronze))
    assert (rows(other), pinned(other)) == (["1 bob 2"], "2 ann You 1 Silver 1 Go to your page")
    assert part(other, "<h2>Prizes", "</section>") is None


def test_a_member_chooses_a_fixed_division_and_is_ranked_within_it(api):
    deadline = {"closesAt": "2026-10-02T00:00:00Z"}
    board = api.board(groups={"names": ["Pro", "Amateur"]}, entry=deadline, **paying(10))
    enter(board, "bob", group="Pro")
    enter(board, "cat", group="Amateur")
    api.score(ann=1, bob=9, cat=4)
    ann = api.as_member("ann")
    assert rows(visit(ann, board)) == ["1 bob Prize 1 9"]
    assert "Choose one of the groups." in act(ann, board, "join").text

    assert act(ann, board, "join", group="Amateur").status == 204

    answer = visit(ann, board)
    assert rows(answer) == ["1 cat Prize 1 4", "2 ann You 1"]
    assert advice(answer) == "Score 3 more to draw level for Prize 1."
    assert "Your group is Amateur." in reasons(ann, board)
