"""The short round, and proof that its checker notices a broken engine."""

from concurrent.futures import ThreadPoolExecutor
from signal import SIGSTOP

import pytest

from app.storage.embedded import TRANSACTION_SECONDS
from tests.faults.deployment import on_replica_set
from tests.faults.launcher import WHILE_CHILDREN_REPLAY
from tests.faults.rounds import Traffic, play, short_plan
from tests.support.mongodb import PATIENCE_SECONDS, wait_for


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    with on_replica_set(tmp_path_factory.mktemp("faults")) as running:
        yield running


def test_nothing_is_lost_or_paid_twice_under_faults(deployed):
    outcome = play(deployed, short_plan, seed=1)

    assert outcome.findings == []
    assert outcome.figures["faults"] == 9
    assert outcome.figures["periods archived"] >= 20
    assert outcome.figures["corrections"] > 0
    assert outcome.figures["  told that they were late"] > 0


def test_nodes_that_are_killed_inside_transactions_get_no_request_refused(deployed):
    def plan(_steps, _chance):
        return [("kill_node", f"{action}: insert events #1") for action in ("recording", "paying")]

    outcome = play(deployed, plan, seed=2)

    assert (outcome.findings, outcome.figures["faults"]) == ([], 2)
    assert outcome.figures["requests refused, sent again"] == 0


def test_a_worker_that_is_killed_while_its_children_replay_loses_nothing(deployed):
    outcome = play(deployed, lambda *_: [("kill_node", WHILE_CHILDREN_REPLAY)], seed=3)

    assert (outcome.findings, outcome.figures["faults"]) == ([], 1)


def test_checker_finds_the_event_that_a_broken_barrier_loses(deployed):
    traffic = Traffic(deployed)
    deployed.limit_transactions(PATIENCE_SECONDS)

    with deployed.broken("barrier"), ThreadPoolExecutor() as threads:
        deployed.traps.set("recording: insert events #1", SIGSTOP)
        write = threads.submit(
            traffic.daily.write_batch, [("member-1", "points", 7, deployed.calendar.now())]
        )
        ((pid, *_),) = wait_for(deployed.traps.sprung, "the write to stall before its commit")
        midnight = deployed.calendar.skip_to_midnight()
        wait_for(lambda: deployed.has_closed(midnight), "the day to close")
        deployed.node_of(pid).wake()
        write.result()
    deployed.limit_transactions(TRANSACTION_SECONDS)

    (finding,) = traffic.check()[:1]
    assert "holds [], but the events give [('member-1', 1, 7)]" in finding


def test_checker_finds_the_prize_that_a_broken_payout_key_pays_twice(deployed):
    traffic = Traffic(deployed)
    board, now = traffic.daily.record.boards[0], deployed.calendar.now()
    traffic.daily.write_batch([("member-1", "points", 7, now), ("member-2", "points", 5, now)])
    deployed.calendar.skip_to_midnight()
    assert traffic.check() == []

    with deployed.broken("payout key"):
        traffic.daily.disqualify(board, now.date(), "member-2")
        findings = traffic.check()

    assert "The wallet of member-1 holds 300.3 from entries of 300.3, but is due 200.2." in findings
