"""Working out a revision from the ledger. Too large for a transaction, it is published afterwards."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial

from bson import ObjectId

from app.boards.board import Board
from app.errors import ConflictError
from app.results import summaries
from app.results.archive import ArchiveRow, ArchiveTeam, Revision, discard, find_revision
from app.results.leagues import UnseatedError, all_seated, with_everyone_seated
from app.results.outcome import ranked_rows
from app.results.periods import Period, PeriodState
from app.results.row_holds import mark_holds
from app.results.shared_values import mark_shared_values
from app.rules.holds import Hold, ordered
from app.rules.teams import TeamRow
from app.standings.ranking import Row
from app.standings.replay import fold_table
from app.standings.tables import Table
from app.storage.batches import batches
from app.storage.clock import clock
from app.storage.documents import pack
from app.storage.lanes import mark_edit

BATCH, BATCHES_IN_FLIGHT = 5_000, 2


@contextmanager
def attempt(period: Period, table: Table) -> Iterator[Revision]:
    """Write the table's result under a new id, and remove it again unless the block publishes it."""
    table = replace(table, keeps_tickets=True)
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
        try:
            _write_rows(revision, table)
        except UnseatedError:  # It comes before the first row.
            table = with_everyone_seated(table, is_correction=period.revision is not None)
            revision.rulings = table.rulings
            _write_rows(revision, table)
        mark_shared_values(revision, period.claim_terms.unique_fields)
        mark_holds(table, revision)
        revision.moves_told = 0 if table.terms.divisions and table.terms.divisions.top_tier else None
        yield revision
    finally:
        if not revision.number:  # The block may say that it has, which spares asking.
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
    if number > 1:  # The first comes with a new version of its board.
        mark_edit()
    period.state, period.revision, period.entrants = PeriodState.ARCHIVED, number, revision.entrants
    if period.outdated_by and period.outdated_by <= revision.rulings.voids_through:
        period.outdated_by, period.holds = None, ordered(*{*period.holds} - {Hold.STALE})
    through = revision.rulings.voids_through
    # A correction may count more than the revision by which a change since its preview was judged.
    changed = period.last_change or 0
    if number > 1 and changed > through > find_revision(period, number - 1).rulings.voids_through:
        period.outdate(changed, clock.now())
    if number > 1 or revision.winners:
        period.payouts_stale_since, period.payouts_cursor = clock.now(), 0
    period.save()
    prepare_archive(period, revision)
    return period


def prepare_archive(period: Period, revision: Revision) -> None:
    if max(revision.entrants, revision.winners_within) > summaries.SMALL:
        table = period.table(Board.one(id=period.board)).under(revision.rulings, revision.prizes)
        summaries.prepare_summaries(table, revision.id, clock.now())


def superseded(period: Period) -> ConflictError:
    detail = (
        f"The period {period.label} has moved on to revision {period.revision}. Look at it, then try again."
    )
    return ConflictError(detail, "REVISION_CONFLICT")


def _write_rows(revision: Revision, table: Table) -> None:
    owner = {"community": revision.community, "revision": revision.id}
    insert = partial(ArchiveRow.collection().insert_many, ordered=False)
    storing: deque[Future[object]] = deque()

    def store_teams(rows: list[TeamRow]) -> None:
        if rows:
            ArchiveTeam.collection().insert_many(
                owner | {"position": row.position, "row": pack(row)} for row in rows
            )

    # The database stores some batches while this thread works out the next.
    with ThreadPoolExecutor(BATCHES_IN_FLIGHT) as writers, closing(fold_table(table)) as replayed:
        for rows in batches(ranked_rows(table, all_seated(replayed), store_teams), BATCH):
            documents = [stored | owner for stored in pack(rows)]
            if len(storing) == BATCHES_IN_FLIGHT:
                storing.popleft().result()
            if len(rows) == BATCH:
                storing.append(writers.submit(insert, documents))
            else:
                insert(documents)
            count_rows(revision, rows)
    for batch in storing:
        batch.result()


def count_rows(revision: Revision, rows: list[Row]) -> None:
    revision.entrants += sum(row.is_ranked for row in rows)
    if winners := [(row.position, row.award) for row in rows if row.award]:
        revision.winners += len(winners)
        revision.winners_within = winners[-1][0] + 1
        revision.total = sum((award.reward for _, award in winners), revision.total)
