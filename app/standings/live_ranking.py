"""Pages, windows and winners of a table that is live, read without ranking all of it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple, Protocol

from app.communities.state import State
from app.errors import InvalidError
from app.rules.order import tie_bounds
from app.rules.ranks import Ahead, placings, tie_sizes, window_start
from app.rules.teams import TeamRow
from app.standings.positions import Positions
from app.standings.ranking import Page, Ranking, Row, rank_whole
from app.standings.rows import Standing, load_rows, rows_by_entrant, rows_under
from app.standings.tables import Table
from app.standings.teams import TeamStandings
from app.storage.coalescing import LARGEST_SHARED, Coalescer
from app.storage.transactions import is_in_session, snapshot

STRIDE = 2_000


class Around(NamedTuple):
    entrant: str
    radius: int

    def run(self, positions: Mapping[str, int], total: int) -> range:
        if self.entrant not in positions:
            return range(0)
        start = window_start(positions[self.entrant], self.radius, total)
        return range(start, start + 2 * self.radius + 1)


class Group(NamedTuple):
    """All the rows of one of a league's groups."""

    code: str


Wanted = range | Around | Group


class Memory(Protocol):
    """It answers as the database would at one state of the community, or later."""

    @property
    def state(self) -> State: ...

    def windows(self, ranking: "LiveRanking", wanted: Sequence[Wanted]) -> list[Page]: ...


class LiveRanking:
    """Each answer comes from one snapshot, which threads that ask at the same time share."""

    def __init__(self, table: Table, memory: Memory | None = None) -> None:
        self.table, self.memory = table, memory
        self.prefix = ""
        """What every key begins with."""

    @property
    def whole(self) -> Ranking:
        return self

    @property
    def identity(self) -> object:
        """Equal for those that can share a read."""
        return self.table.id, self.prefix, self.table.terms

    def page(self, offset: int, limit: int) -> Page:
        return self.window(range(offset, offset + limit))

    def among(self, entrants: Sequence[str]) -> Page:
        if self.memory and 0 < len(entrants) <= LARGEST_SHARED and not is_in_session():
            pages = self.memory.windows(self, [Around(each, 0) for each in set(entrants)])
            rows = (row for page in pages for row in page.rows)
            return Page(sorted(rows, key=lambda row: row.position), pages[0].total)
        with snapshot():
            ranks, standings = self.positions(), self.ranked(entrants)
            found = sorted(zip(ranks.of_keys(list(standings)), standings.values(), strict=True))
            return Page(
                [row for position, each in found for row in self.place(ranks, [each], position)], ranks.total
            )

    def around(self, entrant: str, radius: int) -> Page:
        return self.window(Around(entrant, radius))

    def windows(self, wanted: Sequence[Wanted], ranks: Positions | None = None) -> list[Page]:
        """However many there are, they take at most five queries."""
        with snapshot():
            ranks = ranks or self.positions()
            centres = self.ranked([each.entrant for each in wanted if isinstance(each, Around)])
            positions = dict(
                zip((each.entrant for each in centres.values()), ranks.of_keys(list(centres)), strict=True)
            )
            runs = {
                each: each if isinstance(each, range) else each.run(positions, ranks.total)
                for each in wanted
                if not isinstance(each, Group)
            }
            # A row with none around it has been read already.
            read = {
                range(at, at + 1): [each]
                for each, at in zip(centres.values(), positions.values(), strict=True)
            }
            unread = [run for run in runs.values() if run not in read]
            read |= dict(zip(unread, ranks.runs(unread), strict=True))
            pages = {
                each: Page(self.place(ranks, read[run], run.start), ranks.total) for each, run in runs.items()
            }
            groups = self.groups([each.code for each in wanted if isinstance(each, Group)])
            return [groups[each.code] if isinstance(each, Group) else pages[each] for each in wanted]

    def groups(self, codes: Sequence[str]) -> dict[str, Page]:
        """Each is small, and who moves depends on all of it, so it is read whole."""
        if not codes:
            return {}
        with snapshot():
            standings = rows_under(self.table.community, self.table.id, codes)
        table = self.table.under(self.table.rulings, self.table.terms.prizes.by_rank_alone)
        pages = dict.fromkeys(codes, Page([], 0))
        for code, group in groupby(standings, attrgetter("division")):
            rows = list(rank_whole(table, list(group).__iter__, code))
            pages[code] = Page(rows, len(rows))
        return pages

    def winners(self, start: int = 0, limit: int | None = None) -> Iterator[Row]:
        found: list[Row] = []
        with snapshot():
            ranks, places = self.positions(), self.table.terms.prizes.last_place
            for rows, key in self._strides(ranks, start):
                found += [row for row in rows if row.award]
                if limit and len(found) >= limit:
                    break
                may_be_last = not (rows[-1].award or rows[-1].is_excluded)
                if may_be_last and self._ahead(ranks, key, rows[-1].position, places).eligible >= places:
                    break
        return iter(found[:limit])

    def in_prize_places(self) -> list[Row]:
        """The leading rows that may win, one for each place up to the last with a prize."""
        with snapshot():
            rows = (row for rows, _ in self._strides(self.positions(), 0) for row in rows)
            return list(
                islice((row for row in rows if not row.is_excluded), self.table.terms.prizes.last_place)
            )

    def _strides(self, ranks: Positions, start: int) -> Iterator[tuple[list[Row], str]]:
        """Runs of rows, each with its last key. Long runs of those who may not win are stepped over."""
        offset, stride = start, min(max(self.table.terms.prizes.last_place - start, 0) + 10, STRIDE)
        while run := ranks.at(offset, stride):
            key = run[-1].key or ""
            yield self.place(ranks, run, offset), key
            if not (run[-1].is_excluded and self.table.terms.passes_prizes_down):
                offset, stride = offset + stride, min(stride * 2, STRIDE)
            elif following := ranks.key_of_eligible(0, key):
                offset = ranks.before(following)
            else:
                return

    def within(self, division: str) -> Ranking:
        raise InvalidError("This leaderboard has no groups.")

    def teams(self) -> list[TeamRow]:
        with snapshot():
            return TeamStandings(self.table, rows_by_entrant(self.table.community, self.table.id)).rows

    def positions(self) -> Positions:
        return Positions(self.table.community, self.table.id)

    def place(self, ranks: Positions, run: Sequence[Standing], position: int) -> list[Row]:
        """Rank and award consecutive rows, of which the first is at `position`."""
        if not run:
            return []
        terms = self.table.terms
        # Past the last prize it does not matter how many more may win, so they are not counted.
        enough = terms.prizes.last_place
        if terms.rule.joint_ranks and position:
            ahead_of_tie = self._ahead(
                ranks, ranks.prefix + tie_bounds(terms.rule, run[0].score)[0], at_most=enough
            )
            ahead = self._ahead(
                ranks, run[0].key or "", position, enough if ahead_of_tie.eligible >= enough else None
            )
        else:
            ahead = ahead_of_tie = self._ahead(ranks, run[0].key or "", position, enough)
        contenders = [standing.contender for standing in run]

        def sizes() -> Iterator[int]:
            """The first and last ties may reach beyond the run."""
            *earlier, _ = tie_sizes(contenders)
            if earlier:
                earlier[0] += ahead.eligible - ahead_of_tie.eligible
            yield from earlier
            through_last_tie = self._ahead(ranks, ranks.prefix + tie_bounds(terms.rule, run[-1].score)[1])
            yield through_last_tie.eligible - ahead_of_tie.eligible - sum(earlier)

        placed = placings(terms.rule, terms.prizes.by_rank_alone, contenders, sizes(), ahead, ahead_of_tie)
        return [
            Row(
                position + index,
                rank,
                standing.entrant,
                standing.score,
                award,
                bool(standing.is_excluded),
                standing.division,
            )
            for index, (standing, (rank, award)) in enumerate(zip(run, placed, strict=True))
        ]

    def _ahead(
        self, ranks: Positions, key: str, position: int | None = None, at_most: int | None = None
    ) -> Ahead:
        terms = self.table.terms
        entrants = ranks.before(key) if position is None else position
        passes_down = entrants and terms.prizes.prizes and terms.passes_prizes_down
        return Ahead(entrants, ranks.eligible_before(key, at_most) if passes_down else entrants)

    def ranked(self, entrants: Sequence[str]) -> dict[str, Standing]:
        """By key."""
        rows = load_rows(self.table.community, ((self.table.id, each) for each in set(entrants)))
        return {row.key: row for row in rows.values() if row.key}

    def window(self, wanted: Wanted) -> Page:
        if is_in_session() or (isinstance(wanted, range) and len(wanted) > LARGEST_SHARED):
            return self.windows([wanted])[0]
        if self.memory:
            return self.memory.windows(self, [wanted])[0]
        return _read_together(self.identity, (self, wanted))


_read_together: Coalescer[object, tuple[LiveRanking, Wanted], Page] = Coalescer(
    lambda _, requests: requests[0][0].windows([wanted for _, wanted in requests])
)
