from tests.support.api import DAILY, paying, run_jobs
from tests.support.staff import board_page


def test_the_overview_tells_when_the_jobs_are_behind(api, viewer, time):
    assert "No boards yet" in viewer.get("/staff").text
    api.board(**DAILY, name="Daily dash")
    api.board(name="Endless")
    run_jobs()
    time.advance(days=2)

    page = viewer.get("/staff")

    assert "2 Overdue periods" in page.text
    assert "no period closes and no prize is paid" in page.text
    overdue = page.follow("overdue=yes").text
    assert ("Daily dash" in overdue, "Endless" in overdue) == (True, False)
    run_jobs()
    assert "0 Overdue periods" in viewer.get("/staff").text


def test_a_board_is_searched_filtered_by_time_and_previewed(api, viewer, time):
    board = api.board(**paying(100, 50, 25), allowedTimeFilters=["daily"])
    api.score(ann=20, bob=10)
    api.user("bobby")
    time.advance(days=1)
    api.score(bob=3)
    run_jobs()
    page = viewer.get(board_page(board))

    assert "1 ann 20" in page.text
    assert "1 bob 3" in page.follow("view=daily").text
    found = viewer.get(board_page(board, "?q=bo")).text
    assert ("2 bob 13" in found, "Not ranked here: bobby" in found, "1 ann" in found) == (True, True, False)
    assert "Cost on these standings 150 coins With every place taken 175 coins" in page.follow("/prizes").text


def test_a_wrong_query_is_named_and_a_page_past_the_end_leads_back(api, viewer):
    board = api.board()

    for query, message in (
        ("page=0", "page must be a whole number"),
        ("view=hourly", "view must be one of"),
        ("view=daily", "The time filter daily is not among"),
    ):
        page = viewer.get(board_page(board, f"?{query}"))
        assert (page.status, message in page.text) == (400, True), page.text
    assert "This page is past the end" in viewer.get(board_page(board, "?page=9")).text


def test_scores_in_a_column_have_as_many_decimals_as_each_other(api, viewer):
    board = api.board()
    api.score(ann=1200, bob=7.25, cy=0.5)

    assert "1 ann 1,200.00 Explain 2 bob 7.25 Explain 3 cy 0.50" in viewer.get(board_page(board)).text


def test_a_deleted_board_keeps_its_archive(api, viewer):
    board = api.board(**paying(100))
    api.score(ann=5)
    board.finish()
    api.delete(board.path)

    assert "This board has been deleted" in viewer.get(board_page(board)).text
    assert "100 coins Paid" in viewer.get(board_page(board, "/periods/all-time/payouts")).text
