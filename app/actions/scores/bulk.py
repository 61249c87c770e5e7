"""Recording more events than any request holds, as from a file."""

from collections import defaultdict
from collections.abc import Generator, Iterable
from functools import partial
from typing import TypeVar

from bson import ObjectId

from app.actions.scores.events import MOST_SUBMISSIONS, record
from app.actions.scores.submissions import Outcome, Submission
from app.storage.batches import batches
from app.storage.lanes import LANES, lane_of
from app.storage.pipelining import overlapped

T = TypeVar("T")


def record_all(
    community: ObjectId, submissions: Iterable[tuple[T, Submission]]
) -> Generator[list[tuple[T, Outcome]], None, None]:
    """Each submission comes with a tag, and names its entrant by id. One entrant's keep their order."""

    def write(part: list[tuple[T, Submission]]) -> list[tuple[T, Outcome]]:
        tags, own = zip(*part, strict=True)
        return list(zip(tags, record(community, own), strict=True))

    parts = (
        (lane, partial(write, part))
        for batch in batches(submissions, LANES * MOST_SUBMISSIONS)
        for lane, part in _by_lane(batch)
    )
    return overlapped(parts)


def _by_lane(batch: list[tuple[T, Submission]]) -> list[tuple[int, list[tuple[T, Submission]]]]:
    """So that each part fills a transaction, instead of a quarter of four."""
    parts = defaultdict(list)
    for each in batch:
        parts[lane_of(each[1].entrant)].append(each)
    return sorted(parts.items())
