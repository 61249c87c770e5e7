"""A campaign's public address, and the snippet that puts it in another site."""

from dataclasses import dataclass
from html import escape

from flask import url_for

from app.boards.appearance import Widget
from app.boards.board import Board
from app.queries.permissions import Viewer

TOKEN_PLACEHOLDER = "MEMBER_TOKEN"


@dataclass(frozen=True)
class Embed:
    address: str
    snippet: str
    """HTML as plain text. Unless guests are let in, the site puts a member's token in it."""
    is_open_to_guests: bool
    widget: Widget


def embed_of(board: Board) -> Embed:
    """Call it within a request, from which the address takes its host."""
    assert board.campaign is not None
    widget = Widget.of(board.campaign.display)
    address = url_for("board.page", community=board.community, slug=board.slug, _external=True)
    is_open = Viewer.guest(board.community).may_see(board)
    attributes = {
        "src": address if is_open else f"{address}#token={TOKEN_PLACEHOLDER}",
        "title": board.name,
        "width": widget.width,
        "height": widget.height,
        "style": "border: 0; max-width: 100%",
    }
    written = " ".join(f'{name}="{escape(value)}"' for name, value in attributes.items())
    return Embed(address, f"<iframe {written}></iframe>", is_open, widget)
