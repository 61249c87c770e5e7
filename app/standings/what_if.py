"""Live standings as they would be if one entrant had a better score, such as that of a run in review."""

from collections.abc import Iterable, Sequence

from app.rules.scoring import Score
from app.standings.live_ranking import LiveRanking
from app.standings.positions import Positions
from app.standings.rows import Standing
from app.standings.tables import Entrant, Table


class WhatIfRanking(LiveRanking):
    """Make it and use it inside one snapshot or transaction."""

    def __init__(self, table: Table, entrant: str, scores: Iterable[Score]) -> None:
        super().__init__(table)
        self.stored = next(iter(super().ranked([entrant]).values()), None)
        offered = (Standing.of(table, Entrant(entrant), score) for score in scores)
        self.best = min(filter(None, [self.stored, *offered]), key=_key, default=None)

    def positions(self) -> Positions:
        return _WithRow(self.table, self.stored, self.best) if self.best else super().positions()

    def ranked(self, entrants: Sequence[str]) -> dict[str, Standing]:
        own = [self.best] if self.best and self.best.entrant in entrants else []
        others = super().ranked([each for each in entrants if not own or each != own[0].entrant])
        return others | {_key(row): row for row in own}


class _WithRow(Positions):
    """`new` takes the place of `old`, and is no worse."""

    def __init__(self, table: Table, old: Standing | None, new: Standing) -> None:
        super().__init__(table.community, table.id)
        self._old, self._new = old, new
        self.total += old is None

    def of_keys(self, keys: Sequence[str]) -> list[int]:
        return [
            position + (_key(self._new) < key) - bool(self._old and _key(self._old) < key)
            for key, position in zip(keys, super().of_keys(keys), strict=True)
        ]

    def runs(self, wanted: Sequence[range]) -> list[list[Standing]]:
        wider = super().runs([range(max(run.start - 1, 0), run.stop) for run in wanted])
        rows = sorted(
            [self._new, *{_key(row): row for run in wider for row in run if row != self._old}.values()],
            key=_key,
        )
        at = dict(zip(self.of_keys(list(map(_key, rows))), rows, strict=True))
        return [[at[position] for position in run if position in at] for run in wanted]


def _key(row: Standing) -> str:
    return row.key or ""
