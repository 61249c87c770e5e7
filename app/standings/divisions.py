"""Live standings of a board with divisions. One table holds them all: each key begins with a code."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice
from operator import attrgetter

from msgspec import structs

from app.rules.divisions import Division
from app.rules.ranks import window_start
from app.standings.live_ranking import Group, LiveRanking, Memory
from app.standings.positions import Positions
from app.standings.ranking import Page, Ranking, Row
from app.standings.rows import AFTER_ANY_KEY, Standing
from app.standings.seats import fills_of
from app.standings.tables import Table
from app.storage.transactions import is_in_session, snapshot

_division_of = attrgetter("division")


def live_ranking(table: Table, memory: Memory | None = None) -> LiveRanking:
    return (_AllDivisions if table.terms.divisions else LiveRanking)(table, memory)


def divisions_of(table: Table) -> list[Division]:
    """The highest tier first."""
    return some_divisions(table, slice(None))[0]


def some_divisions(table: Table, wanted: slice) -> tuple[list[Division], int]:
    """And how many there are, which in a league may be tens of thousands."""
    counts = _counts(table)
    positions, start = range(sum(counts.values()))[wanted], 0
    found: list[Division] = []
    for tier, count in counts.items():
        numbers = range(max(positions.start - start, 0) + 1, min(positions.stop - start, count) + 1)
        found += (Division(tier, number) for number in numbers)
        start += count
    return found, start


def divisions_numbered(table: Table, number: int) -> list[Division]:
    return [Division(tier, number) for tier, count in _counts(table).items() if 1 <= number <= count]


def _counts(table: Table) -> dict[int, int]:
    """Of divisions, by tier."""
    rules = table.terms.divisions
    if rules and rules.is_league and table.period:
        return {tier: fill.groups for tier, fill in fills_of(table).items()}
    return {0: len(rules.names or ())} if rules else {}


class _AllDivisions(LiveRanking):
    """One division after another. A row's rank, and the rows around it, are those of its division."""

    def within(self, division: str) -> Ranking:
        return (_LeagueGroup if self.table.terms.is_league else _FixedDivision)(self, division)

    def page(self, offset: int, limit: int) -> Page:
        if not limit:
            return super().page(0, 0)
        with snapshot():
            positions = self.positions()
            rows: list[Row] = []
            for code, run in groupby(positions.at(offset, limit), _division_of):
                start = 0 if rows else offset - positions.before(code)
                rows += self.within(code).page(start, len(list(run))).rows
            return Page(
                [structs.replace(row, position=at) for at, row in enumerate(rows, offset)], positions.total
            )

    def among(self, entrants: Sequence[str]) -> Page:
        with snapshot():
            standings = [row for _, row in sorted(self.ranked(entrants).items())]
            runs = ((code, [row.entrant for row in run]) for code, run in groupby(standings, _division_of))
            return Page(
                [row for code, run in runs for row in self.within(code).among(run).rows],
                self.positions().total,
            )

    def around(self, entrant: str, radius: int) -> Page:
        own = next(iter(self.ranked([entrant]).values()), None)
        return self.within(own.division).around(entrant, radius) if own and own.division else self.page(0, 0)

    def winners(self, start: int = 0, limit: int | None = None) -> Iterator[Row]:
        stored = _AllDivisions(self.table)  # Every group would crowd the others' rows out of memory.
        each = (stored.within(division.code).winners(start, limit) for division in divisions_of(self.table))
        return islice(chain.from_iterable(each), limit)


class _OneDivision(LiveRanking):
    def __init__(self, whole: LiveRanking, code: str) -> None:
        super().__init__(whole.table, whole.memory)
        self._whole, self.prefix = whole, code

    @property
    def whole(self) -> Ranking:
        return self._whole

    def within(self, division: str) -> Ranking:
        return self if division == self.prefix else self._whole.within(division)


class _LeagueGroup(_OneDivision):
    _page: Page | None = None

    def page(self, offset: int, limit: int) -> Page:
        return Page(self._rows[offset : offset + limit], len(self._rows))

    def among(self, entrants: Sequence[str]) -> Page:
        return Page([row for row in self._rows if row.entrant in entrants], len(self._rows))

    def around(self, entrant: str, radius: int) -> Page:
        own, total = self.among([entrant])
        return (
            self.page(window_start(own[0].position, radius, total), 2 * radius + 1)
            if own
            else Page([], total)
        )

    def winners(self, start: int = 0, limit: int | None = None) -> Iterator[Row]:
        return islice((row for row in self._rows[start:] if row.award), limit)

    def in_prize_places(self) -> list[Row]:
        return [row for row in self._rows if not row.is_excluded][: self.table.terms.prizes.last_place]

    @property
    def _rows(self) -> list[Row]:
        # Before Python 3.12, `cached_property` would make all groups wait for each other's reads.
        if self._page is None:
            is_kept = self.memory and not is_in_session()
            code = self.prefix
            self._page = self._whole.window(Group(code)) if is_kept else self.groups([code])[code]
        return self._page.rows


class _FixedDivision(_OneDivision):
    def __init__(self, whole: LiveRanking, code: str) -> None:
        super().__init__(whole, code)
        terms = whole.table.terms
        self.table = replace(whole.table, terms=structs.replace(terms, prizes=terms.prizes_in(code)))

    def positions(self) -> Positions:
        return _Within(self.table, self.prefix)

    def ranked(self, entrants: Sequence[str]) -> dict[str, Standing]:
        return {key: row for key, row in super().ranked(entrants).items() if row.division == self.prefix}


class _Within(Positions):
    def __init__(self, table: Table, code: str) -> None:
        super().__init__(table.community, table.id)
        self._offset, end = super().of_keys([code, code + AFTER_ANY_KEY])
        self.prefix, self.total = code, end - self._offset

    def start_of(self, bucket: int) -> int:
        return super().start_of(bucket) - self._offset

    def of_keys(self, keys: Sequence[str]) -> list[int]:
        return [position - self._offset for position in super().of_keys(keys)]

    def runs(self, wanted: Sequence[range]) -> list[list[Standing]]:
        return super().runs(
            [range(self._offset + run.start, self._offset + min(run.stop, self.total)) for run in wanted]
        )
