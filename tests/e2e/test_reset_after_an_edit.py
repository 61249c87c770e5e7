"""The real server and scheduler, by the real clock."""

from tests.support.api import DAILY, MONTHLY, paying
from tests.support.databases import another_database
from tests.support.server import Server, ending_in, wait_until


def test_a_reset_that_an_edit_brought_forward_pays_the_edited_prizes_and_starts_afresh(mongodb_uri, tmp_path):
    with Server(tmp_path, mongodb_uri=another_database(mongodb_uri)) as server:
        api = server.first_api()
        api.field("points")
        soon = ending_in(10)
        calendar = {
            "timeZone": soon["timeZone"],
            "startDate": soon["startDate"],
            "startTime": soon["endTime"],
        }
        board = api.board(**paying(100), **MONTHLY, **calendar, resetAnchor="start", graceMinutes=0)
        api.score(ann=10, bob=20)

        board.edit(**DAILY, **paying(70, 30))

        wait_until(lambda: api.coins("bob", "ann") == [70, 30], "the prizes")
        api.score(ann=1)
        assert board.table() == [(1, "ann", 1)]
        assert [state for _, state in board.periods()] == ["archived", "open"]
        assert server.run("verify").returncode == 0
