"""Finding winners who may be one person with several accounts."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing

from app.boards.board import Board
from app.communities.fields import UserField
from app.results.archive import BY_ENTRANT, ArchiveRow, Revision, archive_rows
from app.rules.claims import comparable
from app.standings.replay import fold_table
from app.standings.tables import column_table
from app.storage.batches import batches
from app.storage.connection import Raw

_SHARING_WINNERS = """
    SELECT entrant FROM (
        SELECT entrant, has_won, count(*) OVER (PARTITION BY value) AS holders
        FROM entrants JOIN field USING (entrant)
    ) WHERE has_won AND holders > 1
"""


def mark_shared_values(revision: Revision, names: Sequence[str]) -> None:
    """Note on each winner's row the user fields, among `names`, whose value another entrant has too.

    A disqualified entrant still counts, since their twin is the very one who then moves up.
    """
    if not (names and revision.winners):
        return
    keys = [field.key for field in UserField.each("id", community=revision.community, key__in=names)]
    rows = archive_rows(revision, 0, max(revision.entrants, revision.winners_within)) if keys else ()
    board = Board.one(id=revision.board)
    with closing(sqlite3.connect("")) as spool:
        spool.executescript(
            "CREATE TABLE entrants (entrant PRIMARY KEY, has_won); CREATE TABLE field (entrant, value)"
        )
        insert = "INSERT INTO entrants VALUES (?, ?)"
        spool.executemany(insert, ((row.entrant, bool(row.award)) for row in rows))
        spool.executemany(insert, ((entrant, False) for entrant in revision.rulings.disqualified))
        for key in keys:
            spool.execute("DELETE FROM field")
            spool.executemany("INSERT INTO field VALUES (?, ?)", _values(board, key))
            for entrants in batches((entrant for (entrant,) in spool.execute(_SHARING_WINNERS)), 1_000):
                ArchiveRow.collection().update_many(
                    _rows_of(revision, entrants), {"$push": {"shared_fields": key}}, hint=BY_ENTRANT
                )


def shared_fields(revision: Revision, entrants: Sequence[str]) -> dict[str, list[str]]:
    """By entrant, what `mark_shared_values` noted."""
    marked = _rows_of(revision, entrants) | {"shared_fields": {"$exists": True}}
    rows = ArchiveRow.collection().find(marked, ["entrant", "shared_fields"], hint=BY_ENTRANT)
    return {row["entrant"]: row["shared_fields"] for row in rows}


def _values(board: Board, key: str) -> Iterator[tuple[str, str]]:
    """Each member's present value. An empty text and 0 are none."""
    for standing in fold_table(column_table(board, key)):
        score = standing.score
        if value := comparable(str(score.payload["text"] if score.payload else score.value or "")):
            yield standing.entrant, value


def _rows_of(revision: Revision, entrants: Sequence[str]) -> Raw:
    return {"community": revision.community, "revision": revision.id, "entrant": {"$in": entrants}}
