"""What periods know of an import that was told to write: whether to wait for it, and what it outdated."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from enum import StrEnum

from bson import ObjectId
from mongoengine import BooleanField, DateTimeField, ListField, ObjectIdField, StringField

from app.boards.board import Board
from app.communities.member_groups import everyone
from app.results.periods import Period
from app.rules.timeline import Slot
from app.standings.tables import FURTHEST_AHEAD
from app.storage.documents import Stored, value_field

LONGEST_WAIT = timedelta(hours=1)


class Work(StrEnum):
    EVENTS = "events"
    MEMBERS = "members"
    ENTRIES = "entries"
    VOID = "void"


class AcceptedImport(Stored):
    """It has the import's id, and is stored in a lane, so that a close which passes the barrier sees it."""

    community: ObjectId = ObjectIdField(required=True)
    name: str = StringField(required=True)
    work: Work = value_field(Work, required=True)
    accepted_at: datetime = DateTimeField(required=True)
    metrics: tuple[str, ...] | None = value_field(tuple[str, ...])
    """Those of its events, once its file has been read."""
    leaderboard: str | None = StringField()
    """The id or slug that a file of entries names."""
    awaited_until: datetime | None = DateTimeField()
    """Set by the first close that waits for it, so that time without jobs does not use up the wait."""
    ended_at: datetime | None = DateTimeField()
    is_cut_off: bool = BooleanField(default=False)
    outdated: list[ObjectId] = ListField(ObjectIdField())
    """The closed periods that it has changed."""

    meta = {"collection": "accepted_imports", "indexes": [("community", "ended_at"), "ended_at"]}

    def concerns(self, board: Board, slot: Slot) -> bool:
        """Whether it came in time for the period, and may change its result."""
        span, terms = slot.span, slot.era.terms
        if terms.audience is None or (self.metrics is not None and not {*self.metrics} & {*terms.metrics}):
            return False
        if self.work is Work.VOID:  # However late: the period would be outdated as soon as it closed.
            return True
        if self.work is Work.ENTRIES:
            return self.leaderboard in (board.slug, str(board.id)) and self.accepted_at < span.end
        return span.start - FURTHEST_AHEAD <= self.accepted_at < board.deadline(span)

    def is_missing_from(self, slot: Slot) -> bool:
        """Whether a period that it concerns, closed now, may lack some of it."""
        if self.ended_at is None or self.is_cut_off:
            return True
        # Entries, roles and tags take effect as they are written, and a period goes by those at its end.
        terms = slot.era.terms
        if self.work is Work.ENTRIES:
            return terms.reads_entries
        reads_groups = bool(terms.audience and terms.audience.groups - {everyone(self.community)})
        return self.work is Work.MEMBERS and reads_groups and self.accepted_at < slot.span.end


def awaited_imports(board: Board, now: datetime) -> list[AcceptedImport]:
    """Those that keep the board's oldest period from freezing, although it is due."""
    if board.close_at is None or now < board.close_at or board.archived_until < board.frozen_until:
        return []
    slot = next(board.unarchived())
    return [
        each
        for each in AcceptedImport.each("id", community=board.community, ended_at=None)
        if each.concerns(board, slot) and (each.awaited_until is None or now < each.awaited_until)
    ]


def wait_for_imports(board: Board, now: datetime) -> bool:
    """Whether the board has to. The first wait for an import sets the limit of all."""
    awaited = awaited_imports(board, now)
    if fresh := [each.id for each in awaited if each.awaited_until is None]:
        AcceptedImport.objects(id__in=fresh).update(awaited_until=now + LONGEST_WAIT)
    return bool(awaited)


def communities_with_running_imports() -> list[ObjectId]:
    return AcceptedImport.collection().distinct("community", {"ended_at": None})


def unfinished_imports(community: ObjectId, at: datetime) -> list[AcceptedImport]:
    """Those that had yet to end at that time."""
    unfinished = {"$or": [{"ended_at": None}, {"ended_at": {"$gte": at}}]}
    return list(AcceptedImport.each(community=community, __raw__=unfinished))


def lacks_an_import(board: Board, slot: Slot, imports: Iterable[AcceptedImport]) -> bool:
    """Whether one of them was still under way at the period's end, and does not count in full."""
    unfinished = (each for each in imports if each.ended_at is None or each.ended_at >= slot.span.end)
    return any(each.concerns(board, slot) and each.is_missing_from(slot) for each in unfinished)


def note_outdated(import_id: ObjectId, periods: Iterable[Period]) -> None:
    if ids := list({period.id for period in periods}):
        AcceptedImport.objects(id=import_id).update(add_to_set__outdated=ids)


def outdated_by_import(import_id: ObjectId) -> list[Period]:
    accepted = AcceptedImport.first(id=import_id)
    return list(Period.each("end", "id", id__in=accepted.outdated)) if accepted and accepted.outdated else []
