"""What runs inside a node: the real program, with some of its functions wrapped from outside."""

import ctypes
import json
import mmap
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import threading
import time
from datetime import timedelta

import time_machine
from click.testing import CliRunner
from pymongo import monitoring

from app.actions.access import sessions
from app.actions.entries import changes
from app.actions.mail.delivery import send_some
from app.actions.payouts import claims, deadlines, payment, vouchers
from app.actions.payouts.delivery import deliver_payout
from app.actions.periods import close, corrections, leagues
from app.actions.runs import submission, verdicts
from app.actions.scores import console, events, games
from app.actions.self_reports import review, sending
from app.actions.webhooks import delivery
from app.application import create_app
from app.cli import processes
from app.cli.main import main
from app.importing.running import run_upload
from app.importing.scores.voiding import void_some
from app.results.payouts import Payout
from app.standings import replay
from app.storage import child_processes, downtime, lanes
from app.storage.clock import Clock, clock
from tests.faults.clients.console import PASSWORD
from tests.faults.outages import Outages
from tests.faults.steps import StepWatcher, Traps

ACTIONS = {
    "recording": events.record,
    "closing": close._close,
    "paying": payment.pay_together,
    "correcting": corrections.correct_period,
    "entering": changes.enter,
    "claiming": claims.claim_payout,
    "ending claims": deadlines.expire_claims,
    "delivering": deliver_payout,
    "filling pools": vouchers.fill_pool,
    "importing": run_upload,
    "voiding imports": void_some,
    "reporting": sending.send_report,
    "accepting reports": review.accept_reports,
    "rejecting reports": review.reject_reports,
    "seating": leagues.seat_waiting_members,
    "announcing": delivery._send,
    "opening sessions": sessions.open_session,
    "mailing": send_some,
    "console records": console.submit_record,
    "game entries": games.file_entries,
    "submitting runs": submission.submit_run,
    "validating runs": verdicts.advance_run,
}
# So that a handful of winners takes several transactions, as thousands would.
PAYOUTS_AT_ONCE = 5
WHILE_CHILDREN_REPLAY = "closing: first range from a child process"
# Few, since their children take a second to start.
SHARED_CLOSES = 0.02

create_app()  # So that nodes are forked with every API imported.


def shared_shift(folder):
    """How many milliseconds the calendar is ahead, as `.value`."""
    with (folder / "shift").open("r+b") as file:
        return ctypes.c_int64.from_buffer(mmap.mmap(file.fileno(), 8))


def run_node(name, folder, uri, port, skew):
    """`laurel serve` if it has a port, and otherwise `laurel jobs start`, as a process group."""
    os.setsid()
    threading.Thread(target=_end_with_round, daemon=True).start()
    with (folder / f"{name}.log").open("a") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    os.environ.update(LAUREL_MONGODB_URI=uri, LAUREL_RATE_LIMIT="off", LAUREL_LOG_LEVEL="warning")
    os.environ.update(LAUREL_WEBHOOKS_ALLOW_PRIVATE="on")
    os.environ.update(json.loads((folder / "mail.json").read_text()))
    tempfile.tempdir = processes.SHARED_MEMORY = str(folder)
    _move_clocks(shared_shift(folder), skew)
    _watch_steps(Traps(folder / "traps"))
    _replace(downtime.outages, Outages(folder).watching(downtime.outages))
    _allow_sabotage(folder)
    payment.BATCH = PAYOUTS_AT_ONCE
    # The web worker is forked, and not spawned, so that it keeps the wrappers.
    multiprocessing.set_start_method("fork", force=True)
    multiprocessing.set_start_method = lambda *_, **__: None
    main(["serve", "--no-jobs", "--workers=1", f"--port={port}"] if port else ["jobs", "start"])


def run_command(uri, arguments):
    result = CliRunner().invoke(
        main, arguments, PASSWORD, env={"LAUREL_MONGODB_URI": uri}, catch_exceptions=False
    )
    sys.stderr.write(result.stderr)
    return result.stdout


def _end_with_round():
    multiprocessing.parent_process().join()
    os.killpg(0, signal.SIGKILL)


def _move_clocks(shift, skew):
    """The skew is in the database's readings too, as behind a `mongos` whose clock is wrong."""
    real = Clock()

    def offset():
        return timedelta(milliseconds=shift.value, seconds=skew)

    clock.now = lambda: real.now() + offset()
    clock.at = lambda reading: real.at(reading) + offset()
    if skew:
        time_machine.travel(time.time() + skew).start()


def _watch_steps(traps):
    watcher = StepWatcher(traps)
    monitoring.register(watcher)
    for action, function in ACTIONS.items():
        _replace(function, watcher.watching(action, function))
    _share_some_closes(traps, watcher)


def _share_some_closes(traps, watcher):
    """As if their boards were large. Every close is, while a trap waits there."""
    decode = child_processes.from_bytes

    def is_worth_sharing(_table):
        is_chosen = traps.is_set(WHILE_CHILDREN_REPLAY) or random.random() < SHARED_CLOSES
        return watcher.action == "closing" and is_chosen

    def received(*arguments):
        watcher.reach(WHILE_CHILDREN_REPLAY)
        return decode(*arguments)

    replay._is_worth_sharing, replay.EVENTS_IN_RANGE = is_worth_sharing, 3
    child_processes.from_bytes, child_processes.usable_cores = received, lambda: 2


def _allow_sabotage(folder):
    pass_barrier, each_payout = lanes.pass_barrier, Payout.each

    def barrier(community):
        is_broken = (folder / "broken barrier").exists()
        return max(lanes.lane_sequences(community)) if is_broken else pass_barrier(community)

    def payouts(*order, **conditions):
        """Broken, period and entrant no longer lead to the payout of an earlier revision."""
        is_broken = "entrant__in" in conditions and (folder / "broken payout key").exists()
        return iter(()) if is_broken else each_payout(*order, **conditions)

    _replace(pass_barrier, barrier)
    Payout.each = payouts


def _replace(function, wrapper):
    """Under every name that it has been imported by."""
    for module in [each for name, each in sys.modules.items() if name.startswith(("app.", "jobs."))]:
        for name in [name for name, value in vars(module).items() if value is function]:
            setattr(module, name, wrapper)
