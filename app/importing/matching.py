"""Checked rows beside what the ledger holds already."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bson import ObjectId

from app.actions.scores.events import MOST_SUBMISSIONS
from app.actions.scores.submissions import Submission
from app.communities.directory import Directory
from app.importing.spool import Row
from app.ledger.events import Event
from app.ledger.reading import events_with_keys
from app.storage.batches import batches

NOBODY = 0


class Match(NamedTuple):
    line: int
    submission: Submission
    entrant: str | None
    """None for a member who has yet to be made."""
    earlier: Event | None
    """The event that has this row's id."""


def match_with_ledger(community: ObjectId, rows: Iterable[Row]) -> Iterator[list[Match]]:
    for batch in batches(rows, MOST_SUBMISSIONS):
        directory = Directory(community, {row.member for row in batch})
        members = [directory.get(row.member) for row in batch]
        submissions = [
            row.submission(member.number if member else NOBODY)
            for row, member in zip(batch, members, strict=True)
        ]
        keys = [(each.metric, each.key or "") for each in submissions]
        known = events_with_keys(community, keys)
        yield [
            Match(row.line, submission, member.entrant if member else None, known.get(key))
            for row, submission, member, key in zip(batch, submissions, members, keys, strict=True)
        ]
