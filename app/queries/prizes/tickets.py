"""Everyone's tickets in a period's draws, and who won them. It is the same for every viewer."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import IO, NamedTuple

from app.boards.board import Board
from app.boards.draws import draw_key
from app.queries.caching.summaries import Recipe
from app.queries.caching.summary_parts import Writer
from app.queries.divisions import NamedDivision, named_division
from app.queries.prizes.awards import STRIDE, every_row, top_score
from app.results.archive import ArchivedRanking, drawn_entrants
from app.results.draw_changes import changes_of
from app.results.recent_winners import with_recent_wins
from app.results.summaries import Subject
from app.rules.prizes import AwardRule
from app.standings.awards import holder_ids, stakes_of
from app.standings.ranking import Ranking, Row
from app.storage.batches import batches
from app.storage.spreadsheets import Cells, FileFormat, write_table


class Holding(NamedTuple):
    id: str
    """In this draw."""
    division: NamedDivision | None
    tickets: int
    entrant: str | None
    """Shown only to a key, and to the holder."""


def holdings_in(ranking: Ranking, draws: Sequence[AwardRule], rows: Iterable[Row]) -> Iterator[list[Holding]]:
    """For each draw, in the order of their ids."""
    table = ranking.table
    top = cache(lambda code: top_score(ranking.within(code) if code else ranking))
    named = cache(lambda code: named_division(table, code) if code else None)
    rows = rows if isinstance(ranking, ArchivedRanking) else with_recent_wins(table, rows)
    held = [(row.entrant, named(row.division), stakes_of(table, row, top(row.division))) for row in rows]
    for draw in draws:
        index, id_of = table.terms.prizes.awards.index(draw), holder_ids(table, draw)
        holdings = (
            Holding(id_of(entrant), division, stakes[index], entrant) for entrant, division, stakes in held
        )
        yield sorted(holdings, key=lambda each: each.id)


def write_tickets(file_format: FileFormat, holdings: Iterable[Holding], names_members: bool) -> IO[bytes]:
    header = ("userId", "group", "tickets", *(["memberId"] if names_members else []))
    cells: Iterator[Cells] = (
        (each.id, each.division and each.division.name, each.tickets, each.entrant)[: len(header)]
        for each in holdings
        if each.tickets
    )
    return write_table(file_format, header, batches(cells, STRIDE))


def _each_draw(ranking: Ranking) -> Iterator[tuple[AwardRule, list[Holding]]]:
    draws = ranking.table.terms.prizes.draws
    return zip(draws, holdings_in(ranking, draws, every_row(ranking)), strict=True)


def _write(_board: Board, ranking: Ranking, summary: Writer) -> None:
    for rule, holdings in _each_draw(ranking):
        summary.items(f"holdings/{rule.draw}", holdings)
        summary.file(f"file/{rule.draw}", write_tickets(FileFormat.CSV, holdings, names_members=False))
        if isinstance(ranking, ArchivedRanking):
            index = ranking.table.terms.prizes.awards.index(rule)
            summary.items(f"winners/{rule.draw}", drawn_entrants(ranking.revision, index))
            summary.items(f"changes/{rule.draw}", changes_of(rule, ranking.revision))


def _write_workbooks(_board: Board, ranking: Ranking, summary: Writer) -> None:
    for rule, holdings in _each_draw(ranking):
        summary.file(f"file/{rule.draw}", write_tickets(FileFormat.XLSX, holdings, names_members=False))


def _renewal(_board: Board, ranking: Ranking) -> object:
    """A restore gives an open period's holders new ids."""
    table = ranking.table
    return None if isinstance(ranking, ArchivedRanking) else draw_key(table.board).renewed_at(table.span)


DRAWS = Recipe(Subject.DRAWS, _write, _renewal)
TICKET_WORKBOOKS = Recipe(Subject.TICKET_WORKBOOKS, _write_workbooks, _renewal)
