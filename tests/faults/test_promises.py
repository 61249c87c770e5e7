"""The short round, and proof that its checker notices a broken engine."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from signal import SIGSTOP

import pytest

from tests.faults import checker
from tests.faults.deployment import TRANSACTION_SECONDS, on_replica_set
from tests.faults.rounds import check, play, short_plan, start_traffic
from tests.support.mongodb import PATIENCE_SECONDS, wait_for


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    with on_replica_set(tmp_path_factory.mktemp("faults")) as running:
        yield running


def test_nothing_is_lost_or_paid_twice_under_faults(deployed):
    outcome = play(deployed, deployed.new_community(), short_plan, seed=1)

    assert outcome.findings == []
    assert outcome.figures["periods archived"] >= 20
    assert outcome.figures["corrections"] > 0
    assert outcome.figures["  told that they were late"] > 0


def test_checker_finds_the_event_that_a_broken_barrier_loses(deployed):
    traffic = start_traffic(deployed, deployed.new_community())
    deployed.limit_transactions(PATIENCE_SECONDS)

    with deployed.broken("barrier"), ThreadPoolExecutor() as threads:
        deployed.traps.set("recording: insert events #1", SIGSTOP)
        write = threads.submit(traffic.write_batch, [("member-1", "points", 7, deployed.calendar.now())])
        node = wait_for(deployed.victim, "the write to stall before its commit")
        midnight = deployed.calendar.skip_to_midnight()
        wait_for(lambda: deployed.has_closed(midnight), "the day to close")
        node.wake()
        write.result()
    deployed.limit_transactions(TRANSACTION_SECONDS)

    (finding,) = check(deployed, traffic)[:1]
    assert "holds [], but the events give [('member-1', 1, 7)]" in finding


def test_checker_finds_the_prize_that_a_broken_payout_key_pays_twice(deployed):
    traffic = start_traffic(deployed, deployed.new_community())
    board, now = traffic.record.boards[0], deployed.calendar.now()
    traffic.write_batch([("member-1", "points", 7, now), ("member-2", "points", 5, now)])
    deployed.calendar.skip_to_midnight()
    assert check(deployed, traffic) == []

    with deployed.broken("payout key"):
        traffic.disqualify(board, now.date(), "member-2")
        findings = check(deployed, traffic)

    assert "The wallet of member-1 holds 300.3 from entries of 300.3, but is due 200.2." in findings


def test_checker_shares_no_code_with_the_engine():
    script = f"import sys, {checker.__name__}; print(*{{name.split('.')[0] for name in sys.modules}})"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)

    assert {"app", "jobs", "tests"} & {*loaded.stdout.split()} == {"tests"}
