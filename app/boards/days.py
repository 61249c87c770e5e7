"""When a score counts as having occurred, if only its day is known."""

from datetime import date, datetime, time, timedelta

from app.boards.board import Board
from app.rules.instants import MILLISECOND


def today(board: Board, now: datetime) -> date:
    return board.definition.zone.wall_clock(now).date()


def instant_on(board: Board, day: date, now: datetime) -> datetime | None:
    """The last that the campaign has had on that day, so that backdating wins no tie. None if it has none."""
    zone = board.definition.zone
    start, end = (zone.instant(each, time()) for each in (day, day + timedelta(days=1)))
    last = min(now, end - MILLISECOND)
    slot = board.timeline.latest(last)
    if slot is None or last < slot.span.start:
        return None
    last = min(last, slot.span.end - MILLISECOND)
    return last if start <= last else None


def is_in_time(board: Board, occurred_at: datetime, now: datetime) -> bool:
    slot = board.timeline.at(occurred_at)
    return slot is not None and not board.is_late(slot.span, now)
