"""Whether the ledger holds exactly the runs that were accepted."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from bson import ObjectId

from app.boards.board import Board, Kind
from app.communities.members import MemberDocument
from app.ledger.reading import events_by_entrant
from app.rules.calendar import Span
from app.rules.instants import EPOCH, FOREVER
from app.rules.numbers import Amount
from app.runs.run import Run
from app.runs.series import Series
from app.storage.batches import batches
from app.storage.transactions import snapshot

MEMBERS_AT_ONCE = 200


class RankedRun(NamedTuple):
    """A run on one board, as both its own record and its event give it."""

    series: Series
    entrant: str
    run_id: str | None
    score: Amount
    second: Amount | None
    ended_at: datetime

    def __str__(self) -> str:
        return (
            f"run {self.run_id} of {self.entrant} with {self.score} on {self.series.board_id(self.ended_at)}"
        )


def run_problems(community: ObjectId) -> Iterator[str]:
    series_of = {
        each.terms.metric: Series(each.slug) for each in Board.each(community=community, kind=Kind.RUN)
    }
    if not series_of:
        return
    members = MemberDocument.collection().find({"community": community}, ["_id"], sort=[("number", 1)])
    for entrants in batches((str(member["_id"]) for member in members), MEMBERS_AT_ONCE):
        with snapshot():
            accepted = Counter(_accepted(community, entrants))
            recorded = Counter(_recorded(community, entrants, series_of))
        yield from (f"No event counts the accepted {entry}." for entry in accepted - recorded)
        yield from (f"An event counts a {entry}, which was not accepted." for entry in recorded - accepted)


def _accepted(community: ObjectId, entrants: list[str]) -> Iterator[RankedRun]:
    for run in Run.each(community=community, entrant__in=entrants):
        for series in run.recorded_on:
            yield RankedRun(
                series, run.entrant, run.run_id, run.result.value, run.result.second, run.ended_at
            )


def _recorded(community: ObjectId, entrants: list[str], series_of: dict[str, Series]) -> Iterator[RankedRun]:
    for event in events_by_entrant(community, list(series_of), Span(EPOCH, FOREVER), entrants):
        if not event.void:
            run_id = (event.payload or {}).get("runId")
            series = series_of[event.metric]
            yield RankedRun(series, event.entrant, run_id, event.value, event.second, event.occurred_at)
