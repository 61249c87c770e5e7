"""A live table as one player sees it: as if their provisional runs had been accepted."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from app.rules.order import sort_key
from app.rules.ranks import window_start
from app.rules.scoring import Score
from app.standings.positions import Positions
from app.standings.ranking import Row
from app.standings.rows import load_rows
from app.standings.tables import Table


class Best(NamedTuple):
    key: str
    score: Score


class OwnView:
    """Make it and use it inside one snapshot or transaction."""

    def __init__(self, table: Table, entrant: str, provisional: Iterable[Score]) -> None:
        self._table, self._entrant = table, entrant
        self._ranks = Positions(table.community, table.id)
        self._positions: dict[str, int] = {}
        self.public = self._public([entrant]).get(entrant)
        self.best = min(filter(None, [self.public, *map(self.keyed, provisional)]), key=_key, default=None)

    @property
    def is_provisional(self) -> bool:
        return self.best is not self.public

    def keyed(self, score: Score) -> Best:
        return Best(sort_key(self._table.terms.rule, self._entrant, score) or "", score)

    def rank(self, own: Best) -> int:
        """For a result no worse than the player's public one, which therefore is not ahead of it."""
        if own.key not in self._positions:
            self._positions[own.key] = self._ranks.before(own.key)
        return self._positions[own.key] + 1

    def around(self, radius: int) -> list[Row]:
        if self.best is None:
            return []
        position, size = self.rank(self.best) - 1, 2 * radius + 1
        start = window_start(position, radius, self._ranks.total + (self.public is None))
        above = self._ranks.above(self.best.key, position - start)
        below = self._ranks.onward(self.best.key, size - len(above))
        window = [
            *((each.entrant, each.score) for each in above),
            (self._entrant, self.best.score),
            *((each.entrant, each.score) for each in below if each.entrant != self._entrant),
        ]
        return [Row(place, place + 1, *each) for place, each in enumerate(window[:size], start)]

    def among(self, entrants: Sequence[str]) -> list[Row]:
        rows = []
        others = self._public(set(entrants) - {self._entrant})
        positions = self._ranks.positions([other.key for other in others.values()])
        for (entrant, other), public_position in zip(others.items(), positions, strict=True):
            position = public_position + _is_ahead(self.best, other) - _is_ahead(self.public, other)
            rows.append(Row(position, position + 1, entrant, other.score))
        if self.best and self._entrant in entrants:
            rank = self.rank(self.best)
            rows.append(Row(rank - 1, rank, self._entrant, self.best.score))
        return sorted(rows, key=lambda row: row.position)

    def _public(self, entrants: Iterable[str]) -> dict[str, Best]:
        rows = load_rows(self._table.community, ((self._table.id, each) for each in entrants))
        return {row.entrant: Best(row.key, row.score) for row in rows.values() if row.key}


def _key(best: Best) -> str:
    return best.key


def _is_ahead(own: Best | None, other: Best) -> bool:
    return own is not None and own.key < other.key
