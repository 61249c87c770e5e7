"""Prizes for places that a row does not settle by its rank: with conditions, past winners or a pool."""

from collections.abc import Sequence
from itertools import groupby

from msgspec import structs

from app.boards.board import Board
from app.queries.caching.summaries import Recipe, summary_if_ready, summary_of
from app.queries.caching.summary_parts import Writer
from app.results.archive import ArchivedRanking, archive_rows
from app.results.outcome import ranked_rows
from app.results.recent_winners import with_recent_wins
from app.results.summaries import Subject
from app.rules.pools import Funding
from app.rules.prizes import Award, combined
from app.standings.live_ranking import LiveRanking
from app.standings.ranking import Ranking, Row
from app.standings.rows import rows_by_entrant


def with_place_prizes(board: Board, ranking: Ranking, rows: Sequence[Row]) -> Sequence[Row]:
    """Live rows with what their places would win now. None does until a large table's is first worked out."""
    table = ranking.whole.table
    if not (rows and isinstance(ranking, LiveRanking) and table.terms.prizes.needs_whole_table):
        return rows
    summary = summary_if_ready(PLACE_PRIZES, board, ranking)
    awards = summary.indexed("awards", Award, (row.entrant for row in rows)) if summary else {}
    # The summary may be older than the row.
    return [
        structs.replace(row, award=None if row.is_excluded else awards.get(row.entrant))
        for row in with_recent_wins(table, rows)
    ]


def funding_in(board: Board, ranking: Ranking, division: str | None, may_wait: bool) -> Funding | None:
    """None without a pool, or without entrants."""
    if ranking.table.terms.prizes.pool is None:
        return None
    return summary_of(PLACE_PRIZES, board, ranking, may_wait).index("pools", Funding, str(division))


def _write(_board: Board, ranking: Ranking, summary: Writer) -> None:
    table, awards, pools = ranking.table, dict[str, Award](), dict[str, Funding]()
    prizes, values = table.terms.prizes, table.terms.scoring.values
    if isinstance(ranking, ArchivedRanking):
        rows = archive_rows(ranking.revision) if prizes.pool else iter(())
    else:
        for_places = table.under(table.rulings, structs.replace(prizes, awards=()))
        rows = ranked_rows(for_places, rows_by_entrant(table.community, table.id))

    def noted(row: Row) -> Row:
        wins = row.award.wins if row.award and isinstance(ranking, LiveRanking) else ()
        if award := combined(*(win for win in wins if win.is_for_place)):
            awards[row.entrant] = award
        return row

    for division, run in groupby((noted(row) for row in rows if row.is_ranked), lambda row: row.division):
        if prizes.pool:
            pools[str(division)] = prizes.pool.funding(values(row.score) for row in run)
    summary.index("awards", awards)
    summary.index("pools", pools)


PLACE_PRIZES = Recipe(Subject.PLACE_PRIZES, _write)
