"""What an edit does to a campaign's periods. Saving one and previewing one both come here."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from app.boards.board import Board
from app.boards.campaign import Campaign
from app.boards.contest_warnings import contest_warnings
from app.boards.warnings import schedule_warnings, setting_warnings
from app.errors import Field, Message
from app.queries.previews.field_warnings import field_warnings
from app.queries.previews.losses import Loss, losses
from app.results.reopening import undoable_period
from app.rules.calendar import Span
from app.storage.transactions import detached


@dataclass(frozen=True)
class Effects:
    losses: list[Loss]
    warnings: list[Message]
    """They begin with the losses."""
    reopened: Span | None
    """A frozen period that runs on, because the edit undoes the one that ended it."""


def apply_edit(board: Board, campaign: Campaign, now: datetime) -> Effects:
    """Give `board` its new definition. Nothing is stored."""
    before, undoable = board.draft(), undoable_period(board)
    board.define(campaign, now, undoable)
    with detached():
        lost = list(losses(before, board, now))
    warnings = [
        *(each.message for each in lost),
        *schedule_warnings(before, board, now),
        *_about_the_ended(before, board, now),
        *setting_warnings(board.community, campaign),
        *field_warnings(board.community, campaign),
        *contest_warnings(before.campaign, board, now),
    ]
    return Effects(lost, warnings, undoable if board.frozen_until < before.frozen_until else None)


def _about_the_ended(before: Board, board: Board, now: datetime) -> Iterator[Message]:
    """In its grace a period is still to be paid, and the edit may well have been meant for it."""
    slot = next(board.timeline.onward(board.frozen_until), None)
    is_in_grace = slot is not None and slot.span.end <= now < board.deadline(slot.span)
    if slot and is_in_grace and slot.era.terms != board.terms != before.terms:
        yield Message(
            "{label} has ended, so it closes by the rules and prizes that this {board} had then. "
            "Only a correction changes them.",
            label=slot.span.label,
            board=Field("board"),
        )
