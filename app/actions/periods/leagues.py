"""Seating members who scored before they could be seated, and telling webhooks who changes tier."""

from collections.abc import Iterator, Sequence

from bson import ObjectId

from app.boards.board import Board
from app.boards.catalog import Catalog, catalog
from app.journal.outbox import Notice, Topic, Webhook, announce
from app.results.archive import Revision, archive_rows, find_revision, rows_of
from app.results.leagues import SEATS_AT_ONCE, seat, seating_table
from app.results.notices import tier_changed
from app.results.periods import Period
from app.rules.divisions import Division, DivisionRules
from app.rules.measures import Moment
from app.standings.ranking import Row
from app.standings.rows import IS_WAITING, WAITING, Standing, StandingDocument
from app.standings.tables import Table
from app.standings.updates import Step, refold
from app.storage.documents import unpack
from app.storage.lanes import Transaction, in_lane
from app.storage.transactions import transact

ROWS_AT_ONCE = 1_000


def seat_newcomers(txn: Transaction, boards: Catalog, steps: Sequence[Step]) -> None:
    """Those whom these steps have left waiting, if the period before theirs has closed."""
    waiting: dict[Table, dict[str, Standing]] = {}
    for table, _, after in steps:
        if after and after.waiting_since is not None:
            waiting.setdefault(table, {})[after.entrant] = after
    for table, standings in waiting.items():
        board = boards.get(table.board)
        if board and (open_to_seats := seating_table(board)) and open_to_seats.id == table.id:
            _seat_and_rank(txn, boards, table, sorted(standings.values(), key=_began))


def boards_with_waiting_members() -> Iterator[Board]:
    for community in StandingDocument.collection().distinct("community", IS_WAITING, hint=WAITING):
        for board in catalog(community).boards():
            if (table := _unfrozen_seating_table(board)) and _waiting(table, 1):
                yield board


def seat_waiting_members(community: ObjectId, board_id: ObjectId) -> bool:
    """One transaction's worth, earliest first. Returns whether more may remain."""

    def work(txn: Transaction) -> bool:
        boards = catalog(community)
        board = boards.get(board_id)
        if (table := _unfrozen_seating_table(board) if board else None) is None:
            return False
        _seat_and_rank(txn, boards, table, waiting := _waiting(table, SEATS_AT_ONCE))
        return len(waiting) == SEATS_AT_ONCE

    return in_lane(community, work)


def announce_moves(period_id: ObjectId) -> bool:
    """One transaction's worth, the earliest revision first. Returns whether more may remain."""

    def work() -> bool:
        period = Period.one(id=period_id)
        new = Revision.first(
            "number", community=period.community, period=period.id, moves_told__gte=0, number__gte=1
        )
        if new is None:
            return False
        old = find_revision(period, (new.number or 0) - 1) if new.number != 1 else None
        start, league = new.moves_told or 0, period.table(Board.one(id=period.board)).terms.divisions
        is_heard = any(Topic.TIER_CHANGED in each.topics for each in Webhook.each(community=period.community))
        if league and is_heard:
            announce(period.community, list(_moves(period, league, old, new, start)))
        has_more = is_heard and start + ROWS_AT_ONCE < max(new.entrants, old.entrants if old else 0)
        new.update(moves_told=start + ROWS_AT_ONCE) if has_more else new.update(unset__moves_told=True)
        return True

    return transact(work)


def _moves(
    period: Period, league: DivisionRules, old: Revision | None, new: Revision, start: int
) -> Iterator[Notice]:
    """Those who move at these positions, and those who moved there in the last revision and now do not."""

    def moving(revision: Revision | None) -> dict[str, Row]:
        rows = archive_rows(revision, start, start + ROWS_AT_ONCE) if revision else ()
        return {row.entrant: row for row in rows if row.movement}

    now, before = moving(new), moving(old)
    earlier, later = rows_of(old, list(now)) if old else {}, rows_of(new, list(before))
    pairs = [(row, earlier[id].movement if id in earlier else None, row.movement) for id, row in now.items()]
    pairs += [
        (row, row.movement, None) for id, row in before.items() if id not in later or not later[id].movement
    ]
    for row, was, movement in pairs:
        if was != movement:
            tier = Division.of(row.division or "").tier
            origin, destination = (league.tier_name(league.moved(tier, each)) for each in (was, movement))
            yield tier_changed(period, new, row.entrant, origin, destination)


def _unfrozen_seating_table(board: Board) -> Table | None:
    """The close seats those of a period that has frozen."""
    return seating_table(board) if board.frozen_until == board.archived_until else None


def _waiting(table: Table, limit: int) -> list[Standing]:
    query = {"community": table.community, "table": table.id} | IS_WAITING
    found = StandingDocument.collection().find(query, sort=[("waiting_since", 1)], limit=limit, hint=WAITING)
    return sorted(unpack(found.to_list(), list[Standing]), key=_began)


def _began(standing: Standing) -> Moment:
    return standing.score.began or (0, 0)


def _seat_and_rank(txn: Transaction, boards: Catalog, table: Table, standings: Sequence[Standing]) -> None:
    seat(table, [each.entrant for each in standings])
    refold(txn, boards, [(table, each.entrant) for each in standings])
