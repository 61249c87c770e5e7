"""Seating the members of a league, in the tier that their results so far have brought them to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from msgspec import structs

from app.boards.board import Board
from app.results.archive import BY_ENTRANT, ArchiveRow, Revision
from app.results.periods import Period
from app.rules.divisions import Movement
from app.standings.replay import fold_table
from app.standings.rows import Standing
from app.standings.seats import fills_of, give_seats, load_seats, next_seats
from app.standings.tables import Table, period_table
from app.storage.batches import batches
from app.storage.transactions import transact

SEATS_AT_ONCE = 1_000


class UnseatedError(Exception):
    """A result cannot be worked out while someone who has scored has no seat."""


def seating_table(board: Board) -> Table | None:
    """That of the league's first unarchived period. Only there are the tiers of its members known."""
    slot = next(board.unarchived(), None)
    return period_table(board, slot) if slot and slot.era.terms.is_league else None


def awaiting_tiers(board: Board, table: Table, entrants: Sequence[str]) -> dict[str, str | None]:
    """Where a first score would seat them. Empty while an earlier period's result may still move them."""
    league = table.terms.divisions
    seating = seating_table(board) if league and league.top_tier else None
    if not (league and seating and seating.id == table.id):
        return {}
    return {entrant: league.tier_name(tier) for entrant, tier in tiers_of(table, entrants).items()}


def seat(table: Table, entrants: Sequence[str]) -> None:
    """In this order, those who have no seat yet. Call it inside a transaction."""
    assert table.period is not None
    assert table.terms.divisions is not None
    seated = load_seats(table.community, ((table.id, entrant) for entrant in entrants))
    if waiting := [entrant for entrant in entrants if (table.id, entrant) not in seated]:
        give_seats(table.community, table.period, table.terms.divisions.size or 0, tiers_of(table, waiting))


def with_everyone_seated(table: Table, is_correction: bool) -> Table:
    """For a period that has frozen, in the order in which they first scored.

    A correction's seats are among its rulings, so that one that is never published leaves none behind.
    """
    unseated = (
        (each.score.began, each.entrant) for each in fold_table(table) if each.waiting_since is not None
    )
    waiting = [entrant for _, entrant in sorted(unseated)]
    if not is_correction:
        for some in batches(waiting, SEATS_AT_ONCE):
            transact(partial(seat, table, some))
        return table
    assert table.terms.divisions is not None
    seats, fills = dict(table.rulings.seats), fills_of(table)
    for some in batches(waiting, SEATS_AT_ONCE):
        seats |= next_seats(fills, table.terms.divisions.size or 0, tiers_of(table, some))
    return table.under(structs.replace(table.rulings, seats=seats), table.terms.prizes)


def all_seated(standings: Iterable[Standing]) -> Iterator[Standing]:
    for standing in standings:
        if standing.waiting_since is not None:
            raise UnseatedError
        yield standing


def tiers_of(table: Table, entrants: Sequence[str]) -> dict[str, int]:
    """The sum of their earlier moves as now corrected, so a correction tells at the next seat."""
    tiers, league = dict.fromkeys(entrants, 0), table.terms.divisions
    if league is None or not league.top_tier:
        return tiers
    earlier = {"community": table.community, "board": table.board, "end": {"$lte": table.span.start}}
    latest = {
        (each["_id"], each.get("revision")): each["end"]
        for each in Period.collection().find(earlier, ["revision", "end"])
    }
    query = {"community": table.community, "period": {"$in": [period for period, _ in latest]}}
    ends = {
        each["_id"]: end
        for each in Revision.collection().find(query, ["period", "number"])
        if each.get("number") and (end := latest.get((each["period"], each["number"])))
    }
    moved = {
        "community": table.community,
        "entrant": {"$in": entrants},
        "revision": {"$in": list(ends)},
        "movement": {"$exists": True},
    }
    moves = defaultdict(list)
    for row in (
        ArchiveRow.collection().find(moved, ["entrant", "revision", "movement"], hint=BY_ENTRANT)
        if ends
        else ()
    ):
        moves[row["entrant"]].append((ends[row["revision"]], Movement(row["movement"])))
    for entrant, history in moves.items():
        for _, movement in sorted(history):
            tiers[entrant] = league.moved(tiers[entrant], movement)
    return tiers
