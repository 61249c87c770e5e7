import re

from tests.api.campaigns.test_teams import with_teams
from tests.support.api import MONTHLY, paying, prize, run_jobs
from tests.support.staff import board_page


def test_a_report_counts_only_the_ranked_and_follows_a_correction(api, viewer, time):
    api.user("staffer")
    board = api.board(**paying(100, prize(2, 50, 10)), **MONTHLY, excludedFromRank={"users": ["staffer"]})
    api.score(ann=5, bob=4, cy=3, staffer=9)
    api.score(ann=1)
    time.set("2026-11-03T09:00:00Z")
    run_jobs()
    api.score(bob=2, staffer=9)

    page = viewer.get(board_page(board)).follow("/report")

    assert "2026-11 Open 1 1 1 100 coins 2026-10 3 4 2 150 coins + 10 XP" in page.text
    assert re.findall(r'role="img" aria-label="(.*?)"', page.html) == [
        "Participants: 3 in 2026-10; 1 in 2026-11",
        "Events that counted: 4 in 2026-10; 1 in 2026-11",
        "Prize cost in coins: 150 in 2026-10; 100 in 2026-11",
        "Prize cost in XP: 10 in 2026-10; 0 in 2026-11",
    ]
    assert re.findall(r'<rect .*? height="(.*?)%"', page.html)[:2] == ["75.0", "25.0"]
    board.correct("2026-10", disqualify=["ann", "bob"])
    assert "2026-10 1 1 1 100 coins" in viewer.get(page.path).text


def test_an_open_period_costs_what_its_close_then_awards_to_teams(api, viewer):
    board = with_teams(api, 101, payout="split", minMembers=2)
    api.score(a=1, b=2, c=50)

    assert "all-time Open 3 3 2 101 coins" in viewer.get(board_page(board, "/report")).text
    board.finish()
    assert "all-time 3 3 2 101 coins" in viewer.get(board_page(board, "/report")).text
