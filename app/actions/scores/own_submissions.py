"""What console and game boards share: they never end, and their events occur as they arrive."""

from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import islice
from typing import Any, Generic, NamedTuple, TypeVar
from zlib import crc32

from bson import ObjectId

from app.actions.scores.ingest import ingest
from app.actions.scores.submissions import Naming, Submission
from app.boards.board import Board
from app.boards.catalog import Catalog, catalog
from app.errors import LaurelError
from app.standings.ranking import LiveRanking
from app.standings.tables import period_table
from app.standings.updates import Step
from app.storage.coalescing import Coalescer
from app.storage.lanes import LANES, Transaction, in_lane

T = TypeVar("T")


class Plan(NamedTuple, Generic[T]):
    """One request's share of a transaction."""

    submissions: Sequence[Submission]
    conclude: Callable[[list[Step]], T]
    """Given what each submission did to its row, it finishes the work and gives the answer."""


Planner = Callable[[Transaction, Catalog], Plan[T]]
"""It may refuse the request by raising, before it has written anything."""


def carry_out(community: ObjectId, lane: int, planner: Planner[T]) -> T:
    """Requests that wait for the same lane share a commit, so that a crowd on one row starves nobody."""
    answer: T | LaurelError = _joint_commit((community, lane), planner)
    if isinstance(answer, LaurelError):
        raise answer
    return answer


def lane_of(name: str) -> int:
    """Writes that keep to one lane never overlap, and the ledger holds them in the order of their commits."""
    return crc32(name.encode()) % LANES


def submission_to(board: Board, entrant: str, now: datetime, **content: Any) -> Submission:
    occurred_at = open_instant(board, now)
    return Submission(entrant, board.terms.metric, occurred_at=occurred_at, naming=Naming.ENTRANT, **content)


def apply(txn: Transaction, boards: Catalog, submissions: Sequence[Submission]) -> list[Step]:
    """One step for each submission, since only its own board ranks its metric."""
    outcomes = ingest(txn, submissions, boards=boards)
    return [outcome.steps[0] for outcome in outcomes if outcome.accepted()]


def open_instant(board: Board, now: datetime) -> datetime:
    """`now`, unless the clock lags so far that it lies before the board's open period."""
    return max(now, board.created_at, board.frozen_until)


def open_ranking(board: Board, now: datetime) -> LiveRanking:
    return LiveRanking(period_table(board, next(board.timeline.onward(open_instant(board, now)))))


def _commit_together(where: tuple[ObjectId, int], planners: list[Planner[Any]]) -> list[Any]:
    community, lane = where

    def work(txn: Transaction) -> list[Any]:
        boards = catalog(community)
        plans = [_plan_or_refusal(planner, txn, boards) for planner in planners]
        steps = iter(apply(txn, boards, [each for plan in plans for each in plan.submissions]))
        return [plan.conclude(list(islice(steps, len(plan.submissions)))) for plan in plans]

    return in_lane(community, work, lane)


def _plan_or_refusal(planner: Planner[Any], txn: Transaction, boards: Catalog) -> Plan[Any]:
    try:
        return planner(txn, boards)
    except LaurelError as error:
        refusal = error
        return Plan((), lambda _: refusal)


_joint_commit = Coalescer(_commit_together)
