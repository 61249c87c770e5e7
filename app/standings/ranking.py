"""What can be asked of a ranked result, and how a whole table is ranked."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import tee
from typing import NamedTuple, Protocol

from msgspec import Struct, structs

from app.rules.divisions import RANK, Division, DivisionRules, Movement
from app.rules.formulas import Values, exact
from app.rules.numbers import SCALE
from app.rules.places import free_placings
from app.rules.prizes import FOR_PLACE, Award, unmet_of
from app.rules.ranks import Contender, placings, tie_sizes
from app.rules.scoring import Score
from app.rules.teams import TeamRow
from app.rules.timeline import Terms
from app.standings.rows import Standing
from app.standings.tables import Table


class Row(Struct, frozen=True, omit_defaults=True, gc=False):
    position: int
    """From 0. Unlike a rank, it is never shared."""
    rank: int
    entrant: str
    score: Score
    award: Award | None = None
    is_excluded: bool = False
    division: str | None = None
    movement: Movement | None = None
    is_ranked: bool = True
    """False for one who has only a part of their team's prize. Such rows follow all the others."""
    won_in: str | None = None
    """The label of a recent period, if they are passed over for having won in it."""


class Page(NamedTuple):
    rows: list[Row]
    total: int
    """Of the whole result."""


class Ranking(Protocol):
    table: Table

    @property
    def whole(self) -> "Ranking":
        """Itself, unless it is one division."""

    def page(self, offset: int, limit: int) -> Page: ...

    def among(self, entrants: Sequence[str]) -> Page:
        """The rows of those of them who are ranked, best first."""

    def around(self, entrant: str, radius: int) -> Page:
        """A window that keeps its size at either end; empty for an entrant who is not ranked."""

    def winners(self, start: int = 0, limit: int | None = None) -> Iterator[Row]:
        """From that position on."""

    def within(self, division: str) -> "Ranking":
        """The rows of one division, by its code, with positions from 0."""

    def teams(self) -> list[TeamRow]: ...


def rank_whole(
    table: Table,
    read: Callable[[], Iterable[Standing]],
    division: str | None = None,
    recent_winners: Mapping[str, str] = {},
) -> Iterator[Row]:
    """A whole table, or a whole division. `read` gives its standings in order, as often as it is called."""
    terms = table.terms
    prizes = terms.prizes_in(division)
    standings: Iterable[Standing]
    if prizes.pool and any(prize.pool_percent for prize in prizes.prizes):
        prizes = prizes.funded(prizes.pool.funding(terms.scoring.values(each.score) for each in read()))
    if table.rulings.lapses or table.rulings.only_prize or recent_winners or prizes.conditions:
        standings, contender = read(), partial(_contender, table, prizes.conditions, recent_winners)
        placed = free_placings(terms.rule, prizes, lambda: map(contender, read()))
    else:
        standings, alongside = tee(read())
        sizes = tie_sizes(each.contender for each in read())
        placed = placings(terms.rule, prizes, (each.contender for each in alongside), sizes)
    rows = (
        Row(position, rank, each.entrant, each.score.final, award, bool(each.is_excluded), division)
        for position, (each, (rank, award)) in enumerate(zip(standings, placed, strict=True))
    )
    if recent_winners:
        rows = (structs.replace(row, won_in=recent_winners.get(row.entrant)) for row in rows)
    return (
        _with_movements(terms, terms.divisions, list(rows))
        if terms.divisions and terms.divisions.top_tier
        else rows
    )


def _contender(
    table: Table, conditions: set[str], recent_winners: Mapping[str, str], standing: Standing
) -> Contender:
    entrant, plain = standing.entrant, standing.contender
    unmet = unmet_of(conditions, table.terms.scoring.values(standing.score) if conditions else {})
    return plain._replace(
        may_win=plain.may_win and entrant not in recent_winners,
        best_place=table.rulings.best_place(entrant, FOR_PLACE),
        unmet=frozenset([*conditions, None]) if table.rulings.only_prize.get(entrant) else unmet,
    )


def _with_movements(terms: Terms, league: DivisionRules, rows: list[Row]) -> Iterator[Row]:
    def values(row: Row) -> Values:
        return (
            terms.scoring.values(row.score) | {RANK: exact(row.rank * SCALE)} if league.promote_when else {}
        )

    tier = Division.of(rows[0].division or "").tier if rows else 0
    for row, movement in zip(
        rows, league.movements(tier, [(row.rank, values(row)) for row in rows]), strict=True
    ):
        yield structs.replace(row, movement=movement) if movement else row
