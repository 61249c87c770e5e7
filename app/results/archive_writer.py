"""Working out a revision from the ledger. Too large for a transaction, it is published afterwards."""

import sqlite3
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from itertools import tee

from bson import ObjectId

from app.errors import ConflictError
from app.results.archive import ArchiveRow, Revision, discard
from app.results.periods import Period, PeriodState
from app.rules.ranks import placings, tie_sizes
from app.standings.ranking import Row
from app.standings.replay import fold_table
from app.standings.rows import Standing
from app.standings.tables import Table
from app.storage.batches import batches
from app.storage.clock import clock
from app.storage.documents import from_bytes, pack, to_bytes

BATCHES_IN_FLIGHT = 2


def ranked_rows(table: Table) -> Iterator[Row]:
    """A table's whole result, best first, in constant memory."""
    # A nameless SQLite database is a temporary file, which makes it a sort on disk.
    with closing(sqlite3.connect("")) as spool:
        spool.execute("CREATE TABLE rows (key TEXT, standing BLOB)")
        spool.executemany(
            "INSERT INTO rows VALUES (?, ?)",
            ((each.key, to_bytes(each)) for each in fold_table(table) if each.key),
        )

        def in_order() -> Iterator[Standing]:
            for (blob,) in spool.execute("SELECT standing FROM rows ORDER BY key"):
                yield from_bytes(blob, Standing)

        standings, alongside = tee(in_order())
        sizes = tie_sizes(each.contender for each in in_order())
        placed = placings(table.terms.rule, table.terms.prizes, (each.contender for each in alongside), sizes)
        for position, (standing, (rank, award)) in enumerate(zip(standings, placed, strict=True)):
            yield Row(
                position, rank, standing.entrant, standing.score.final, award, bool(standing.is_excluded)
            )


@contextmanager
def attempt(period: Period, table: Table) -> Iterator[Revision]:
    """Write the table's result under a new id, and remove it again unless the block publishes it."""
    revision = Revision(
        id=ObjectId(),
        community=period.community,
        board=period.board,
        period=period.id,
        rulings=table.rulings,
        prizes=table.terms.prizes,
        created_at=clock.now(),
    ).insert()
    try:
        _write_rows(revision, table)
        yield revision
    finally:
        discard(revision)


def publish(revision: Revision, number: int) -> Period:
    """Make an attempt the period's revision `number`. In a transaction, only one attempt can succeed."""
    period = Period.one(id=revision.period)
    document = revision.to_mongo().to_dict() | {"number": number}
    is_next = (period.revision or 0) == number - 1
    if (
        not is_next
        or not Revision.collection().replace_one({"_id": revision.id, "number": None}, document).matched_count
    ):
        raise superseded(period)
    period.state, period.revision, period.entrants = PeriodState.ARCHIVED, number, revision.entrants
    if number > 1 or revision.winners:
        period.payouts_stale_since, period.payouts_cursor = clock.now(), 0
    period.save()
    return period


def superseded(period: Period) -> ConflictError:
    detail = (
        f"The period {period.label} has moved on to revision {period.revision}. Look at it, then try again."
    )
    return ConflictError(detail, "REVISION_CONFLICT")


def _write_rows(revision: Revision, table: Table) -> None:
    owner = {"community": revision.community, "revision": revision.id}
    insert = partial(ArchiveRow.collection().insert_many, ordered=False)
    storing: deque[Future[object]] = deque()
    # The database stores some batches while this thread works out the next.
    with ThreadPoolExecutor(BATCHES_IN_FLIGHT) as writers:
        for rows in batches(ranked_rows(table), 5_000):
            documents = [stored | owner for stored in pack(rows)]
            if len(storing) == BATCHES_IN_FLIGHT:
                storing.popleft().result()
            storing.append(writers.submit(insert, documents))
            count_rows(revision, rows)
    for batch in storing:
        batch.result()


def count_rows(revision: Revision, rows: list[Row]) -> None:
    revision.entrants += len(rows)
    if winners := [(row.position, row.award) for row in rows if row.award]:
        revision.winners += len(winners)
        revision.winners_within = winners[-1][0] + 1
        revision.total = sum((award.reward for _, award in winners), revision.total)
