"""What can be asked of a ranked result, and the answers for one that is live."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from app.rules.order import tie_bounds
from app.rules.placing import Ahead, placings, tie_sizes, window_start
from app.rules.prizes import Award
from app.rules.scoring import Score
from app.standings.rank import Ranks
from app.standings.rows import Standing, load_rows
from app.standings.tables import Table
from app.storage.transactions import snapshot

STRIDE = 2_000


class Row(Struct, frozen=True, omit_defaults=True, gc=False):
    position: int
    """From 0. Unlike a rank, it is never shared."""
    rank: int
    entrant: str
    score: Score
    award: Award | None = None
    is_excluded: bool = False


class Page(NamedTuple):
    rows: list[Row]
    total: int
    """Of the whole result."""


class Ranking(Protocol):
    table: Table

    def page(self, offset: int, limit: int) -> Page: ...

    def among(self, entrants: Sequence[str]) -> Page:
        """The rows of those of them who are ranked, best first."""

    def around(self, entrant: str, radius: int) -> Page:
        """A window that keeps its size at either end; empty for an entrant who is not ranked."""

    def winners(self) -> Iterator[Row]: ...


class LiveRanking:
    """Each answer comes from one snapshot."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def page(self, offset: int, limit: int) -> Page:
        with snapshot():
            ranks = self.ranks()
            return Page(self.place(ranks, ranks.at(offset, limit), offset), ranks.total)

    def among(self, entrants: Sequence[str]) -> Page:
        with snapshot():
            ranks = self.ranks()
            found = sorted((each.key, each) for each in self._standings(entrants) if each.key)
            rows = [row for key, each in found for row in self.place(ranks, [each], ranks.before(key))]
            return Page(rows, ranks.total)

    def around(self, entrant: str, radius: int) -> Page:
        with snapshot():
            ranks = self.ranks()
            key = next((standing.key for standing in self._standings([entrant])), None)
            if key is None:
                return Page([], ranks.total)
            position = ranks.before(key)
            start = window_start(position, radius, ranks.total)
            above = ranks.above(key, position - start)
            window = above + ranks.onward(key, 2 * radius + 1 - len(above))
            return Page(self.place(ranks, window, start), ranks.total)

    def winners(self) -> Iterator[Row]:
        found: list[Row] = []
        with snapshot():
            ranks = self.ranks()
            stride = min(self.table.terms.prizes.last_place + 10, STRIDE)
            offset = eligible = 0
            while offset < ranks.total:
                rows = self.place(ranks, ranks.at(offset, stride), offset)
                found += [row for row in rows if row.award]
                eligible += sum(not row.is_excluded for row in rows)
                if (
                    eligible >= self.table.terms.prizes.last_place
                    and not rows[-1].award
                    and not rows[-1].is_excluded
                ):
                    break
                offset, stride = offset + stride, min(stride * 2, STRIDE)
        return iter(found)

    def ranks(self) -> Ranks:
        return Ranks(self.table.community, self.table.id)

    def place(self, ranks: Ranks, run: Sequence[Standing], position: int) -> list[Row]:
        """Rank and award consecutive rows, of which the first is at `position`."""
        if not run:
            return []
        terms = self.table.terms
        ahead = ahead_of_tie = self._ahead(ranks, run[0].key or "", position)
        if terms.rule.joint_ranks and position:
            ahead_of_tie = self._ahead(ranks, tie_bounds(terms.rule, run[0].score)[0])
        contenders = [standing.contender for standing in run]

        def sizes() -> Iterator[int]:
            """The first and last ties may reach beyond the run."""
            *earlier, _ = tie_sizes(contenders)
            if earlier:
                earlier[0] += ahead.eligible - ahead_of_tie.eligible
            yield from earlier
            through_last_tie = self._ahead(ranks, tie_bounds(terms.rule, run[-1].score)[1])
            yield through_last_tie.eligible - ahead_of_tie.eligible - sum(earlier)

        placed = placings(terms.rule, terms.prizes, contenders, sizes(), ahead, ahead_of_tie)
        return [
            Row(position + index, rank, standing.entrant, standing.score, award, standing.is_excluded)
            for index, (standing, (rank, award)) in enumerate(zip(run, placed, strict=True))
        ]

    def _ahead(self, ranks: Ranks, key: str, position: int | None = None) -> Ahead:
        terms = self.table.terms
        entrants = ranks.before(key) if position is None else position
        passes_down = (
            entrants and terms.prizes.prizes and terms.audience and terms.audience.excluded_from_prizes
        )
        return Ahead(entrants, entrants - (ranks.excluded_before(key) if passes_down else 0))

    def _standings(self, entrants: Sequence[str]) -> list[Standing]:
        return list(
            load_rows(self.table.community, ((self.table.id, each) for each in set(entrants))).values()
        )
