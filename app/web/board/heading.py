"""The top of the page: the campaign's name, pictures, banner and countdown."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from app.boards.appearance import Banner
from app.boards.board import Board
from app.boards.campaign import Campaign
from app.boards.display import Display
from app.rules.addresses import is_web_address
from app.rules.instants import FOREVER


class Heading(NamedTuple):
    name: str
    description: str
    image: str | None
    banner: Banner

    @classmethod
    def of(cls, campaign: Campaign, languages: Sequence[str]) -> "Heading":
        display = campaign.display
        return cls(
            display.translated("name", languages) or campaign.name,
            display.translated("description", languages) or display.description,
            _picture(display.image),
            Banner.of(display),
        )


class Countdown(NamedTuple):
    event: str
    at: datetime

    @classmethod
    def of(cls, board: Board, now: datetime) -> "Countdown | None":
        """None once the board has ended, and for one that never does."""
        slot = next(board.timeline.onward(now), None)
        if slot and now < slot.span.start:
            return cls("start", slot.span.start)
        if slot is None or slot.span.end == FOREVER:
            return None
        return cls("end" if board.timeline.has_ended(slot.span.end) else "reset", slot.span.end)


def has_pictures(display: Display) -> bool:
    return bool(_picture(display.image) or Banner.of(display).image)


def _picture(address: str | None) -> str | None:
    return address if address and is_web_address(address) else None
