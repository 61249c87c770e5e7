"""Where entrants stand in a ranking's thresholds, shares and draws.

A live row holds only the prize for its place. The rest follows from the row and a tally of the whole table.
"""

import threading
from collections.abc import Iterator, Sequence
from itertools import count, groupby
from typing import NamedTuple

from cachetools import LRUCache, cached
from msgspec import structs

from app.boards.board import Board
from app.queries.shared_pages import next_tally, shared_page
from app.results.archive import ArchivedRanking
from app.results.outcome import ranked_rows
from app.rules.awards import Tally, needs_tally
from app.rules.formulas import formula
from app.rules.numbers import ZERO, Amount
from app.rules.prizes import Award, AwardKind, AwardRule, combined
from app.rules.qualifying import Shortfall, unmet
from app.standings.awards import stakes_of, tallies_of, values_of, wins_of
from app.standings.ranking import LiveRanking, Ranking, Row
from app.standings.rows import rows_by_entrant
from app.storage.clock import clock
from app.storage.page_cache import PageCache
from app.storage.transactions import snapshot

STRIDE = 5_000
ALWAYS_CURRENT = 1_000
"""The tally of a table with more rows is kept for a while."""

_large_tallies: PageCache[list[Tally]] = PageCache(most=1_000)


class Participation(NamedTuple):
    """One entrant's, in one award."""

    rule: AwardRule
    lacks: list[Shortfall]
    stake: int
    total: int
    """Of a share's weights."""
    won: Award | None
    """While the period is open, as things stand."""

    @property
    def tickets(self) -> int | None:
        return self.stake if self.rule.kind is AwardKind.DRAW else None

    @property
    def times(self) -> Amount | None:
        return Amount(self.stake) if self.rule.kind is AwardKind.THRESHOLD else None

    @property
    def weight(self) -> Amount | None:
        return Amount(self.stake) if self.rule.kind is AwardKind.SHARE else None

    @property
    def total_weight(self) -> Amount | None:
        return Amount(max(self.total, self.stake)) if self.rule.kind is AwardKind.SHARE else None

    def sentence(self, is_final: bool) -> str:
        name = self.rule.name
        if self.lacks:
            return " ".join(
                [f"They take no part in {name}.", *(s.sentence("They", "Their") for s in self.lacks)]
            )
        if self.tickets is not None:
            result = "" if not (is_final and self.stake) else ", and won" if self.won else ", and did not win"
            tickets = f"{self.tickets} {'ticket' if self.tickets == 1 else 'tickets'}"
            return f"They {'held' if is_final else 'hold'} {tickets} in the draw {name}{result}."
        gives = "gives" if is_final else "would give"
        if self.weight:
            part = self.won.reward if self.won else "nothing, as it is less than the smallest unit"
            return f"In {name} their weight is {self.weight} of {self.total_weight}, which {gives} {part}."
        if not self.stake:
            return f"{name} {gives} them nothing, as {self.rule.formula} is too small."
        if not self.won:
            return f"They meet {name}, but it goes only to the best {self.rule.winners}."
        return f"They meet {name}" + (f", which {gives} {self.won.reward}." if self.won.reward else ".")


def participations(board: Board, ranking: Ranking, row: Row) -> list[Participation]:
    """One for each award, or none for an entrant who may not win."""
    table = ranking.table
    if row.is_excluded or not table.terms.prizes.awards:
        return []
    field = _Field.of(board, ranking, row.division)
    values, stakes = values_of(table, row, field.top_score), stakes_of(table, row, field.top_score)
    if isinstance(ranking, LiveRanking):
        wins = field.wins([row])[0]
    else:
        wins = [each for each in row.award.parts or (row.award,) if each.kind] if row.award else []
    won = {each.prize_index: each for each in wins}
    return [
        Participation(
            rule,
            unmet(table.terms.scoring, formula(rule.when), values) if rule.when else [],
            stakes[index],
            field.tallies[index].total,
            won.get(index),
        )
        for index, rule in enumerate(table.terms.prizes.awards)
    ]


def with_present_awards(board: Board, ranking: Ranking, rows: Sequence[Row]) -> list[Row]:
    """Live rows with what thresholds and shares would give them now. Those of an archive have theirs."""
    rules = ranking.table.terms.prizes.awards
    if not isinstance(ranking, LiveRanking) or all(rule.draw for rule in rules):
        return list(rows)
    awarded = []
    for division, found in groupby(rows, lambda row: row.division):
        run = list(found)
        for row, wins in zip(run, _Field.of(board, ranking, division).wins(run), strict=True):
            awarded.append(structs.replace(row, award=combined(row.award, *wins)))
    return awarded


def top_score(ranking: Ranking) -> Amount:
    return next((row.score.value for row in ranking.page(0, 1).rows), ZERO)


def awarded_rows(ranking: Ranking) -> Iterator[Row]:
    """`every_row`, with present awards. Read a live one in a snapshot."""
    table = ranking.table
    if isinstance(ranking, LiveRanking) and table.terms.prizes.awards:
        return (
            row for row in ranked_rows(table, rows_by_entrant(table.community, table.id)) if row.is_ranked
        )
    return every_row(ranking)


def every_row(ranking: Ranking) -> Iterator[Row]:
    for offset in count(0, STRIDE):
        yield from (rows := ranking.page(offset, STRIDE).rows)
        if len(rows) < STRIDE:
            return


class _Field(NamedTuple):
    """All who compete for the same awards: a table, or one of its divisions."""

    ranking: Ranking
    top_score: Amount
    tallies: list[Tally]

    @classmethod
    def of(cls, board: Board, whole: Ranking, division: str | None) -> "_Field":
        table, rules = whole.table, whole.table.terms.prizes.awards
        ranking = whole.within(division) if division else whole
        leaders, entrants = ranking.page(0, 1)
        key = ("tallies", table.id, board.version, division)
        if not any(map(needs_tally, rules)):
            tallies = [Tally()] * len(rules)
        elif isinstance(ranking, ArchivedRanking):
            tallies = _archived_tallies(ranking, division)
        elif table.terms.is_league:  # Its groups are small, and more than the cache has room for.
            tallies = _live_tallies(ranking)
        elif entrants <= ALWAYS_CURRENT:
            tallies = shared_page(board, None, key, lambda: _live_tallies(ranking))
        else:
            stamp = next_tally(clock.now())
            tallies = _large_tallies.get(key, stamp, lambda: _live_tallies(ranking), may_be_slow=True)
        return cls(ranking, leaders[0].score.value if leaders else ZERO, tallies)

    def wins(self, rows: Sequence[Row]) -> list[list[Award]]:
        table = self.ranking.table
        # A page of several divisions counts its positions from the first of them.
        within = self.ranking.among([row.entrant for row in rows]).rows if rows[0].division else ()
        positions = {row.entrant: row.position for row in (*rows, *within)}
        return [
            wins_of(table, self.tallies, positions[row.entrant], row, stakes_of(table, row, self.top_score))
            for row in rows
        ]


def _live_tallies(ranking: Ranking) -> list[Tally]:
    with snapshot():
        return tallies_of(ranking.table, every_row(ranking))


@cached(LRUCache(1_000), key=lambda ranking, division: (ranking.revision.id, division), lock=threading.Lock())
def _archived_tallies(ranking: ArchivedRanking, _code: str | None) -> list[Tally]:
    return tallies_of(ranking.table, every_row(ranking))
