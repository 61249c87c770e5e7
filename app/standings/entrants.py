"""Looking up what decides whether, and from when, entrants count in tables."""

from collections.abc import Collection, Mapping

from app.boards.entries import load_entries
from app.communities.members import Membership, load_memberships
from app.standings.seats import load_seats
from app.standings.tables import Entrant, Table

Cell = tuple[Table, str]
"""A table and an entrant's id."""


def load_entrants(cells: Collection[Cell], known: Mapping[str, Membership] = {}) -> dict[Cell, Entrant]:
    """For cells of one community. `known` are the members that have been read already."""
    if not cells:
        return {}
    community = next(iter(cells))[0].community
    unknown = {entrant for table, entrant in cells if table.terms.audience and entrant not in known}
    members = {**known, **(load_memberships(community, unknown) if unknown else {})}
    entries = load_entries(community, ((table.board, id) for table, id in cells if table.terms.reads_entries))
    seats = load_seats(community, ((table.id, id) for table, id in cells if table.terms.is_league))
    return {
        (table, id): table.entrant(
            id,
            members.get(id),
            entries.get((table.board, id)) if entries else None,
            seats.get((table.id, id)),
        )
        for table, id in cells
    }


def entrant_in(table: Table, member: Membership) -> Entrant:
    return load_entrants([(table, member.entrant)], {member.entrant: member})[table, member.entrant]
