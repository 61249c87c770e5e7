"""Group commit: writes that arrive during a commit go together in the next, as far as they fit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import accumulate, groupby, islice, takewhile
from typing import Any, Generic, NamedTuple, TypeVar

from bson import ObjectId
from pymongo.errors import ConnectionFailure

from app.actions.scores.ingest import ingest
from app.actions.scores.submissions import Outcome, Submission
from app.boards.catalog import Catalog, catalog
from app.errors import LaurelError, UnavailableError
from app.standings.fanout import rows_written
from app.storage.coalescing import Coalescer
from app.storage.lanes import Transaction, in_lane

T = TypeVar("T")

# Small enough to end within the 12 s that MongoDB allows, with room for an overloaded machine.
ROWS_PER_TRANSACTION = 2_500
# Two transactions conflict if they have an entrant in common, a chance that grows with the square of this.
# With a thousand each they nearly always would, and one process could go on losing to another.
ENTRANTS_PER_TRANSACTION = 100


class Plan(NamedTuple, Generic[T]):
    submissions: Sequence[Submission]
    conclude: Callable[[list[Outcome]], T]
    """Finishes the work in the same transaction, and gives the answer."""


class Write(NamedTuple, Generic[T]):
    plan: Callable[[Transaction, Catalog], Plan[T]]
    """It may refuse the request by raising, before it has written anything."""
    events: Sequence[Submission] = ()
    """Those that may each feed many boards, by which the write is sized."""
    rows: int = 0
    """How many it writes besides."""


class TooLargeError(Exception):
    """A write has to be split over several transactions."""


def commit(community: ObjectId, write: Write[T], lane: int | None = None) -> T:
    answer: T | Exception = _queue((community, lane), write)
    if isinstance(answer, Exception):
        raise answer
    return answer


def row_counts(boards: Catalog, submissions: Iterable[Submission], now: datetime) -> Iterator[int]:
    for (metric, instant), alike in groupby(submissions, lambda each: (each.metric, each.occurred_at or now)):
        rows = rows_written(boards, metric, instant, now)
        yield from (rows for _ in alike)


def how_many_fit(rows: Iterable[int]) -> int:
    return len(list(takewhile(lambda total: total <= ROWS_PER_TRANSACTION, accumulate(rows))))


def _commit_all(where: tuple[ObjectId, int | None], writes: list[Write[Any]]) -> list[Any]:
    answers: list[Any] = []
    while waiting := writes[len(answers) :]:
        answers += _commit_leading(*where, waiting)
    return answers


def _commit_leading(community: ObjectId, lane: int | None, writes: list[Write[Any]]) -> list[Any]:
    """Answer the first write, and as many more as fit in its transaction."""
    has_reached_commit = False

    def work(txn: Transaction) -> list[Any]:
        nonlocal has_reached_commit
        has_reached_commit, boards = False, catalog(community)
        rows = (sum(row_counts(boards, each.events, txn.now), each.rows) for each in _few_entrants(writes))
        fitting = how_many_fit(rows)
        if not fitting and len(writes[0].events) > 1:
            return [TooLargeError()]
        plans = [_plan_or_refusal(each, txn, boards) for each in writes[: fitting or 1]]
        outcomes = iter(ingest(txn, [each for plan in plans for each in plan.submissions], boards=boards))
        answers = [plan.conclude(list(islice(outcomes, len(plan.submissions)))) for plan in plans]
        has_reached_commit = True
        return answers

    try:
        return in_lane(community, work, lane)
    except Exception as error:
        # Before the commit nothing is stored, so each write can be tried alone and only the culprit fails.
        if len(writes) == 1 or has_reached_commit or isinstance(error, ConnectionFailure | UnavailableError):
            return [error] * len(writes)
        return [_commit_leading(community, lane, [each])[0] for each in writes]


def _few_entrants(writes: list[Write[Any]]) -> Iterator[Write[Any]]:
    """The first write, and as many more as keep within `ENTRANTS_PER_TRANSACTION`."""
    entrants: set[str] = set()
    for write in writes:
        entrants.update(each.entrant for each in write.events)
        if len(entrants) > ENTRANTS_PER_TRANSACTION and write is not writes[0]:
            return
        yield write


def _plan_or_refusal(write: Write[Any], txn: Transaction, boards: Catalog) -> Plan[Any]:
    try:
        return write.plan(txn, boards)
    except LaurelError as error:
        refusal = error
        return Plan((), lambda _: refusal)


_queue = Coalescer(_commit_all)
