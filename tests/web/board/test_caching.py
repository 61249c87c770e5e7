"""What one reader leaves in the caches, even a slow one, is served only to those whom it fits."""

from app.boards.board import Board
from app.queries.periods import open_ranking
from app.queries.teams import teams_page
from app.results import summaries
from app.web.board import page
from tests.support.api import DAILY, paying, prize, run_jobs
from tests.support.contests import enter, league
from tests.support.prizes import awarding
from tests.support.public_board import open_to_guests, part, rows, visit


def test_a_page_that_is_drawn_across_midnight_leaves_no_frame_for_the_new_day(api, time, monkeypatch):
    board, guest = open_to_guests(api, **DAILY), api.as_guest()
    time.set("2026-10-01T23:59:00Z")
    with monkeypatch.context() as slowly:
        slowly.setattr(page, "recent_podiums", lambda _: time.set("2026-10-02T00:00:01Z") or [])
        assert "period=2026-10-01" not in visit(guest, board).text

    assert "period=2026-10-01" in visit(guest, board).text


def test_a_reader_from_before_an_edit_leaves_no_team_prizes_for_those_after_it(api, time):
    board = api.board(enablePrizePool=True, teams={"prizes": paying(100)["prizes"]})
    enter(board, "ann", team="Red")
    api.score(ann=1)
    before = Board.one(id=board.id)
    board.edit(teams={"prizes": paying(7)["prizes"]})

    teams_page(before, open_ranking(before, time.now()), 0, 1, may_wait=False)

    assert board.get("/teams").data[0]["prize"]["coins"] == 7


def test_the_shares_of_a_large_table_catch_up_without_another_write(api, time, monkeypatch):
    monkeypatch.setattr(summaries, "SMALL", 0)
    board, guest = open_to_guests(api, **awarding(("share", {"coins": 1000}))), api.as_guest()
    api.score(ann=10)
    board.rows()
    api.score(bob=30)
    late = visit(guest, board)
    assert "Totals as of" in late.text

    time.advance(seconds=30)
    run_jobs()

    assert "250" in rows(visit(guest, board, If_None_Match=late.headers["ETag"]))[1]
    assert [row["prize"]["coins"] for row in board.rows()] == [750, 250]


def test_groups_that_share_a_frame_keep_their_own_names_and_their_tiers_prizes(api, time):
    prizes = paying(prize(1, 11, tier="Bronze"), prize(1, 22, tier="Silver"))
    board = open_to_guests(api, **league(2), **prizes)
    for name, score in {"ann": 2, "bob": 1, "cat": 2, "dan": 1, "eve": 2, "fay": 1}.items():
        api.score(**{name: score})
    time.advance(days=1, hours=1)
    run_jobs()
    for name in ("ann", "cat", "eve", "bob"):
        api.score(**{name: 1})

    pages = [visit(api.as_member(name), board) for name in ("ann", "eve", "bob", "cat")]

    assert [
        (
            part(page, '<div class="span"><h2>', "</h2>"),
            part(page, '<ul class="prizes">', "</ul>").split()[-2],
        )
        for page in pages
    ] == [("Silver 1", "22"), ("Silver 2", "22"), ("Bronze 1", "11"), ("Silver 1", "22")]


def test_a_groups_name_stays_text(api):
    board = open_to_guests(api, groups={"names": ["<i>A</i> & B", "C"]})

    assert "<h2><bdi>&lt;i&gt;A&lt;/i&gt; &amp; B</bdi></h2>" in visit(api.as_guest(), board).text


def test_the_shared_table_of_teams_marks_only_the_readers_own(api):
    board = open_to_guests(api, teams={})
    api.score(ann=2, bob=1, cat=3)
    enter(board, "ann", team="Red")
    enter(board, "bob", team="Blue")
    viewers = (api.as_member("ann"), api.as_guest(), api.as_member("bob"), api.as_member("cat"))

    assert [["Your team" in row for row in rows(visit(each, board))] for each in viewers] == [
        [True, False],
        [False, False],
        [False, True],
        [False, False],
    ]
