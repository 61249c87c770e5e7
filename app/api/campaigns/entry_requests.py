"""The changes that members have asked for, and that wait for staff or for the next period."""

from collections.abc import Sequence

from marshmallow import fields

from app.actions.entries.requests import decide_request
from app.api.campaigns.access import actor, requires, viewer, visible_board
from app.api.campaigns.entries import ContestEntrySchema, presented_entries
from app.api.campaigns.envelope import PageQuery, Paging, Reply, Routes
from app.boards.entries import Entry
from app.communities.credentials import Permission
from app.http.fields import Text
from app.queries.oversight.entry_requests import waiting_requests
from app.storage.clock import clock

routes = Routes("Entry requests", __name__, url_prefix="/v1/entry-requests")


class RequestsQuery(PageQuery):
    leaderboard = Text(1, 300, doc="Only this leaderboard's, by `_id` or slug.")


class RequestingEntrySchema(ContestEntrySchema):
    """An entry as it was before any decision, with its request."""

    leaderboardId = fields.String(required=True)


@routes.get("")
@requires(Permission.LEADERBOARD)
@routes.query(RequestsQuery)
@routes.replies(RequestingEntrySchema, "Read entry requests success.", many=True)
def get_entry_requests(paging: Paging, leaderboard: str = "") -> Reply:
    """List the entries whose request waits, oldest request first"""
    only = visible_board(leaderboard) if leaderboard else None
    entries, total = waiting_requests(viewer().community, clock.now(), paging.offset, paging.limit, only)
    return paging.reply(_presented(entries), total)


@routes.post("/<requestId>/accept")
@requires(Permission.LEADERBOARD)
@routes.replies(RequestingEntrySchema, "Accept entry request success.")
def accept_entry_request(requestId: str) -> dict[str, object]:
    """Make the change now, in the open period"""
    return _presented([decide_request(actor(), requestId, accepts=True)])[0]


@routes.post("/<requestId>/reject")
@requires(Permission.LEADERBOARD)
@routes.replies(RequestingEntrySchema, "Reject entry request success.")
def reject_entry_request(requestId: str) -> dict[str, object]:
    """Leave the entry as it is, in later periods too"""
    return _presented([decide_request(actor(), requestId, accepts=False)])[0]


def _presented(entries: Sequence[Entry]) -> list[dict[str, object]]:
    shown = zip(entries, presented_entries(entries), strict=True)
    return [each | {"leaderboardId": entry.board} for entry, each in shown]
