"""A table's whole result. Closes, corrections, previews and `verify` all work it out here."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from itertools import groupby

from msgspec import structs

from app.results.recent_winners import recent_winners
from app.results.summaries import is_plain
from app.rules.prizes import combined
from app.rules.scoring import Score
from app.rules.teams import TeamRow
from app.standings.awards import with_awards
from app.standings.divisions import divisions_of
from app.standings.live_ranking import LiveRanking
from app.standings.ranking import Ranking, Row, rank_whole
from app.standings.replay import fold_table
from app.standings.rows import Standing, rows_by_entrant
from app.standings.tables import Table
from app.standings.teams import TeamStandings
from app.storage.documents import from_bytes, to_bytes


def ranked_rows(
    table: Table,
    standings: Iterable[Standing] | None = None,
    on_teams: Callable[[list[TeamRow]], object] = len,
) -> Iterator[Row]:
    """Best first, and from the ledger unless `standings` are given. Memory is constant, except for teams."""
    awarded = partial(_awarded, table, recent_winners(table))
    # A nameless SQLite database is a temporary file, which makes it a sort on disk.
    with closing(sqlite3.connect("")) as spool, closing(fold_table(table)) as replayed:
        spool.execute("CREATE TABLE rows (key TEXT, division TEXT, standing BLOB)")
        source = replayed if standings is None else standings
        spool.executemany(
            "INSERT INTO rows VALUES (?, ?, ?)", ((s.key, s.division, to_bytes(s)) for s in source)
        )

        def read(where: str, *values: str) -> Iterator[Standing]:
            for (blob,) in spool.execute(f"SELECT standing FROM rows WHERE {where} ORDER BY key", values):
                yield from_bytes(blob, Standing)

        if table.terms.divisions:
            rows = (row for division in _divisions(table, read, awarded) for row in division)
            yield from (structs.replace(row, position=position) for position, row in enumerate(rows))
        elif table.terms.teams:
            teams = TeamStandings(table, read("TRUE"))
            on_teams(teams.rows)
            yield from _with_team_prizes(awarded(partial(read, "key NOTNULL")), teams)
        else:
            yield from awarded(partial(read, "key NOTNULL"))


def all_winners(ranking: Ranking) -> Iterator[Row]:
    """Who would be paid if the period ended now, or who was. `winners` knows only the prizes for ranks."""
    table = ranking.table
    if not isinstance(ranking, LiveRanking) or is_plain(table.terms):
        return ranking.winners()
    return (row for row in ranked_rows(table, rows_by_entrant(table.community, table.id)) if row.award)


def _awarded(
    table: Table,
    won_in: Mapping[str, str],
    read: Callable[[], Iterable[Standing]],
    division: str | None = None,
) -> Iterator[Row]:
    return with_awards(table, rank_whole(table, read, division, won_in))


def _divisions(
    table: Table, read: Callable[..., Iterator[Standing]], awarded: Callable[..., Iterator[Row]]
) -> Iterator[Iterator[Row]]:
    """A league's groups are many and small, so they come from one sort. Fixed divisions are few and large."""
    if table.terms.is_league:
        for code, group in groupby(read("key NOTNULL"), lambda standing: standing.division):
            yield awarded(list(group).__iter__, code)
    else:
        for division in divisions_of(table):
            yield awarded(partial(read, "key NOTNULL AND division = ?", division.code), division.code)


def _with_team_prizes(rows: Iterator[Row], teams: TeamStandings) -> Iterator[Row]:
    awards, ranked = teams.awards(), 0
    for ranked, row in enumerate(rows, 1):  # noqa: B007
        award = awards.pop(row.entrant, None)
        yield structs.replace(row, award=combined(row.award, award)) if award else row
    for position, (entrant, award) in enumerate(awards.items(), ranked):
        yield Row(position, ranked + 1, entrant, Score(), award, is_ranked=False)
