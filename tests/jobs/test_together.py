"""Periods of one community that are due at once share transactions."""

import pytest
from bson import ObjectId

from app.actions.payouts import payment
from app.actions.periods import close as closing
from app.boards.board import Board
from app.results.archive import ArchiveRow, Revision
from app.results.payouts import Payout
from app.results.periods import Period
from app.storage.leases import failing_tasks, lease
from jobs import close
from jobs.pool import perform_all
from jobs.runner import run_until_idle
from jobs.tasks import Result, due_tasks
from tests.support.api import DAILY, paying, prize, run_jobs


def ended(api, *prize_lists):
    boards = [api.board(**paying(*prizes)) for prizes in prize_lists]
    api.score(ann=3, bob=2, cy=1)
    for board in boards:
        board.post("/end")
    return boards


def closed(api, *prize_lists):
    boards = ended(api, *prize_lists)
    perform_all(close.JOB, due_tasks(close.JOB))
    return [Period.one(board=board.id).id for board in boards]


@pytest.fixture
def credits(monkeypatch):
    """How many each transaction has made."""
    append, counts = payment.append, []

    def counting(txn, entries):
        counts.append(len(entries))
        return append(txn, entries)

    monkeypatch.setattr(payment, "append", counting)
    return counts


def test_one_transaction_adds_up_a_members_prizes_from_several_periods(api, credits):
    closed(api, (100, 50), (10, 5), (1,))

    run_jobs()

    assert credits == [5]
    assert (api.coins("ann", "bob"), api.problems()) == ([111, 55], [])


def test_a_transaction_takes_no_further_period_once_it_is_full(api, credits, monkeypatch):
    monkeypatch.setattr(payment, "BATCH", 3)
    periods = closed(api, (100, 50), (10, 5), (1,))

    assert payment.pay_together(api.actor.community, periods) == periods[:2]
    assert (credits, api.coins("ann")) == ([4], [110])


def test_periods_that_need_several_transactions_are_all_paid_once(api, monkeypatch):
    monkeypatch.setattr(payment, "BATCH", 2)
    closed(api, (1,), (300, 200, 100), (30, 20, 10), (2,))

    run_jobs()

    assert (api.coins("ann", "bob", "cy"), api.problems()) == ([333, 220, 110], [])


def test_periods_in_one_transaction_do_not_share_the_last_code(api):
    api.post("/v1/voucher-pools", {"name": "Shop", "codes": ["ONLY"]})
    closed(api, *[[prize(1, 10, voucherPool="Shop")]] * 2)

    run_jobs()

    assert sorted(each.state for each in Payout.each()) == ["paid", "pending"]
    assert api.problems() == []


def test_a_period_that_cannot_be_paid_fails_alone_and_is_paid_later(api, time, monkeypatch):
    _, broken, _ = closed(api, (100,), (10,), (1,))
    save_payouts = payment.save_payouts

    def failing(period, payouts):
        if period.id == broken:
            raise ValueError("No such prize.")
        save_payouts(period, payouts)

    with monkeypatch.context() as patch:
        patch.setattr(payment, "save_payouts", failing)
        assert run_until_idle() == [f"pay/{broken}"]
    assert api.coins("ann") == [101]

    time.advance(minutes=1)
    api.board(**paying(1_000)).post("/end")
    run_jobs()

    assert (api.coins("ann"), failing_tasks()) == ([1_111], {})


def test_small_boards_are_published_under_one_version_and_a_large_one_alone(api, monkeypatch):
    monkeypatch.setattr(closing, "EVENTS_TO_CLOSE_ALONE", 4)
    api.field("laps")
    large = api.board(rankingField="laps")
    api.events(*({"user": f"m{n}", "metric": "laps", "value": 1} for n in range(4)))
    large.post("/end")
    small = ended(api, (100,), (10,))

    assert perform_all(close.JOB, due_tasks(close.JOB)) == [Result.DONE] * 3

    first, second, last = (Board.one(id=each.id).version for each in (*small, large))
    assert first == second < last
    assert [Period.one(board=each.id).entrants for each in (*small, large)] == [3, 3, 4]


def test_boards_that_are_several_periods_behind_catch_up(api, time):
    boards = [api.board(**DAILY) for _ in range(2)]
    time.advance(days=3)

    perform_all(close.JOB, due_tasks(close.JOB))

    assert [Period.how_many(board=each.id, revision=1) for each in boards] == [3, 3]


def test_a_board_that_another_worker_holds_is_left_to_it(api):
    held, *free = ended(api, (100,), (10,), (1,))

    with lease(f"close/{held.id}"):
        perform_all(close.JOB, due_tasks(close.JOB))

    assert [Period.one(board=each.id).revision for each in (held, *free)] == [None, 1, 1]


def test_attempts_that_lose_to_another_worker_on_one_board_leave_nothing(api, monkeypatch):
    community, attempt = api.actor.community, closing.attempt
    ids = [ObjectId(each.id) for each in ended(api, (100,), (10,))]

    def overtaken(period, table):
        monkeypatch.setattr(closing, "attempt", attempt)
        closing.close_next_period(community, ids[1])
        return attempt(period, table)

    monkeypatch.setattr(closing, "attempt", overtaken)

    assert closing.close_together(community, ids) == []
    assert (Revision.how_many(), ArchiveRow.how_many()) == (1, 3)
    run_jobs()
    assert (api.coins("ann"), api.problems()) == ([110], [])


def test_a_board_that_cannot_be_ranked_fails_alone(api, monkeypatch):
    _, broken, _ = ended(api, (100,), (10,), (1,))
    earlier_results = closing.earlier_results

    def failing(table):
        if str(table.board) == broken.id:
            raise ValueError("No such result.")
        return earlier_results(table)

    monkeypatch.setattr(closing, "earlier_results", failing)

    assert run_until_idle() == [f"close/{broken.id}"]
    assert (api.coins("ann"), Revision.how_many()) == ([101], 2)
