"""Adding thresholds, shares and draws to a run of ranked rows."""

import marshal
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import datetime
from functools import lru_cache, partial
from itertools import chain
from operator import itemgetter

from bson import ObjectId
from msgspec import structs

from app.boards.draws import DrawKey, draw_key
from app.rules.awards import StakeTotals, award_of, stake_in, stake_totals, with_standing, won
from app.rules.draws import lowest_tickets
from app.rules.formulas import Values
from app.rules.instants import FOREVER
from app.rules.numbers import Amount
from app.rules.prizes import Award, AwardRule, combined
from app.standings.lowest_tickets import kept_lowest_tickets
from app.standings.ranking import Row
from app.standings.tables import Table
from app.storage.batches import batches
from app.storage.documents import from_bytes, to_bytes

BATCH = 2_000


def with_awards(table: Table, rows: Iterable[Row]) -> Iterator[Row]:
    """`rows` are all that compete with each other, best first. Only a frozen period's draws are made."""
    if not table.terms.prizes.awards:
        yield from rows
        return
    with closing(_Spool(table, rows)) as spool:
        totals = spool.totals(makes_draws=table.rulings.status_at < FOREVER)
        for position, (row, stakes) in enumerate(spool.rows()):
            if wins := wins_of(table, totals, position, row, stakes):
                yield structs.replace(row, award=combined(row.award, *wins))
            else:
                yield row


def totals_of(table: Table, rows: Iterable[Row]) -> list[StakeTotals]:
    """No draw is made."""
    with closing(_Spool(table, rows)) as spool:
        return spool.totals()


def values_of(table: Table, row: Row, top_score: Amount) -> Values:
    return with_standing(table.terms.scoring.values(row.score), row.rank, top_score)


def stakes_of(table: Table, row: Row, top_score: Amount) -> list[int]:
    """One for each of the table's awards."""
    rules = table.terms.prizes.awards
    if row.is_excluded:
        return [0] * len(rules)
    values = values_of(table, row, top_score)
    lapsed = {each.source for each in table.rulings.lapses.get(row.entrant, ())}
    return [
        0
        if (lapsed and rule.lapses_with(lapsed)) or (rule.draw and is_passed_over(table, row, index))
        else stake_in(rule, values)
        for index, rule in enumerate(rules)
    ]


def is_passed_over(table: Table, row: Row, index: int) -> bool:
    """In the draw at this index among the awards, for another win. Their tickets are then not published."""
    prizes, rulings = table.terms.prizes, table.rulings
    if row.won_in or not prizes.one_each or rulings.status_at == FOREVER:
        return bool(row.won_in)
    own = prizes.awards[index].draw
    wins = row.award.wins if row.award else ()
    return rulings.only_prize.get(row.entrant, own) != own or any(
        win.is_exclusive and (win.is_for_place or win.prize_index < index) for win in wins
    )


def wins_of(
    table: Table, totals: list[StakeTotals], position: int, row: Row, stakes: Iterable[int]
) -> list[Award]:
    return [
        award_of(rule, index, row.rank, reward)
        for index, (rule, stake) in enumerate(zip(table.terms.prizes.awards, stakes, strict=True))
        if (reward := won(rule, totals[index], position, row.entrant, stake)) is not None
    ]


def holder_ids(table: Table, rule: AwardRule) -> Callable[[str], str]:
    """Gives the id that an entrant's tickets carry."""
    frozen_at = table.rulings.status_at
    if table.period is None or not rule.draw or (frozen_at < FOREVER and not table.rulings.has_draw_ids):
        return str
    key = _key_at_freeze(table.board, frozen_at) if frozen_at < FOREVER else draw_key(table.board)
    return key.holder_ids(table.period, table.span, rule)


def _seed(table: Table, rule: AwardRule) -> bytes | None:
    if table.period is None or not rule.draw:
        return None
    return _key_at_freeze(table.board, table.rulings.status_at).seed(table.period, table.span, rule)


@lru_cache(maxsize=1_000)
def _key_at_freeze(board: ObjectId, _frozen_at: datetime) -> DrawKey:
    """Each group of a league asks. A period's seeds never change once it is frozen."""
    return draw_key(board)


class _Spool:
    """Rows and their stakes in a temporary file, so that each formula is worked out once."""

    def __init__(self, table: Table, rows: Iterable[Row]) -> None:
        self._table, self._file = table, sqlite3.connect("")
        self._file.executescript("CREATE TABLE rows (batch BLOB); CREATE TABLE stakes (award, batch BLOB)")
        top_score = None
        for batch in batches(rows, BATCH):
            top_score = batch[0].score.value if top_score is None else top_score
            self._file.execute("INSERT INTO rows VALUES (?)", (to_bytes(batch),))
            entrants = [row.entrant for row in batch]
            for index, stakes in enumerate(
                zip(*(stakes_of(table, row, top_score) for row in batch), strict=True)
            ):
                self._file.execute(
                    "INSERT INTO stakes VALUES (?, ?)", (index, marshal.dumps((entrants, stakes)))
                )

    def close(self) -> None:
        self._file.close()

    def totals(self, makes_draws: bool = False) -> list[StakeTotals]:
        table = self._table
        lowest = partial(kept_lowest_tickets, table.community) if table.keeps_tickets else lowest_tickets
        totals, drawn = [], set[str]()

        def stakes(index: int, rule: AwardRule) -> Iterator[tuple[str, int]]:
            held = self._stakes(index)
            return (each for each in held if each[0] not in drawn) if drawn and rule.draw else held

        for index, rule in enumerate(table.terms.prizes.awards):
            draw = (_seed(table, rule), holder_ids(table, rule), lowest) if makes_draws else ()
            totals.append(stake_totals(rule, partial(stakes, index, rule), *draw))
            if table.terms.prizes.one_each:
                drawn |= totals[-1].winners
        return totals

    def rows(self) -> Iterator[tuple[Row, tuple[int, ...]]]:
        stored = self._file.execute("SELECT batch FROM rows ORDER BY rowid")
        rows = chain.from_iterable(from_bytes(batch, list[Row]) for (batch,) in stored)
        columns = (
            map(itemgetter(1), self._stakes(index)) for index in range(len(self._table.terms.prizes.awards))
        )
        return zip(rows, zip(*columns, strict=True), strict=True)

    def _stakes(self, index: int) -> Iterator[tuple[str, int]]:
        stored = self._file.execute("SELECT batch FROM stakes WHERE award = ? ORDER BY rowid", (index,))
        return chain.from_iterable(zip(*marshal.loads(batch), strict=True) for (batch,) in stored)
