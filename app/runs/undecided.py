"""The runs that wait: for their place on the boards, or for a verdict."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from bson import ObjectId

from app.boards.board import Board
from app.rules.calendar import Span
from app.rules.instants import FOREVER
from app.rules.scoring import Score
from app.runs.run import UNDECIDED, Run, RunState, result_of
from app.runs.series import Series

OVERDUE_AFTER = timedelta(minutes=15)
"""A run that has waited this long needs someone's attention."""
BY_ARRIVAL = "community_1_state_1_arrived_at_1"
BY_ENTRANT = "community_1_entrant_1_state_1"


class Unconfirmed(NamedTuple):
    """A provisional run's result on one board."""

    series: Series
    ended_at: datetime
    result: Score


class OwnRuns:
    """One member's provisional runs, which nobody else may see."""

    def __init__(self, community: ObjectId, entrant: str) -> None:
        found = Run.collection().find(
            {"community": community, "entrant": entrant, "state": RunState.PROVISIONAL},
            ["provisional_on", "ended_at", "score", "tie_time", "is_late"],
            hint=BY_ENTRANT,
        )
        self._unconfirmed = [
            Unconfirmed(Series(series), run["ended_at"], result_of(run["score"], run["tie_time"]))
            for run in found
            for series in run["provisional_on"]
            if not (run["is_late"] and series == Series.WEEKLY)
        ]

    def results(self, series: Series, span: Span) -> list[Score]:
        return [each.result for each in self._unconfirmed if each.series is series and each.ended_at in span]


def list_undecided(
    community: ObjectId, offset: int, limit: int, arrived_by: datetime = FOREVER
) -> tuple[list[Run], int]:
    """A page of them, oldest first, and how many there are."""
    waiting = {"community": community, "state__in": UNDECIDED, "arrived_at__lte": arrived_by}
    return Run.some(offset, limit, "arrived_at", **waiting), count_undecided(community, arrived_by)


def count_undecided(community: ObjectId | None = None, arrived_by: datetime = FOREVER) -> int:
    """In one community, or in all."""
    query = {"state": {"$in": UNDECIDED}, "arrived_at": {"$lte": arrived_by}}
    return Run.collection().count_documents(
        query | {"community": community} if community else query, hint=BY_ARRIVAL
    )


def communities_with_undecided_runs() -> list[ObjectId]:
    return Run.collection().distinct("community", {"state": {"$in": UNDECIDED}}, hint=BY_ARRIVAL)


def oldest_waiting(community: ObjectId, states: Sequence[RunState], limit: int) -> list[tuple[str, ObjectId]]:
    """The entrant and id of each."""
    query = {"community": community, "state": {"$in": states}}
    found = Run.collection().find(query, ["entrant"], sort=[("arrived_at", 1)], limit=limit, hint=BY_ARRIVAL)
    return [(run["entrant"], run["_id"]) for run in found]


def awaits_runs(board: Board) -> bool:
    """Whether the board's oldest unarchived period is a week in which an undecided run may yet count."""
    slot = next(board.unarchived(), None) if board.awaits_verdicts else None
    if slot is None:
        return False
    query = {
        "community": board.community,
        "state": {"$in": UNDECIDED},
        "arrived_at": {"$lt": board.deadline(slot.span)},
        "ended_at": {"$gte": slot.span.start, "$lt": slot.span.end},
    }
    return Run.collection().find_one(query, ["_id"], hint=BY_ARRIVAL) is not None
