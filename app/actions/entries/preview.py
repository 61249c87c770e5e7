"""What would become of some applications."""

from collections.abc import Sequence

from bson import ObjectId

from app.actions.entries.changes import Application, Entered, _Registration
from app.boards.catalog import catalog
from app.communities.members import provisional_numbers
from app.storage.lanes import rehearsal


def foresee_entries(community: ObjectId, board: ObjectId, applications: Sequence[Application]) -> Entered:
    """An unknown user counts as a new member."""
    with provisional_numbers():
        return _Registration(
            rehearsal(community), catalog(community), board, applications, True, False
        ).take_all()
