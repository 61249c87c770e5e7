"""The audit log."""

from collections.abc import Iterator

from flask import Blueprint, Response

from app.actions.communities.keys import list_keys
from app.boards.board import Board
from app.communities.members import load_members
from app.http.fields import Text
from app.journal.audit import AuditEntry, audit_trail
from app.storage.documents import object_id
from app.web.staff.pages import render
from app.web.staff.queries import Paging, asked
from app.web.staff.sessions import community

routes = Blueprint("audit", __name__)

MOST_LISTED = 10


@routes.get("/audit")
def show() -> Response:
    paging, who, action = Paging(), asked("actor", Text(1, 200)), asked("action", Text(1, 100))
    entries, total = audit_trail(community(), paging.offset, paging.limit, who, action)
    ids = {text for entry in entries for text in _mentioned(entry) if object_id(text)}
    return render(
        "audit.html",
        entries=entries,
        members=load_members(community(), ids),
        boards={str(board.id): board for board in Board.each(community=community(), id__in=list(ids))},
        key_names={key.actor.name: f"{key.name or 'Unnamed'} …{key.hint}" for key in list_keys(community())},
        most_listed=MOST_LISTED,
        paging=paging,
        total=total,
    )


def _mentioned(entry: AuditEntry) -> Iterator[str]:
    """The log holds ids, which the page shows as names."""
    for value in (entry.target, *entry.details.values()):
        yield from map(str, value[:MOST_LISTED] if isinstance(value, list) else [value])
