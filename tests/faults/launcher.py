"""What runs inside a node: the real program, with some of its functions wrapped from outside."""

import logging
import os
import sys
import time
from datetime import timedelta

import time_machine
from click.testing import CliRunner
from pymongo import monitoring
from werkzeug.serving import make_server

from app.actions.payouts import payment
from app.actions.periods import close, corrections
from app.actions.scores import events
from app.application import create_app
from app.cli.main import main
from app.maintenance.startup import open_database
from app.results.payouts import Payout
from app.storage import lanes
from app.storage.clock import Clock, clock
from tests.faults.steps import StepWatcher, Traps
from tests.support.mongodb import HOST

ACTIONS = {
    "recording": events.record,
    "closing": close.close_next_period,
    "paying": payment.pay_some,
    "correcting": corrections.correct_period,
}
# So that a handful of winners takes several transactions, as thousands would.
PAYOUTS_AT_ONCE = 5


def run_node(name, folder, uri, port, shift, skew):
    """An API node if it has a port, and otherwise a job worker."""
    with (folder / f"{name}.log").open("a") as log:
        os.dup2(log.fileno(), sys.stderr.fileno())
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(name)s %(message)s")
    for talkative in ("werkzeug", "apscheduler"):
        logging.getLogger(talkative).setLevel(logging.ERROR)
    os.environ.update(LAUREL_MONGODB_URI=uri, LAUREL_RATE_LIMIT="off")
    _move_clocks(shift, skew)
    _watch_steps(Traps(folder / "traps"))
    _allow_sabotage(folder)
    payment.BATCH = PAYOUTS_AT_ONCE
    if port is None:
        main(["jobs", "start"])
    with open_database():
        make_server(HOST, port, create_app(), threaded=True).serve_forever()


def run_command(uri, arguments):
    result = CliRunner().invoke(main, arguments, env={"LAUREL_MONGODB_URI": uri}, catch_exceptions=False)
    sys.stderr.write(result.stderr)
    return None if result.exit_code else result.stdout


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
