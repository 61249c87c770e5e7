"""Bringing the places in a live table's rounds up to date: at once if it is small, and otherwise by a job.

A write changes only its own entrant's row, and leaves a note. The places follow from the results in all the
rows. Writing them leaves a note too, so the work ends only with a reading that finds nothing to change, and
two who do it at once cannot leave an older place behind.
"""

import logging
from collections.abc import Sequence
from functools import partial

from bson import ObjectId
from pymongo.errors import PyMongoError

from app.boards.catalog import catalog
from app.errors import UnavailableError
from app.rules.rounds import PlaceOf, Places, as_held, placings_in
from app.standings.pending_places import PendingPlaces, tables_awaiting_places
from app.standings.rows import has_more_rows, load_rows, rows_by_entrant
from app.standings.tables import Table, live_tables
from app.standings.updates import refold
from app.storage.batches import batches
from app.storage.clock import clock
from app.storage.lanes import Transaction, in_lane

LARGEST_SMALL_TABLE = 200
ROWS_AT_ONCE = 200
MOST_PASSES = 3
"""Of a request. If other writers keep it busy for longer, they or the job will finish."""

log = logging.getLogger(__name__)


def place_small_tables(community: ObjectId) -> None:
    try:
        for _, board, table in tables_awaiting_places(community):
            if not has_more_rows(community, table, LARGEST_SMALL_TABLE):
                place_table(community, board, table)
    except (PyMongoError, UnavailableError):
        log.warning("A change is saved, and its places are left to the jobs.", exc_info=True)


def place_table(community: ObjectId, board: ObjectId, table: str) -> None:
    for _ in range(MOST_PASSES):
        if not place_once(community, board, table):
            return


def place_once(community: ObjectId, board: ObjectId, id: str) -> bool:
    """Returns whether any row had to change."""
    notes = [
        each["_id"]
        for each in PendingPlaces.collection().find({"community": community, "table": id}, ["_id"])
    ]
    changed = 0
    if (table := _live_table(community, board, id)) and table.terms.scoring.rounds:
        places, entrants = misplaced(table)
        for some in batches(entrants, ROWS_AT_ONCE):
            changed += in_lane(community, partial(_refold, table=table, entrants=some, places=places))
    if notes:  # The lane moves the community's state, so that cached pages stop saying that they are behind.
        done = {"community": community, "_id": {"$in": notes}}
        in_lane(community, lambda _: PendingPlaces.collection().delete_many(done))
    return changed > 0


def misplaced(table: Table) -> tuple[Places, list[str]]:
    """The places that the rows give, and whose rows have others: new results first, then from the top."""
    scoring = table.terms.scoring
    needed = ["entrant", "key", "division", "score.is_disqualified"]
    needed += (f"score.measures.{each.name}.rounds" for each in scoring.rounds)
    rows = [
        (
            row.entrant,
            row.key or "",
            row.division,
            placings_in(row.score.measures),
            scoring.takes_places(row.score),
        )
        for row in rows_by_entrant(table.community, table.id, only=needed)
    ]
    places = Places(scoring.rounds, ((division, held) for _, _, division, held, takes in rows if takes))
    wrong = [
        (all(each.place for each in held.values()), key, entrant)
        for entrant, key, division, held, _ in rows
        if list(map(places.within(division), held)) != list(held.values())
    ]
    return places, [entrant for *_, entrant in sorted(wrong)]


def _refold(txn: Transaction, table: Table, entrants: Sequence[str], places: Places) -> int:
    """After an edit, the board's build places them."""
    latest = _live_table(txn.community, table.board, table.id)
    if latest is None or latest.terms != table.terms:
        return 0
    return refold(txn, catalog(txn.community), [(latest, each) for each in entrants], places)


def _live_table(community: ObjectId, board: ObjectId, id: str) -> Table | None:
    found = catalog(community).get(board)
    return next((each for each in live_tables(found, clock.now()) if each.id == id), None) if found else None


def places_held(table: Table, entrant: str) -> PlaceOf | None:
    """By an entrant's row in a live table."""
    rounds = table.terms.scoring.rounds
    row = load_rows(table.community, [(table.id, entrant)] if rounds else ()).get((table.id, entrant))
    return as_held(rounds, row.score.measures) if row else None
