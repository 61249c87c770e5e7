"""A short run by default. For a long one: `MODEL_SEEDS=1-100 ./run test -n0 tests/model`."""

import os

import pytest
from hypothesis import Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.model.checks.claims import OnlyBySilence
from tests.model.checks.draws import FixedOnceKnown
from tests.model.checks.edits import NoEditUnseen
from tests.model.checks.in_time import AllThatWasInTime
from tests.model.checks.own_acts import OnlyByScoring
from tests.model.checks.passing_over import OnlyToThoseWhoMayWin
from tests.model.checks.prizes import NoMoreThanThePrizes
from tests.model.checks.restores import AnythingMayHaveHappened
from tests.model.checks.suspensions import OnlyApprovedWhileSuspended
from tests.model.checks.teams import LikeAnyones
from tests.model.checks.verified import Verified
from tests.model.machine import Campaign

CHECKS = {
    "1": [NoMoreThanThePrizes, OnlyToThoseWhoMayWin, OnlyApprovedWhileSuspended],
    "2": [OnlyByScoring],
    "3": [AllThatWasInTime],
    "4": [NoEditUnseen],
    "5": [FixedOnceKnown],
    "6": [AnythingMayHaveHappened],
    "7": [OnlyBySilence, LikeAnyones],
    "verify": [Verified],
}


def option(name, default):
    return os.environ.get(f"MODEL_{name}", default)


def seeds():
    first, _, last = option("SEEDS", "1").partition("-")
    return range(int(first), int(last or first) + 1)


@pytest.mark.parametrize("number", seeds())
def test_no_order_of_events_gives_out_more_than_was_promised(transport, time, tmp_path, mail_server, number):
    checks = [check for name in option("RULES", ",".join(CHECKS)).split(",") for check in CHECKS[name]]
    run_state_machine_as_test(
        seed(number)(lambda: Campaign(transport, time, tmp_path, checks, mail_server)),
        settings=settings(
            # From the tenth on, Hypothesis mostly varies earlier runs. Another seed finds more.
            max_examples=6,
            stateful_step_count=50,
            phases=[Phase.generate, Phase.shrink] if option("SHRINK", "") else [Phase.generate],
            report_multiple_bugs=False,
        ),
    )
