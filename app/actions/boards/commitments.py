"""Keeping the commitments of draws through an edit of the schedule."""

from datetime import datetime

from app.boards.board import Board
from app.boards.draws import DrawKey
from app.rules.calendar import Span
from app.rules.timeline import Timeline


def keep_commitments(before: Board, board: Board, now: datetime) -> None:
    """A period's id follows from its start, so where an edit moves that, the seeds move with it."""
    key, old = DrawKey.first(id=board.id), _current(before.timeline, now)
    if key and old and old.end > before.frozen_until:
        new = _successor(old, before.timeline, board.timeline, now) or old
        key.swap(before.period_id(old), board.period_id(new))
        key.save()


def _current(timeline: Timeline, now: datetime) -> Span | None:
    """The open period, or else the next, or else the last."""
    slot = next(timeline.onward(now), None) or timeline.latest(now)
    return slot.span if slot else None


def _successor(span: Span, before: Timeline, after: Timeline, now: datetime) -> Span | None:
    """The period that takes the place of the current one."""
    kept = _starting_with(span, after) if span.start <= now else None
    if kept and (kept.end >= min(now, span.end) or after.at(now) is None):
        return kept
    new = _current(after, now)
    # One that had begun already has commitments of its own.
    return None if new and new.start <= now and _starting_with(new, before) else new


def _starting_with(span: Span, timeline: Timeline) -> Span | None:
    slot = timeline.at(span.start)
    return slot.span if slot and slot.span.start == span.start else None
