"""Place the runs whose board step failed, and decide provisional ones where the game has no validator."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from app.actions.runs.verdicts import advance_run
from app.runs.run import UNDECIDED, RunState
from app.runs.settings import RunSetup
from app.runs.undecided import communities_with_undecided_runs, oldest_waiting
from jobs.tasks import Job, Task

RUNS_IN_ONE_TICK = 1_000


def due(_now: datetime) -> Iterator[Task]:
    for setup in RunSetup.each(id__in=communities_with_undecided_runs()):
        states = [RunState.PENDING] if setup.settings.has_external_validator else UNDECIDED
        for entrant, run in oldest_waiting(setup.id, states, RUNS_IN_ONE_TICK):
            yield Task(setup.id, f"runs/{run}", partial(advance_run, setup.id, entrant, run))


JOB = Job("runs", due, threads=1)
