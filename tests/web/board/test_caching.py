"""What a slow reader leaves in the caches is not served to those who come later."""

from app.boards.board import Board
from app.queries.periods import open_ranking
from app.queries.teams import teams_page
from app.results import summaries
from app.web.board import page
from tests.support.api import DAILY, paying, run_jobs
from tests.support.contests import enter
from tests.support.prizes import awarding
from tests.support.public_board import open_to_guests, rows, visit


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
