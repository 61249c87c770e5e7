"""Keeping the summaries of large tables."""

from bson import ObjectId

from app.boards.board import Board
from app.queries.caching.summaries import renew
from app.queries.prizes.awards import STAKE_TOTALS
from app.queries.prizes.places import PLACE_PRIZES
from app.queries.prizes.tickets import DRAWS, TICKET_WORKBOOKS
from app.queries.prizes.winners import WINNERS
from app.queries.teams import TEAMS
from app.results.archive import ArchivedRanking, Revision
from app.results.periods import Period
from app.results.summaries import StoredSummary, drop_summaries, prepare_summaries
from app.standings.divisions import live_ranking
from app.standings.ranking import Ranking
from app.standings.tables import Table, live_tables, period_table
from app.storage.clock import clock

RECIPES = {
    each.subject: each for each in (WINNERS, TEAMS, STAKE_TOTALS, PLACE_PRIZES, DRAWS, TICKET_WORKBOOKS)
}


def prepare_growing_table(board: ObjectId, table: str) -> None:
    if found := _live_table(Board.one(id=board), table):
        prepare_summaries(found, None, clock.now())


def renew_summary(community: ObjectId, summary: ObjectId) -> None:
    """Or drop it, if its table is over or no longer has such a thing."""
    if stored := StoredSummary.first(community=community, id=summary):
        board = Board.one(id=stored.board)
        ranking = _ranking(board, stored)
        if ranking and stored.subject.applies_to(ranking.table.terms):
            renew(RECIPES[stored.subject], board, ranking)
        else:
            drop_summaries(community, stored.revision or stored.table, [stored.subject])


def _ranking(board: Board, stored: StoredSummary) -> Ranking | None:
    if stored.revision is None:
        table = _live_table(board, stored.table)
        return live_ranking(table) if table else None
    revision = Revision.first(id=stored.revision)
    period = Period.first(id=revision.period) if revision else None
    return ArchivedRanking(period.table(board), revision) if period and revision else None


def _live_table(board: Board, id: str) -> Table | None:
    being_closed = next(board.unarchived(), None)
    tables = [
        *live_tables(board, clock.now()),
        *([period_table(board, being_closed)] if being_closed else ()),
    ]
    return next((table for table in tables if table.id == id and table.is_ranked), None)
