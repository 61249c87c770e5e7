import pytest

from app.boards.board import Board
from app.queries.oversight.attention import needing_attention
from app.results.periods import Period
from jobs import close
from jobs.pool import perform_all
from jobs.runner import run_until_idle
from jobs.tasks import Result, due_tasks
from tests.support.api import DAILY, paying


@pytest.fixture
def boards(api, time):
    made = [api.board(**DAILY, **paying(100)) for _ in range(2)]
    api.score(ann=1)
    time.advance(days=1)
    return made


def test_a_board_whose_period_cannot_be_stored_stops_no_other(api, time, boards):
    broken, healthy = boards
    stored = Board.one(id=broken.id)
    Period.frozen(stored, next(stored.unarchived()), time.now()).insert()

    assert run_until_idle() == [f"close/{broken.id}"]

    assert healthy.states("2026-10-01") == {"ann": "paid"}


def test_a_board_whose_calendar_fails_stops_no_other_and_shows_as_overdue(api, time, boards, monkeypatch):
    broken, unarchived = Board.one(id=boards[0].id), Board.unarchived
    broken.update(awaits_verdicts=True)

    def failing(board):
        if board.id == broken.id:
            raise ValueError("No such time.")
        yield from unarchived(board)

    monkeypatch.setattr(Board, "unarchived", failing)

    assert set(perform_all(close.JOB, due_tasks(close.JOB))) == {Result.FAILED, Result.DONE}
    assert boards[1].periods()[0] == ("2026-10-01", "archived")
    assert needing_attention(time.now()).overdue == {broken.id: 1}
