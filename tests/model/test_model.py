"""A short run by default. For a long one: `MODEL_SEED=7 MODEL_RUNS=300 ./run test -n0 tests/model`."""

import os

from hypothesis import Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.model.checks.claims import OnlyBySilence
from tests.model.checks.draws import FixedOnceKnown
from tests.model.checks.edits import NoEditUnseen
from tests.model.checks.in_time import AllThatWasInTime
from tests.model.checks.own_acts import OnlyByScoring
from tests.model.checks.prizes import NoMoreThanThePrizes
from tests.model.checks.restores import AnythingMayHaveHappened
from tests.model.checks.teams import LikeAnyones
from tests.model.checks.verified import Verified
from tests.model.machine import Campaign

CHECKS = {
    "1": [NoMoreThanThePrizes],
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


def test_no_order_of_events_gives_out_more_than_was_promised(transport, time, tmp_path):
    checks = [check for name in option("RULES", ",".join(CHECKS)).split(",") for check in CHECKS[name]]
    run_state_machine_as_test(
        seed(int(option("SEED", 1)))(lambda: Campaign(transport, time, tmp_path, checks)),
        settings=settings(
            max_examples=int(option("RUNS", 6)),
            stateful_step_count=int(option("STEPS", 25)),
            phases=[Phase.generate, Phase.shrink] if option("SHRINK", "") else [Phase.generate],
            report_multiple_bugs=False,
        ),
    )
