"""What changed from one revision to another."""

from collections.abc import Iterator
from typing import NamedTuple

from app.results.archive import Revision, archive_rows, rows_of, winning_rows
from app.rules.rewards import Reward
from app.standings.ranking import Row
from app.storage.batches import batches

MOST_LISTED = 1_000
_ALL = 2**62


class Difference(NamedTuple):
    entrant: str
    before: Row | None
    after: Row | None

    @property
    def changes_prize(self) -> bool:
        return _prize(self.before) != _prize(self.after)

    @property
    def position(self) -> int:
        return min(row.position for row in (self.before, self.after) if row)


class Differences(NamedTuple):
    listed: list[Difference]
    """In rank order. Where there are too many to list, changes of prize go before those of rank alone."""
    total: int


def differences(old: Revision, new: Revision) -> Differences:
    kept: list[Difference] = []
    total = 0
    for found in batches(_all_differences(old, new), MOST_LISTED):
        total += len(found)
        kept = sorted(kept + found, key=lambda each: (not each.changes_prize, each.position))[:MOST_LISTED]
    return Differences(sorted(kept, key=lambda each: each.position), total)


def prize_changes(old: Revision, new: Revision) -> Iterator[Difference]:
    for rows in batches(winning_rows(old), 2_000):
        yield from (each for each in _changed(rows, new) if each.changes_prize)
    for rows in batches(winning_rows(new), 2_000):
        earlier = rows_of(old, [row.entrant for row in rows])
        found = (Difference(row.entrant, earlier.get(row.entrant), row) for row in rows)
        yield from (each for each in found if _prize(each.before) is None)


def _all_differences(old: Revision, new: Revision) -> Iterator[Difference]:
    for rows in batches(archive_rows(old, 0, _ALL), 2_000):
        yield from _changed(rows, new)
    for rows in batches(archive_rows(new, 0, _ALL), 2_000):
        earlier = rows_of(old, [row.entrant for row in rows])
        yield from (Difference(row.entrant, None, row) for row in rows if row.entrant not in earlier)


def _changed(rows: list[Row], new: Revision) -> Iterator[Difference]:
    later = rows_of(new, [row.entrant for row in rows])
    for before in rows:
        after = later.get(before.entrant)
        if after is None or _outcome(before) != _outcome(after):
            yield Difference(before.entrant, before, after)


def _outcome(row: Row) -> object:
    return row.is_ranked and row.rank, row.score.value, row.movement, _prize(row)


def _prize(row: Row | None) -> tuple[str, Reward] | None:
    return (row.award.name, row.award.reward) if row and row.award else None
