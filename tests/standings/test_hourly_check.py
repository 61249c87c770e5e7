from app.boards.board import Board
from app.communities.community import read_version
from tests.support.api import run_jobs


def test_an_idle_board_is_put_off_for_an_hour_without_a_new_version(api, time):
    api.board()
    api.score(ann=1)
    run_jobs(recount=True)
    version = read_version(api.actor.community)
    time.advance(hours=1, seconds=1)

    run_jobs()

    assert read_version(api.actor.community) == version
    assert Board.one().recount_at > time.now()
