"""What decides where a member plays. They ask for it with every look, and it seldom changes."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from bson import ObjectId

from app.boards.entries import Entry, load_entries
from app.communities.members import Member
from app.communities.state import State
from app.queries.caching.shared_pages import own_record
from app.standings.seats import load_seats
from app.standings.tables import Entrant, Table


def own_entrant(state: State, table: Table, member: Member) -> Entrant:
    entrant, terms = member.entrant, table.terms
    entry = entry_of(state, table.board, entrant) if terms.reads_entries else None
    return table.entrant(entrant, member, entry, _seat_of(state, table, entrant) if terms.is_league else None)


def entry_of(state: State, board: ObjectId, entrant: str, others: Sequence[str] = ()) -> Entry | None:
    """If it has to be read, so are those of `others`, who are about to ask."""

    def read() -> Entry | None:
        entries = load_entries(state.community, ((board, each) for each in (entrant, *others)))
        for other in others:
            own_record(state, ("entry", board, other), partial(entries.get, (board, other)))
        return entries.get((board, entrant))

    return own_record(state, ("entry", board, entrant), read)


def _seat_of(state: State, table: Table, entrant: str) -> str | None:
    key = table.id, entrant
    # The lack of one is not kept, since a score ends it.
    with suppress(KeyError):
        return own_record(state, ("seat", *key), lambda: load_seats(state.community, [key])[key])
    return None
