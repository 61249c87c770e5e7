"""What is published of a period's draws, so that anyone can check them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from datetime import datetime
from functools import cache
from typing import IO, NamedTuple

from app.boards.board import Board
from app.boards.draws import draw_key
from app.communities.members import load_members
from app.errors import NotFoundError
from app.queries.awards import STRIDE, every_row, top_score
from app.queries.divisions import NamedDivision, named_division
from app.queries.masking import Person, is_blurred, person_for
from app.queries.permissions import Viewer
from app.queries.spreadsheets import Cells, FileFormat, write_table
from app.results.archive import ArchivedRanking, drawn_entrants
from app.results.draw_changes import ChangeCause, changes_of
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
    renewed_at: datetime | None
    """When its seed was replaced, because it may have been published."""


class WinnerChange(NamedTuple):
    revision: int
    at: datetime
    causes: tuple[ChangeCause, ...]
    added: list[Person]
    removed: list[Person]


class Holding(NamedTuple):
    entrant: str
    division: NamedDivision | None
    tickets: int


def draws_of(ranking: Ranking) -> list[Draw]:
    """The one place where a seed is given out."""
    table, is_archived = ranking.table, isinstance(ranking, ArchivedRanking)
    if table.period is None or not table.terms.prizes.draws:
        return []
    key = draw_key(table.board)
    seeds = ((rule, key.seed(table.period, table.span, rule)) for rule in table.terms.prizes.draws)
    return [
        Draw(rule, commitment(seed), seed.hex() if is_archived else None, key.renewed_at(table.span))
        for rule, seed in seeds
    ]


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
    return _people(viewer, board, entrants)


def winner_changes(viewer: Viewer, board: Board, ranking: Ranking, draw: Draw) -> list[WinnerChange]:
    """The corrections that have changed who wins it, oldest first."""
    if not isinstance(ranking, ArchivedRanking):
        return []
    return [
        WinnerChange(revision, at, causes, _people(viewer, board, added), _people(viewer, board, removed))
        for revision, at, causes, added, removed in changes_of(draw.rule, ranking.revision)
    ]


def _people(viewer: Viewer, board: Board, entrants: Sequence[str]) -> list[Person]:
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
