"""What would become of some applications."""

from collections.abc import Sequence
from typing import NamedTuple

from bson import ObjectId

from app.actions.entries.changes import Application, Entered, _Registration
from app.boards.catalog import catalog
from app.boards.entries import Entry
from app.boards.teams import Team
from app.communities.member_numbers import provisional_numbers
from app.storage.lanes import rehearsal


class Foreseen(NamedTuple):
    entered: Entered
    changes: dict[str, tuple[Entry | None, Entry]]
    """By entrant, before and after."""
    new_teams: list[Team]


def foresee_entries(community: ObjectId, board: ObjectId, applications: Sequence[Application]) -> Foreseen:
    """An unknown user counts as a new member."""
    with provisional_numbers():
        desk = _Registration(rehearsal(community), catalog(community), board, applications, True, False)
        entered = desk.take_all()
    changes = {entrant: (desk._stored.get(entrant), new) for entrant, new in desk._changed.items()}
    return Foreseen(entered, changes, list(desk._new_teams.values()))
