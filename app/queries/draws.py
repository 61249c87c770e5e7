"""What is published of a period's draws, so that anyone can check them."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import cache
from typing import IO, NamedTuple

from app.boards.board import Board
from app.boards.draws import seed_of
from app.communities.members import load_members
from app.errors import NotFoundError
from app.queries.awards import STRIDE, every_row, top_score
from app.queries.divisions import NamedDivision, named_division
from app.queries.masking import Person, is_blurred, person_for
from app.queries.permissions import Viewer
from app.queries.spreadsheets import Cells, FileFormat, write_table
from app.results.archive import ArchivedRanking, drawn_entrants
from app.rules.draws import commitment
from app.rules.prizes import AwardRule
from app.standings.awards import stakes_of
from app.standings.ranking import Ranking, Row
from app.storage.batches import batches
from app.storage.transactions import snapshot


class Draw(NamedTuple):
    rule: AwardRule
    commitment: str
    seed: str | None
    """In hex, once the period is archived."""


class Holding(NamedTuple):
    entrant: str
    division: NamedDivision | None
    tickets: int


def draws_of(ranking: Ranking) -> list[Draw]:
    """The one place where a seed is given out."""
    table, is_archived = ranking.table, isinstance(ranking, ArchivedRanking)
    if table.period is None:
        return []
    seeds = ((rule, seed_of(table.board, table.period, rule)) for rule in table.terms.prizes.draws)
    return [Draw(rule, commitment(seed), seed.hex() if is_archived else None) for rule, seed in seeds]


def find_draw(ranking: Ranking, number: str) -> Draw:
    for draw in draws_of(ranking):
        if str(draw.rule.draw) == number:
            return draw
    raise NotFoundError(f"This period has no draw {number}.", "DRAW_NOT_FOUND")


def winners_of(viewer: Viewer, board: Board, ranking: Ranking, draw: Draw) -> list[Person]:
    """By rank."""
    if not isinstance(ranking, ArchivedRanking):
        return []
    entrants = drawn_entrants(ranking.revision, ranking.table.terms.prizes.awards.index(draw.rule))
    members = load_members(board.community, entrants)
    return [person_for(viewer, board, members[each]) for each in entrants]


def holdings(
    viewer: Viewer, board: Board, ranking: Ranking, draw: Draw, rows: Iterable[Row]
) -> Iterator[Holding]:
    """A draw cannot be checked without every holder, so once it is made blurred rows are listed too."""
    table = ranking.table
    index = table.terms.prizes.awards.index(draw.rule)
    top = cache(lambda division: top_score(ranking.within(division) if division else ranking))
    for row in rows:
        if draw.seed or not is_blurred(viewer, board, row):
            division = named_division(table, row.division) if row.division else None
            yield Holding(row.entrant, division, stakes_of(table, row, top(row.division))[index])


def tickets_file(
    file_format: FileFormat, viewer: Viewer, board: Board, ranking: Ranking, draw: Draw
) -> IO[bytes]:
    cells: Iterator[Cells] = (
        (each.entrant, each.division and each.division.name, each.tickets)
        for each in holdings(viewer, board, ranking, draw, every_row(ranking))
        if each.tickets
    )
    with nullcontext() if draw.seed else snapshot():
        return write_table(file_format, ("userId", "group", "tickets"), batches(cells, STRIDE))
