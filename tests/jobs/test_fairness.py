"""One community's work holds up no other's. Every address is that of the test's own receiver."""

from contextlib import ExitStack
from threading import Event

import pytest

from app.actions.payouts import payment
from app.actions.periods import close
from app.actions.webhooks import delivery
from app.boards.board import Board
from app.results.periods import Period
from jobs.pool import MOST_TOGETHER
from tests.support import api as support
from tests.support.api import DAILY, Api, run_jobs
from tests.support.receiver import receiving
from tests.support.server import wait_until


@pytest.mark.parametrize(
    ("module", "step", "threads"),
    [(close, "attempt", 2), (payment, "append", 2), (delivery, "body_of", 8)],
)
def test_a_neighbour_is_paid_and_told_while_a_community_holds_all_the_threads_it_can(
    api, scheduler, configure, monkeypatch, module, step, threads
):
    configure(webhooks_allow_private="on")
    neighbour, real_step, stuck, released = (
        Api.of_new_community(api.transport),
        getattr(module, step),
        [],
        Event(),
    )

    def endless_for_the_first(subject, *rest):
        if subject.community == api.actor.community and not released.is_set():
            stuck.append(subject)
            released.wait()
        return real_step(subject, *rest)

    def end_boards(community, receiver, boards, webhooks):
        for _ in range(webhooks):
            community.post("/v1/webhooks", {"url": receiver.url, "events": ["payout.paid"]})
        community.score(ann=1)
        for _ in range(boards):
            community.board(**support.paying(100)).post("/end")

    monkeypatch.setattr(module, step, endless_for_the_first)
    with receiving() as busy_receiver, receiving() as receiver, ExitStack() as stack:
        end_boards(api, busy_receiver, boards=MOST_TOGETHER + 1, webhooks=9)
        if module is not close:  # A payment that is stuck holds a lane, which a close would wait for.
            for board in list(Board.each()):
                close.close_next_period(board.community, board.id)
        stack.enter_context(scheduler())
        stack.callback(released.set)
        wait_until(lambda: len(stuck) >= threads, "the threads to be taken")

        end_boards(neighbour, receiver, boards=1, webhooks=1)

        wait_until(lambda: receiver.received, "the neighbour's webhook")
        assert (neighbour.coins("ann"), len(stuck)) == ([100], threads)


def test_a_neighbour_is_closed_before_a_community_has_caught_up(api, time):
    neighbour = Api.of_new_community(api.transport)
    for _ in range(2):
        api.board(**DAILY)
    time.advance(days=12)
    neighbour.board().post("/end")

    run_jobs()

    order = [period.community for period in Period.each("frozen_at")]
    assert len(order) == 25
    assert order.index(neighbour.actor.community) < 12
