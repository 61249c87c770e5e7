"""What is published of a period's draws, so that anyone can check them."""

from collections.abc import Sequence
from contextlib import nullcontext
from datetime import datetime
from functools import partial
from typing import IO, NamedTuple

from app.boards.board import Board
from app.boards.draws import draw_key
from app.communities.members import load_members
from app.errors import NotFoundError
from app.queries.caching.summaries import summary_of
from app.queries.caching.summary_parts import Age
from app.queries.prizes.awards import every_row
from app.queries.prizes.tickets import DRAWS, TICKET_WORKBOOKS, Holding, holdings_in, write_tickets
from app.queries.viewers.masking import Person, person_for
from app.queries.viewers.permissions import Viewer
from app.results.archive import ArchivedRanking
from app.results.draw_changes import ChangeCause, DrawChange
from app.rules.draws import commitment
from app.rules.prizes import AwardRule
from app.standings.awards import holder_ids
from app.standings.ranking import Ranking
from app.storage.spreadsheets import FileFormat
from app.storage.transactions import snapshot


class Draw(NamedTuple):
    rule: AwardRule
    commitment: str
    seed: str | None
    """In hex, once the period is archived."""
    renewed_at: datetime | None
    """When its seed was replaced, because it may have been published."""


class Winner(NamedTuple):
    id: str
    """In this draw."""
    person: Person | None
    """None where that would tie a hidden row or value to its tickets."""


class WinnerChange(NamedTuple):
    revision: int
    at: datetime
    causes: tuple[ChangeCause, ...]
    added: list[Winner]
    removed: list[Winner]


class Holdings(NamedTuple):
    listed: list[Holding]
    total: int
    age: Age | None = None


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


def winners_of(viewer: Viewer, board: Board, ranking: Ranking, draw: Draw) -> list[Winner]:
    if not isinstance(ranking, ArchivedRanking):
        return []
    entrants = summary_of(DRAWS, board, ranking, viewer.sees_all).every(f"winners/{draw.rule.draw}", str)
    return _winners(viewer, board, ranking, draw, entrants)


def winner_changes(viewer: Viewer, board: Board, ranking: Ranking, draw: Draw) -> list[WinnerChange]:
    """The corrections that have changed who wins it, oldest first."""
    if not isinstance(ranking, ArchivedRanking):
        return []
    shown = partial(_winners, viewer, board, ranking, draw)
    changes = summary_of(DRAWS, board, ranking, viewer.sees_all).every(
        f"changes/{draw.rule.draw}", DrawChange
    )
    return [
        WinnerChange(revision, at, causes, shown(added), shown(removed))
        for revision, at, causes, added, removed in changes
    ]


def _winners(
    viewer: Viewer, board: Board, ranking: Ranking, draw: Draw, entrants: Sequence[str]
) -> list[Winner]:
    """Those who can be named keep their order. The others follow by id, which tells nothing of ranks."""
    seen, id_of = board.visibility(ranking.table.terms), holder_ids(ranking.table, draw.rule)
    public = set(entrants if seen.shows_award(draw.rule) else ())
    if public and seen.display.top_only:
        public = {row.entrant for row in ranking.among(entrants).rows if not seen.is_blurred(row.rank)}
    named = [each for each in entrants if viewer.sees_all or viewer.is_self(each) or each in public]
    members = load_members(board.community, named)
    unnamed = set(entrants) - set(named) if lists_holdings(viewer, board, ranking, draw) else ()
    return [
        *(Winner(id_of(each), person_for(viewer, board, members[each])) for each in named),
        *(Winner(each, None) for each in sorted(map(id_of, unnamed))),
    ]


def lists_holdings(viewer: Viewer, board: Board, ranking: Ranking, draw: Draw) -> bool:
    """Whether the viewer gets everyone's tickets, and not only their own.

    A made draw cannot be checked without them. Until then, watching them change would tell whose they are.
    """
    seen = board.visibility(ranking.table.terms)
    if viewer.sees_all:
        return True
    if draw.seed:
        return ranking.table.rulings.has_draw_ids or not seen.masks_stakes(draw.rule)
    return seen.shows_stakes(draw.rule) and not seen.display.top_only


def own_holding(viewer: Viewer, board: Board, ranking: Ranking, draw: Draw) -> Holding | None:
    is_shown = draw.seed or board.visibility(ranking.table.terms).shows_own_outlook(draw.rule)
    rows = ranking.among([viewer.member.entrant]).rows if viewer.member and is_shown else []
    (own,) = holdings_in(ranking, [draw.rule], (row for row in rows if row.is_ranked))
    return own[0] if own else None


def holdings(viewer: Viewer, board: Board, ranking: Ranking, draw: Draw, wanted: slice) -> Holdings:
    """Some of those that the viewer may see, and how many these are."""
    if not lists_holdings(viewer, board, ranking, draw):
        own = list(filter(None, [own_holding(viewer, board, ranking, draw)]))
        return Holdings(own[wanted], len(own))
    summary = summary_of(DRAWS, board, ranking, viewer.sees_all)
    listed, total = summary.items(
        f"holdings/{draw.rule.draw}", Holding, wanted.start, wanted.stop - wanted.start
    )
    shown = [
        each if viewer.sees_all or viewer.is_self(each.entrant or "") else each._replace(entrant=None)
        for each in listed
    ]
    return Holdings(shown, total, summary.age)


def tickets_file(
    file_format: FileFormat, viewer: Viewer, board: Board, ranking: Ranking, draw: Draw
) -> tuple[IO[bytes], Age | None]:
    """Only a key's says whose they are, so that a member can pass theirs on. Like any export, it is exact."""
    if viewer.sees_all:
        with nullcontext() if draw.seed else snapshot():
            (held,) = holdings_in(ranking, [draw.rule], every_row(ranking))
        return write_tickets(file_format, held, names_members=True), None
    if not lists_holdings(viewer, board, ranking, draw):
        own = filter(None, [own_holding(viewer, board, ranking, draw)])
        return write_tickets(file_format, own, names_members=False), None
    summary = summary_of(DRAWS if file_format is FileFormat.CSV else TICKET_WORKBOOKS, board, ranking)
    return summary.file(f"file/{draw.rule.draw}"), summary.age
