"""One page of the table of standings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeVar

from bson import ObjectId

from app.boards.visibility import Visibility
from app.queries.caching.shared_pages import shared_part
from app.queries.prizes.awards import with_present_awards
from app.queries.viewers.masking import BlurredRow, ShownRow, scores_shown, show
from app.results.archive import ArchivedRanking
from app.results.payouts import Payout
from app.rules.measures import Aggregate, Measure
from app.rules.numbers import Amount
from app.rules.payouts import PayoutState
from app.rules.rounds import MOST_COLUMNS, RoundColumn, round_columns
from app.rules.score_format import ScoreFormat
from app.standings.ranking import Ranking, Row
from app.web.base.wording import decimals
from app.web.board.languages import language
from app.web.board.locales import figure, scored
from app.web.board.names import Names
from app.web.board.visits import Visit

R = TypeVar("R")

ROWS_PER_PAGE = 25
BLURRED_ROWS = 4
"""Enough to show that the table goes on."""
AVERAGES = ScoreFormat(decimals=2)


class Column(NamedTuple):
    name: str
    title: str
    is_measure: bool = False
    form: ScoreFormat | None = None
    places: int | None = None
    """The decimals that line up its numbers. None if it has none."""
    round: RoundColumn | None = None

    def value(self, row: ShownRow) -> object:
        if self.round:
            result = self.round.result(row.rounds or {})
            return result and result.number
        return (row.measures if self.is_measure else row.columns)[self.name]

    def text(self, row: ShownRow, is_padded: bool = False) -> str:
        value = self.value(row)
        if isinstance(value, Amount) and self.form:
            return scored(value, self.form)
        if isinstance(value, int):
            return figure(value, self.places or 0 if is_padded else 0)
        return ", ".join(value) if isinstance(value, list | tuple) else "" if value is None else str(value)


@dataclass(frozen=True)
class StandingsPage:
    rows: list[ShownRow | BlurredRow]
    columns: list[Column]
    own_columns: list[Column]
    """For the visitor's own row, which has every measure."""
    prize_states: dict[ObjectId, PayoutState]
    total: int = field(default=0, compare=False)
    has_more: bool = field(default=False, compare=False)

    @property
    def clear_rows(self) -> list[ShownRow]:
        return [row for row in self.rows if isinstance(row, ShownRow)]


class OwnRow(NamedTuple):
    ranked: Row
    shown: ShownRow
    payout: PayoutState | None


def read_standings(
    visit: Visit, ranking: Ranking, own_ranking: Ranking, names: Names, division: str | None, page: int
) -> tuple[StandingsPage, OwnRow | None]:
    """The visitor's row comes from their own group. The rest is shared with all who are not on the page."""
    member, offset = visit.viewer.member, (page - 1) * ROWS_PER_PAGE
    wanted = "page", type(ranking), ranking.table.id, division, page
    listed, total = visit.visitors.once(wanted, partial(ranking.page, offset, ROWS_PER_PAGE))
    listed = with_present_awards(visit.board, ranking, listed)
    mine = [row for row in listed if visit.viewer.is_self(row.entrant)]

    def read(reader: Visit) -> StandingsPage:
        rows = show(reader.viewer, visit.board, ranking, listed)
        seen = visit.board.visibility(ranking.table.terms)
        return StandingsPage(
            rows=without_long_blur(rows),
            columns=[
                _lined_up(column, rows)
                for column in (*_columns(seen, names, seen.chosen_measures), *_rounds(seen, names, rows))
            ],
            own_columns=list(_columns(seen, names, seen.terms.measures)),
            prize_states=prize_states(ranking, [row for row in rows if isinstance(row, ShownRow)]),
        )

    if mine:
        standings = read(visit)
    else:
        shows = listed, scores_shown(visit.board, visit.state)
        key = "standings", ranking.table.id, page, division, language().tag
        standings = shared_part(visit.board, visit.state, key, partial(read, visit.as_anyone()), shows)
        if member and ranking.table.terms.divisions:  # The other visitors are in other groups.
            mine = own_ranking.among([member.entrant]).rows
        elif member and (row := visit.visitors.row(own_ranking, member.entrant)):
            mine = [row]
        mine = with_present_awards(visit.board, own_ranking, mine)
    has_more = offset + len(listed) < total and len(standings.clear_rows) == len(standings.rows)
    standings = replace(standings, total=total, has_more=has_more)
    own = [row for row in show(visit.viewer, visit.board, ranking, mine) if isinstance(row, ShownRow)]
    return standings, OwnRow(
        mine[0], own[0], prize_states(ranking, own).get(own[0].person.id)
    ) if own else None


def without_long_blur(rows: list[R]) -> list[R]:
    blurred = (index for index, row in enumerate(rows) if isinstance(row, BlurredRow))
    return rows[: next(islice(blurred, BLURRED_ROWS, None), None)]


def prize_states(ranking: Ranking, rows: list[ShownRow]) -> dict[ObjectId, PayoutState]:
    """By member. A row's prize has none until its payout has been drawn up."""
    winners = [str(row.person.id) for row in rows if row.award]
    if not (winners and isinstance(ranking, ArchivedRanking)):
        return {}
    payouts = Payout.each(community=ranking.table.community, period=ranking.table.period, entrant__in=winners)
    return {
        ObjectId(each.entrant): each.state for each in payouts if each.revision == ranking.revision.number
    }


def _columns(seen: Visibility, names: Names, measures: Iterable[Measure]) -> Iterator[Column]:
    for name in seen.columns:
        if title := names.column(name):
            yield Column(name, title)
    for measure in measures:
        if measure.name != names.scored_measure:
            form = AVERAGES if measure.aggregate is Aggregate.AVERAGE else None
            yield Column(measure.name, names.number(measure.name), is_measure=True, form=form)


def _rounds(seen: Visibility, names: Names, rows: list[ShownRow | BlurredRow]) -> Iterator[Column]:
    """Those in which someone on the page has a result."""
    found = round_columns(row.rounds or {} for row in rows if isinstance(row, ShownRow))
    for each in [each for each in found if seen.measures.get(each.measure)][-MOST_COLUMNS:]:
        measure, title = seen.terms.scoring.named[each.measure], each.name
        if measure.round and not any(map(str.isalpha, title)):
            title = f"{measure.round.field.replace('_', ' ').capitalize()} {title}"
        if len(seen.terms.scoring.rounds) > 1:
            title = f"{names.number(each.measure)}: {title}"
        yield Column(each.measure, title, is_measure=True, round=each)


def _lined_up(column: Column, rows: list[ShownRow | BlurredRow]) -> Column:
    values = (column.value(row) for row in rows if isinstance(row, ShownRow))
    numbers = [value for value in values if isinstance(value, int)]
    return column._replace(places=decimals(numbers) if numbers or column.is_measure else None)
