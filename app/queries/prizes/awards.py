"""Where entrants stand in a ranking's thresholds, shares and draws.

A live row holds only the prize for its place. The rest follows from the row and the whole table's totals.
"""

from collections.abc import Iterator, Sequence
from itertools import count, groupby
from typing import NamedTuple

from msgspec import structs

from app.boards.board import Board
from app.queries.caching.summaries import Recipe, summary_if_ready, summary_of, with_places
from app.queries.caching.summary_parts import Age, Writer
from app.queries.prizes.places import PLACE_PRIZES, with_place_prizes
from app.results.outcome import ranked_rows
from app.results.summaries import Subject
from app.rules.awards import StakeTotals, needs_totals
from app.rules.formulas import formula
from app.rules.numbers import ZERO, Amount
from app.rules.prizes import Award, AwardKind, AwardRule, combined
from app.rules.qualifying import Shortfall, unmet
from app.standings.awards import is_passed_over, stakes_of, totals_of, values_of, wins_of
from app.standings.divisions import divisions_of
from app.standings.live_ranking import LiveRanking
from app.standings.ranking import Ranking, Row
from app.standings.rows import rows_by_entrant

STRIDE = 5_000


class Participation(NamedTuple):
    """One entrant's, in one award."""

    rule: AwardRule
    lacks: list[Shortfall]
    stake: int
    total: int
    """Of a share's weights."""
    won: Award | None
    """While the period is open, as things stand."""
    is_passed_over: bool = False
    """In a draw, for another win."""
    won_in: str | None = None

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


def participations(board: Board, ranking: Ranking, row: Row) -> list[Participation]:
    """One for each award, or none for an entrant who may not win. Those that await totals are left out."""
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
            field.totals[index].total if field.totals else 0,
            won.get(index),
            bool(rule.draw) and is_passed_over(table, row, index),
            row.won_in,
        )
        for index, rule in enumerate(table.terms.prizes.awards)
        if field.totals or not needs_totals(rule)
    ]


def with_present_awards(board: Board, ranking: Ranking, rows: Sequence[Row]) -> list[Row]:
    """Live rows with all that they would win now, but for draws and teams. An archive's have theirs."""
    rules, rows = ranking.table.terms.prizes.awards, with_place_prizes(board, ranking, rows)
    if not isinstance(ranking, LiveRanking) or all(rule.draw for rule in rules):
        return list(rows)
    awarded = []
    for division, found in groupby(rows, lambda row: row.division):
        run = list(found)
        for row, wins in zip(run, _Field.of(board, ranking, division).wins(run), strict=True):
            awarded.append(structs.replace(row, award=combined(row.award, *wins)))
    return awarded


def age_of_awards(board: Board, ranking: Ranking | None, may_wait: bool = False) -> Age | None:
    """Of places and the totals behind awards. Ask first, since it makes them for one who `may_wait`."""
    if not isinstance(ranking, LiveRanking):
        return None
    ages = []
    for recipe in (STAKE_TOTALS, PLACE_PRIZES):
        if recipe.subject.applies_to(ranking.whole.table.terms):
            summary = (
                summary_of(recipe, board, ranking, True)
                if may_wait
                else summary_if_ready(recipe, board, ranking)
            )
            if summary is None:
                return Age(None, False)
            ages += [summary.age] if summary.age else []
    return with_places(ranking, *ages)


def top_score(ranking: Ranking) -> Amount:
    return next((row.score.value for row in ranking.page(0, 1).rows), ZERO)


def awarded_rows(ranking: Ranking) -> Iterator[Row]:
    """`every_row`, with present awards. Read a live one in a snapshot."""
    table = ranking.table
    prizes = table.terms.prizes
    if isinstance(ranking, LiveRanking) and (prizes.awards or prizes.needs_whole_table):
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
    totals: list[StakeTotals] | None
    """None until those of a large table have first been worked out."""

    @classmethod
    def of(cls, board: Board, whole: Ranking, division: str | None) -> "_Field":
        table, rules = whole.table, whole.table.terms.prizes.awards
        ranking = whole.within(division) if division else whole
        leaders = ranking.page(0, 1).rows
        totals: list[StakeTotals] | None = [StakeTotals()] * len(rules)
        if Subject.STAKE_TOTALS.applies_to(table.terms):
            summary = summary_if_ready(STAKE_TOTALS, board, whole)
            totals = summary.fact(str(division), list[StakeTotals]) if summary else None
        elif any(map(needs_totals, rules)):
            totals = totals_of(table, every_row(ranking))
        return cls(ranking, leaders[0].score.value if leaders else ZERO, totals)

    def wins(self, rows: Sequence[Row]) -> list[list[Award]]:
        table = self.ranking.table
        # A page of several divisions counts its positions from the first of them.
        within = self.ranking.among([row.entrant for row in rows]).rows if rows[0].division else ()
        positions = {row.entrant: row.position for row in (*rows, *within)}
        rules = table.terms.prizes.awards
        totals = self.totals or [StakeTotals()] * len(rules)

        def stakes(row: Row) -> Iterator[int]:
            for rule, stake in zip(rules, stakes_of(table, row, self.top_score), strict=True):
                yield stake if self.totals or not needs_totals(rule) else 0

        return [wins_of(table, totals, positions[row.entrant], row, stakes(row)) for row in rows]


def _write(_board: Board, whole: Ranking, summary: Writer) -> None:
    codes: list[str | None] = [division.code for division in divisions_of(whole.table)]
    for code in codes or [None]:
        summary.fact(str(code), totals_of(whole.table, every_row(whole.within(code) if code else whole)))


STAKE_TOTALS = Recipe(Subject.STAKE_TOTALS, _write)
