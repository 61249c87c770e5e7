"""Wins that a person must look at, for reasons that only the whole result shows."""

from collections.abc import Iterable, Iterator, Sequence

from app.results.archive import BY_ENTRANT, ArchivedRanking, ArchiveRow, Revision
from app.results.draw_changes import unforeseen_winners
from app.rules.divisions import Division
from app.rules.holds import Hold
from app.standings.seats import fills_of
from app.standings.tables import Table
from app.storage.batches import batches
from app.storage.connection import Raw


def mark_holds(table: Table, revision: Revision) -> None:
    """Note them on the rows of a revision that is yet to be published."""
    if revision.winners:
        _mark(revision, _winners_in_small_groups(table, revision), Hold.SMALL_GROUP)
        _mark(revision, unforeseen_winners(table, revision), Hold.DRAW_CHANGED)


def marked_holds(revision: Revision, entrants: Sequence[str]) -> dict[str, list[Hold]]:
    marked = _rows_of(revision, entrants) | {"holds": {"$exists": True}}
    rows = ArchiveRow.collection().find(marked, ["entrant", "holds"], hint=BY_ENTRANT)
    return {row["entrant"]: list(map(Hold, row["holds"])) for row in rows}


def _winners_in_small_groups(table: Table, revision: Revision) -> Iterator[str]:
    """A league fills a tier's groups in turn, so all but the last are full."""
    size = table.terms.divisions and table.terms.divisions.size
    for fill in fills_of(table).values() if size else ():
        if size and fill.groups > 1:
            last = ArchivedRanking(table, revision, Division(fill.tier, fill.groups).code)
            if last.page(0, 0).total * 2 < size:
                yield from (row.entrant for row in last.winners())


def _mark(revision: Revision, entrants: Iterable[str], hold: Hold) -> None:
    for some in batches(entrants, 1_000):
        ArchiveRow.collection().update_many(
            _rows_of(revision, some), {"$addToSet": {"holds": hold}}, hint=BY_ENTRANT
        )


def _rows_of(revision: Revision, entrants: Sequence[str]) -> Raw:
    return {"community": revision.community, "revision": revision.id, "entrant": {"$in": entrants}}
