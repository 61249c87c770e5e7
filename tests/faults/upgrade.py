"""The upgrade from release 1.0 under load, killed after each of its writes before it is let finish."""

import io
import random
import subprocess
import tarfile
import time
from pathlib import Path
from signal import SIGKILL

from tests.faults.rounds import Outcome, Traffic
from tests.support.mongodb import wait_for

RELEASE = "c254ead"
DAYS = 3


def check_out_release(folder):
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=Path(__file__).parents[2])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


def play_upgrade(deployment, seed, announce=print):
    """The deployment runs the release, and goes on doing so until the upgrade has finished."""
    began, chance = time.monotonic(), random.Random(seed)
    traffic = Traffic(deployment)
    with traffic.running(seed):
        _let_days_end(deployment, chance)
        before = len(traffic.daily.record.events)
        errors = list(traffic.http.server_errors)
        kills = _upgrade_with_kills(deployment, announce)
        deployment.calendar.skip_to_midnight()
        for node in chance.sample(deployment.nodes, len(deployment.nodes)):
            announce("Replacing", node.name)
            node.source = None
            node.restart()
            time.sleep(chance.uniform(0, 2))
        # The release answers 500 once the database refuses its writes and holds fields that it does not know.
        refused = len(traffic.http.server_errors) - len(errors)
        traffic.http.server_errors[:] = errors
        _let_days_end(deployment, chance)
    findings = traffic.check() + deployment.run("verify")["problems"]
    figures = {
        "kills of the upgrade": kills,
        "events that the release took": before,
        "requests that the release failed": refused,
        **traffic.figures(),
        "periods archived": deployment.count("periods", state="archived"),
        "seconds in all": round(time.monotonic() - began),
    }
    return Outcome(findings, figures)


def _let_days_end(deployment, chance):
    """It returns at some moment of closing and paying the last."""
    for _ in range(DAYS):
        time.sleep(3)
        deployment.wait_until_paid()
        deployment.calendar.skip_to_midnight()
    time.sleep(chance.uniform(0, 2))


def _upgrade_with_kills(deployment, announce):
    worker = deployment.nodes[-1]
    writes = 0
    while not _is_upgraded(deployment):
        writes += 1
        announce("Killing the upgrade after write", writes)
        worker.kill()
        deployment.traps.set(f"upgrading: write {writes}", SIGKILL)
        worker.source = None
        worker.start()
        wait_for(lambda: not worker.process.is_alive() or _is_upgraded(deployment), "the upgrade")
        assert _is_upgraded(deployment) or deployment.traps.sprung(), "The upgrade failed by itself."
    return writes - deployment.traps.disarm(f"upgrading: write {writes}")


def _is_upgraded(deployment):
    return deployment.count("format", version={"$gt": 1}, migrating_from=None)
