"""Putting a stored run on its boards: in the ledger, or before its player's eyes alone."""

from collections.abc import Callable, Collection
from typing import TypeVar

from bson import ObjectId

from app.actions.scores.ingest import ingest
from app.actions.scores.submissions import Naming, Submission
from app.boards.catalog import Catalog
from app.journal.outbox import announce
from app.rules.measures import Action
from app.rules.order import sort_key
from app.rules.scoring import Score
from app.runs.notices import run_provisional
from app.runs.run import Placement, Run, RunState, Status
from app.runs.series import Series
from app.runs.settings import run_setup
from app.runs.undecided import OwnRuns
from app.standings.positions import Positions
from app.standings.tables import period_table
from app.standings.what_if import WhatIfRanking
from app.storage.lanes import Transaction, in_lane, lane_of

T = TypeVar("T")


def in_players_lane(community: ObjectId, entrant: str, work: Callable[[Transaction], T]) -> T:
    """One player's runs take turns, so that each is judged against all that came before it."""
    return in_lane(community, work, lane_of(entrant))


def place(txn: Transaction, boards: Catalog, run: Run) -> None:
    """The caller saves the run."""
    depth = run_setup(txn.community, boards.version).settings.provisional_depth
    earlier = OwnRuns(txn.community, run.entrant)
    run.placements = tuple(_placement(boards, series, run, earlier, depth) for series in Series)
    # A correction can take a late run into its week, so that too waits for a verdict.
    run.provisional_on = tuple(each for each in Series if run.placement(each).status is not Status.ACCEPTED)
    run.state = RunState.PROVISIONAL if run.provisional_on else RunState.ACCEPTED
    record_run(txn, boards, run, run.recorded_on)
    if run.provisional_on:
        announce(txn.community, [run_provisional(run)])


def record_run(txn: Transaction, boards: Catalog, run: Run, on: Collection[Series]) -> None:
    result = run.result
    submissions = [
        Submission(
            run.entrant,
            series.board(boards).terms.metric,
            result.value,
            Action.BEST,
            second=result.second,
            occurred_at=run.ended_at,
            arrived_at=run.arrived_at,
            payload=run.payload,
            naming=Naming.ENTRANT,
        )
        for series in on
    ]
    if submissions:
        for outcome in ingest(txn, submissions, boards=boards):
            outcome.accepted()


def _placement(boards: Catalog, series: Series, run: Run, earlier: OwnRuns, depth: int) -> Placement:
    board = series.board(boards)
    slot = board.timeline.at(run.ended_at)
    if slot is None or (run.is_late and series is Series.WEEKLY):
        return Placement(Status.LATE, improved=False)
    table = period_table(board, slot)
    held = WhatIfRanking(table, run.entrant, earlier.results(series, slot.span))
    positions = Positions(table.community, table.id)

    def key(score: Score) -> str:
        return sort_key(table.terms.rule, run.entrant, score) or ""

    best = min(held.best.score, run.result, key=key) if held.best else run.result
    ahead_of_best = positions.before(key(best))
    # Measured against the public best: should a better provisional run be rejected, this one takes its place.
    would_show = held.stored is None or key(run.result) < key(held.stored.score)
    ahead_of_run = positions.before(key(run.result)) if would_show and best != run.result else ahead_of_best
    is_near_top = would_show and ahead_of_run < depth
    return Placement(
        status=Status.PROVISIONAL if is_near_top else Status.ACCEPTED,
        rank=ahead_of_best + 1,
        best=best.value,
        improved=held.best is None or run.result.value > held.best.score.value,
    )
