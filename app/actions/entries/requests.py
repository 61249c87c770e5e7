"""How an entry request ends: staff decide it, the member takes it back, or its period ends."""

from bson import ObjectId
from msgspec import structs

from app.boards.board import Board
from app.boards.catalog import catalog
from app.boards.entries import Entry, load_entries, save_entries
from app.boards.entry_requests import entry_with_request, requests_before
from app.communities.members import Member
from app.errors import NotFoundError
from app.journal.audit import Actor, audit
from app.queries.oversight.entry_requests import period_start, stored_since, waiting_since
from app.standings.refresh import PendingRefresh, refresh, request_refresh
from app.storage.documents import object_id
from app.storage.lanes import Transaction, in_lane, lane_of

BATCH = 500


def decide_request(actor: Actor, reference: str, accepts: bool) -> Entry:
    """Returns the entry as it was. A request that has changed has another id, so none is decided unseen."""
    board = _requesting(actor, reference).board

    def work(txn: Transaction) -> tuple[Entry, PendingRefresh]:
        old = _requesting(actor, reference)
        assert old.request is not None
        if old.request.made_at < waiting_since(catalog(txn.community).campaign(str(board)), txn.now):
            raise _unknown_request(reference)
        new = old.granted() if accepts else structs.replace(old, request=None)
        save_entries([new.after(old, txn.now)])
        audit(actor, "entries.accept" if accepts else "entries.reject", board, user=old.entrant)
        return old, request_refresh(txn, [old.entrant], board=board)

    entry, note = in_lane(actor.community, work, lane_of(str(board)))
    refresh(note)
    return entry


def cancel_request(board: Board, member: Member) -> None:
    """Nothing happens if none is waiting."""
    key = board.id, member.entrant

    def work(txn: Transaction) -> PendingRefresh | None:
        old = load_entries(txn.community, [key]).get(key)
        start = period_start(catalog(txn.community).campaign(str(board.id)), txn.now)
        if old is None or old.in_period(start).request is None:
            return None
        save_entries([structs.replace(old, request=None).after(old, txn.now)])
        return request_refresh(txn, [member.entrant], board=board.id)

    refresh(in_lane(board.community, work, lane_of(str(board.id))))


def clear_spent_requests(community: ObjectId, board_id: ObjectId) -> bool:
    """Store what a new period has granted, and drop what has lapsed. True if more may remain.

    No result waits for this, as a period reads an entry through `Entry.in_period`. Lists and time filters do.
    """

    def work(txn: Transaction) -> PendingRefresh | None:
        board = Board.one(id=board_id)
        start = period_start(board, txn.now)
        spent = requests_before(community, board_id, stored_since(board, txn.now), BATCH)
        save_entries(
            [structs.replace(each.in_period(start), request=None).after(each, txn.now) for each in spent]
        )
        return request_refresh(txn, [each.entrant for each in spent], board=board_id) if spent else None

    note = in_lane(community, work, lane_of(str(board_id)))
    refresh(note)
    return note is not None and len(note.entrants) == BATCH


def _requesting(actor: Actor, reference: str) -> Entry:
    identifier = object_id(reference)
    entry = entry_with_request(actor.community, identifier) if identifier else None
    if entry is None:
        raise _unknown_request(reference)
    return entry


def _unknown_request(reference: str) -> NotFoundError:
    return NotFoundError(
        f"No entry request with the _id {reference} is waiting. It may have been changed or decided.",
        "ENTRY_REQUEST_NOT_FOUND",
    )
